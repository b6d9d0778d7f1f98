//! Edits model files, mends their checksums, and uses whatever loads.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use serde_json::{Value, json};
use tabfit::{ExportFormat, Model, ReadOptions};

fuzz_target!(|file: &[u8]| {
    let _ = Model::load(file);
    let Some((header, arrays)) = parts(file) else { return };
    let Ok(model) = Model::load(&seal(header.clone(), arrays)) else { return };

    let _ = (model.importance(), model.coefficients());
    let _ = (model.export(ExportFormat::Lightgbm), model.export(ExportFormat::Onnx));
    for rows in [
        &table_for(header.get("model").unwrap_or(&header)),
        "1 0:1 2:-3 9:2\n0 1:1\n",
        "1 |user a b:2 |item c\n0 | 1\n",
    ] {
        let Ok(table) = model.read(rows.as_bytes(), &ReadOptions::default()) else { continue };
        let _ = (model.predict(&table), model.predict_proba(&table));
        let _ = (model.evaluate(&table, None), model.explain(&table));
    }
    let _ = model.save();
});

/// The first line, which is all of a file in format 1, and the arrays after it.
fn parts(file: &[u8]) -> Option<(Value, &[u8])> {
    let mut lines = file.splitn(2, |&byte| byte == b'\n');
    let header = serde_json::from_slice(lines.next()?).ok().filter(Value::is_object)?;
    Some((header, lines.next().unwrap_or_default()))
}

/// The file with a right checksum.
fn seal(mut header: Value, arrays: &[u8]) -> Vec<u8> {
    let start = |version: u32, checked: &[u8]| {
        let checksum = crc32fast::hash(checked);
        format!(r#"{{"format":"tabfit","version":{version},"checksum":{checksum}"#)
    };
    if let Some(model) = header.get("model").map(Value::to_string) {
        return format!(r#"{},"model":{model}}}"#, start(1, model.as_bytes())).into();
    }
    let fields = header.as_object_mut().expect("`parts` gives an object");
    fields.retain(|key, _| !["format", "version", "checksum"].contains(&key.as_str()));
    let rest = [format!(",{}\n", &header.to_string()[1..]).as_bytes(), arrays].concat();
    [start(2, &rest).as_bytes(), &rest].concat()
}

/// CSV text with the model's columns, each with cells of every type.
fn table_for(model: &Value) -> String {
    let columns = model["encoder"]["schema"]["columns"].as_array().map_or(&[][..], Vec::as_slice);
    let header: Vec<String> = columns.iter().map(|column| column["name"].to_string()).collect();
    let cells = ["0", "1", "-2.5", "1e300", "\"\"", "2024-03-04", "yes", "a", "it came late"];
    let rows = cells.map(|cell| vec![cell; columns.len()].join(","));
    format!("{}\n{}\n", header.join(","), rows.join("\n"))
}

// Changed bytes are seldom still JSON, so most edits change one value of the header, or one byte
// of the arrays.
fuzz_mutator!(|file: &mut [u8], size: usize, room: usize, seed: u32| {
    let mut state = u64::from(seed);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let parsed = parts(&file[..size]).filter(|_| below(8) > 0);
    let Some((mut header, arrays)) = parsed else { return fuzzer_mutate(file, size, room) };
    let mut arrays = arrays.to_vec();
    if !arrays.is_empty() && below(2) == 0 {
        let at = below(arrays.len());
        arrays[at] = [arrays[at] ^ 1 << below(8), 0, 0xff][below(3)];
    } else {
        let donor = pick(&mut header, &mut below).clone();
        edit(pick(&mut header, &mut below), donor, &mut below);
    }
    let edited = [header.to_string().as_bytes(), b"\n", &arrays].concat();
    if edited.len() > room {
        return fuzzer_mutate(file, size, room);
    }
    file[..edited.len()].copy_from_slice(&edited);
    edited.len()
});

type Draw<'a> = &'a mut dyn FnMut(usize) -> usize;

/// Walks down from `value` at random.
fn pick<'a>(value: &'a mut Value, below: Draw) -> &'a mut Value {
    let nests = |child: &Value| child.is_array() || child.is_object();
    let has_children = match &*value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => false,
    };
    if !has_children || below(12) == 0 {
        return value;
    }
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        other => other.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()).collect(),
    };
    let (first, second) = (below(children.len()), below(children.len()));
    let chosen = if nests(children[first]) { first } else { second };
    pick(children.swap_remove(chosen), below)
}

fn edit(value: &mut Value, donor: Value, below: Draw) {
    match value {
        _ if below(8) == 0 => *value = donor,
        Value::Array(items) if !items.is_empty() => {
            let (at, other) = (below(items.len()), below(items.len()));
            match below(3) {
                0 => items.insert(at, items[other].clone()),
                1 => items.swap(at, other),
                _ => items.truncate(at),
            }
        }
        Value::Object(fields) => fields.retain(|_, _| below(4) > 0),
        Value::Number(number) => {
            let near = number.as_i64().unwrap_or(0).wrapping_add(below(7) as i64 - 3);
            let edges = json!([near, near, 0, -1, u32::MAX, i32::MIN, u64::MAX, 1e308, -1e308]);
            *value = edges[below(9)].clone();
        }
        Value::Bool(flag) => *flag = !*flag,
        _ => *value = json!([null, "", "number", "category", "date", "text"])[below(6)].clone(),
    }
}
