use serde_json::{Value, json};

use super::{checksum, seal};
use crate::model::{Bounds, Weights};
use crate::num::SparseMatrix;
use crate::testing::{lines, table, table_like, trained};
use crate::{ErrorCode, Model};

/// Every type of column, with blanks.
fn mixed() -> String {
    lines("size,town,when,note,y", 240, |row| {
        let size =
            if row % 11 == 0 { String::new() } else { format!("{}", (row % 13) as f64 / 7.0) };
        let town = ["Oslo", "Bern", "Riga", ""][row % 4];
        let note = format!(
            "the parcel number {row} was {} when it came",
            ["late", "early", "lost"][row % 3]
        );
        format!(
            "{size},{town},2024-{:02}-15,{note},{}",
            row % 12 + 1,
            ["a", "b", "c"][(row % 4 + row % 13 / 6) % 3]
        )
    })
}

fn models() -> Vec<(Model, String)> {
    let vw = lines("", 60, |row| format!("{} |u u{} |i i{}:0.3", row % 2, row % 4, row % 5));
    let of = |text: &String, json| (trained(text, json), text.clone());
    vec![
        of(
            &mixed(),
            json!({ "target": "y", "algorithm": "gbdt", "iterations": 2, "leaves": 4, "validation": 0.1, "bits": 3, "seed": 1 }),
        ),
        of(&mixed(), json!({ "target": "y", "algorithm": "cd", "iterations": 2, "bits": 3 })),
        of(&vw, json!({ "algorithm": "cg", "iterations": 2, "interactions": ["ui"] })),
    ]
}

#[test]
fn a_loaded_model_scores_with_the_same_bits_and_saves_the_same_bytes() {
    for (model, text) in models() {
        let file = model.save().unwrap();
        let loaded = Model::load(&file).unwrap();
        assert_eq!(
            loaded.predict_raw(&table_like(&loaded, &text)).unwrap(),
            model.predict_raw(&table(&text)).unwrap()
        );
        assert!(loaded.save().unwrap() == file);
    }
}

#[test]
fn a_cut_or_changed_file_is_damaged_and_a_later_version_is_newer() {
    let file = models()[0].0.save().unwrap();
    let code = |file: &[u8]| Model::load(file).unwrap_err().code();
    for at in (0..file.len()).step_by(7) {
        assert_eq!(code(&file[..at]), ErrorCode::DamagedModel);
        let mut changed = file.clone();
        changed[at] ^= 0x40;
        assert_eq!(code(&changed), ErrorCode::DamagedModel);
    }
    let newer = [br#"{"format":"tabfit","version":3"#, &file[30..]].concat();
    assert_eq!(code(&newer), ErrorCode::NewerModel);
}

/// The JSON pointer of every value, though of no more than six items in an array.
fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items
            .iter()
            .take(6)
            .enumerate()
            .for_each(|(at, item)| pointers(item, format!("{path}/{at}"), found)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{path}/{key}"), found))
        }
        _ => {}
    }
    found.push(path);
}

/// A file's header, without what [`seal`] adds, and its arrays.
fn parts(file: &[u8]) -> (Value, &[u8]) {
    let end = file.iter().position(|&byte| byte == b'\n').unwrap();
    let mut header: Value = serde_json::from_slice(&file[..end]).unwrap();
    header
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["format", "version", "checksum"].contains(&&**key));
    (header, &file[end + 1..])
}

fn joined(header: &Value, arrays: &[u8]) -> Vec<u8> {
    seal(header.to_string().as_bytes(), arrays).unwrap()
}

fn format_1(model: &Value) -> Vec<u8> {
    let checksum = checksum(&[model.to_string().as_bytes()]);
    format!(r#"{{"format":"tabfit","version":1,"checksum":{checksum},"model":{model}}}"#).into()
}

/// The bytes of a released sample, the JSON of its model, and rows that it can score.
fn sample(name: &str) -> (Vec<u8>, Value, String) {
    let read = |end| std::fs::read(format!("tests/samples/v1/{name}.{end}")).unwrap();
    let json = |end| serde_json::from_slice::<Value>(&read(end)).unwrap();
    (
        read("tabfit"),
        json("tabfit")["model"].take(),
        json("expected")["data"].as_str().unwrap().into(),
    )
}

/// Copies of some JSON, each with one value changed.
fn edits_of(whole: &Value) -> Vec<Value> {
    let (mut paths, mut all) = (Vec::new(), Vec::new());
    pointers(whole, String::new(), &mut paths);
    for path in paths.iter().filter(|path| !path.is_empty()) {
        let edits = match whole.pointer(path).unwrap() {
            Value::Number(_) => vec![json!(0), json!(1), json!(7), json!(u32::MAX), json!(1e308)],
            Value::Array(items) => {
                vec![json!([]), json!(items.iter().chain(items.first()).collect::<Vec<_>>())]
            }
            Value::String(_) => vec![json!("number"), json!("category"), json!("")],
            _ => vec![Value::Null],
        };
        for edit in edits {
            all.push(whole.clone());
            *all.last_mut().unwrap().pointer_mut(path).unwrap() = edit;
        }
    }
    all
}

/// Loads each file, and uses those that load on the first rows of `text`.
fn refused_or_harmless(files: impl Iterator<Item = Vec<u8>>, text: &str) {
    let text = text.lines().take(4).collect::<Vec<_>>().join("\n");
    let (mut refused, mut loaded) = (0, 0);
    for file in files {
        match Model::load(&file) {
            Ok(model) => {
                loaded += 1;
                let _ = (model.coefficients(), model.importance());
                if let Ok(rows) = model.read(text.as_bytes(), &Default::default()) {
                    let _ = (model.evaluate(&rows, None), model.predict(&rows));
                }
            }
            Err(error) => {
                refused += 1;
                assert_eq!(error.code(), ErrorCode::DamagedModel);
            }
        }
    }
    assert!(refused > 20 && loaded > 20, "{refused} refused, {loaded} loaded");
}

#[test]
fn an_edit_with_a_right_checksum_is_refused_or_harmless() {
    for (model, text) in models() {
        let file = model.save().unwrap();
        let (header, arrays) = parts(&file);
        let of_header = edits_of(&header).into_iter().map(|header| joined(&header, arrays));
        let of_arrays = (0..arrays.len().min(500)).map(|at| {
            let mut arrays = arrays.to_vec();
            arrays[at] ^= [1, 2, 0x7f][at % 3];
            joined(&header, &arrays)
        });
        refused_or_harmless(of_header.chain(of_arrays), &text);
    }
    for name in ["trees-poisson", "linear-vw"] {
        let (_, model, text) = sample(name);
        refused_or_harmless(edits_of(&model).iter().map(format_1), &text);
    }
}

#[test]
fn a_model_of_format_1_keeps_all_that_it_had_when_saved_again() {
    for name in
        ["auto", "linear-text", "linear-vw", "linear-libsvm", "trees-logistic", "trees-softmax"]
    {
        let (file, stored, text) = sample(name);
        let old = Model::load(&file).unwrap();
        let new = Model::load(&old.save().unwrap()).unwrap();
        assert_eq!(new.scorer.trees(), old.scorer.trees());
        assert_eq!(new.scorer.linear(), old.scorer.linear());
        assert_eq!(json!(new.encoder), json!(old.encoder));
        assert_eq!(json!(new.roles), json!(old.roles));
        let scores = |model: &Model| model.predict_raw(&table_like(model, &text)).unwrap();
        assert_eq!(scores(&new), scores(&old));
        let mut record = json!(new.record);
        record["warnings"] = new.record.warnings_as_written();
        for (field, value) in stored["record"].as_object().unwrap() {
            assert_eq!(&record[field], value, "{field} of {name}");
        }
    }
}

#[test]
fn a_record_with_unknown_parts_opens_and_keeps_them() {
    let (_, mut stored, _) = sample("trees-poisson");
    let warnings = json!([
        { "code": "fromTheFuture", "message": "New." },
        { "code": "noSplits", "message": "Old." },
    ]);
    let record = &mut stored["record"];
    (record["warnings"], record["stopReason"]) = (warnings.clone(), json!("bored"));
    (record["options"]["zest"], record["options"]["bins"]) = (json!(3), json!("many"));
    record["mood"] = json!([1, 2]);
    let first = Model::load(&format_1(&stored)).unwrap();
    let saved = first.save().unwrap();
    assert_eq!(parts(&saved).0["record"]["options"]["zest"], 3);
    for model in [first, Model::load(&saved).unwrap()] {
        assert_eq!((model.options().leaves, model.options().bins), (Some(5), None));
        assert_eq!(model.warnings().len(), 1);
        assert_eq!(model.record.warnings_as_written(), warnings);
        assert_eq!(model.history().len(), 4);
    }
}

#[test]
fn sparse_weights_limits_and_bounds_are_saved_and_used() {
    let text = lines("a,b,y", 20, |row| format!("{row},{},{}", row % 3, row % 7));
    let mut model = trained(&text, json!({ "target": "y", "algorithm": "cg" }));
    (model.scorer.base, model.bounds) = (vec![1.0], Bounds { low: 0.0, ..Bounds::default() });
    let linear = model.scorer.linear_mut().unwrap();
    // The slots are a, a missing, b and b missing.
    let (starts, indices, values) = (vec![0, 1, 1, 2, 2], vec![0, 0], vec![2.0, -0.375]);
    linear.weights = Weights::Sparse(SparseMatrix { columns: 1, starts, indices, values });
    linear.limits = vec![[-5.0, 10.0], [0.0, 100.0]];
    let file = model.save().unwrap();
    assert!(parts(&file).0["arrays"].as_array().unwrap().contains(&json!([
        "terms/0/weights",
        "bf16",
        2
    ])));
    let (model, rows) = (Model::load(&file).unwrap(), table("a,b\n3,8\n50,0\n-50,0\n"));
    assert_eq!(model.predict_raw(&rows).unwrap().values, [4.0, 21.0, -9.0]);
    assert_eq!(model.predict(&rows).unwrap().values, [4.0, 21.0, 0.0]);
    let explanation = model.explain(&rows).unwrap();
    let total = explanation.base[0] + explanation.values[2] + explanation.values[3];
    assert!((total - 21.0).abs() < 1e-12);
}

#[test]
fn a_model_of_format_1_reads_cells_as_its_release_did() {
    let model = Model::load(&sample("auto").0).unwrap();
    let score = |[city, churned, joined, visits]: [&str; 4]| {
        let text = format!(
            "city;spend;churned;joined;visits;exposure;share\n{city};5;{churned};{joined};{visits};0;1\n"
        );
        model
            .predict_raw(&model.read(text.as_bytes(), &Default::default()).unwrap())
            .unwrap()
            .values
    };
    let blank = score(["", "", "", ""]);
    assert_eq!(score(["OSLO", "#N/A", "1700000000", "<5"]), blank);
    assert_eq!(score(["", "", "1780-01", ""]), blank);
    let plain = score(["Oslo", "yes", "2068-01-25", "1234"]);
    assert_eq!(score(["Oslo", "OUI", "25/01/68", "1,234"]), plain);
    assert_ne!(plain, blank);
}
