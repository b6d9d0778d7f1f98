//! Edits model files, mends their checksums, and uses whatever loads.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use serde_json::{Value, json};
use tabfit::{ExportFormat, Model, ReadOptions};

fuzz_target!(|file: &[u8]| {
    let _ = Model::load(file);
    let Ok(Value::Object(mut parts)) = serde_json::from_slice(file) else { return };
    let Some(stored) = parts.remove("model") else { return };
    let Ok(model) = Model::load(seal(&stored).as_bytes()) else { return };

    let _ = (model.importance(), model.coefficients());
    let _ = (model.export(ExportFormat::Lightgbm), model.export(ExportFormat::Onnx));
    for rows in [&table_for(&stored), "1 0:1 2:-3 9:2\n0 1:1\n", "1 |user a b:2 |item c\n0 | 1\n"] {
        let Ok(table) = model.read(rows.as_bytes(), &ReadOptions::default()) else { continue };
        let _ = (model.predict(&table), model.predict_proba(&table));
        let _ = (model.evaluate(&table, None), model.explain(&table));
    }
    let _ = model.save();
});

fn seal(model: &Value) -> String {
    let model = model.to_string();
    let checksum = crc32fast::hash(model.as_bytes());
    format!(r#"{{"format":"tabfit","version":1,"checksum":{checksum},"model":{model}}}"#)
}

/// CSV text with the model's columns, each with cells of every type.
fn table_for(model: &Value) -> String {
    let columns = model["encoder"]["schema"]["columns"].as_array().map_or(&[][..], Vec::as_slice);
    let header: Vec<String> = columns.iter().map(|column| column["name"].to_string()).collect();
    let cells = ["0", "1", "-2.5", "1e300", "\"\"", "2024-03-04", "yes", "a", "it came late"];
    let rows = cells.map(|cell| vec![cell; columns.len()].join(","));
    format!("{}\n{}\n", header.join(","), rows.join("\n"))
}

// Changed bytes are seldom still JSON, so most edits change one value instead.
fuzz_mutator!(|file: &mut [u8], size: usize, room: usize, seed: u32| {
    let mut state = u64::from(seed);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let parsed = serde_json::from_slice::<Value>(&file[..size]).ok().filter(|_| below(8) > 0);
    let Some(mut whole) = parsed else { return fuzzer_mutate(file, size, room) };
    let donor = pick(&mut whole, &mut below).clone();
    edit(pick(&mut whole, &mut below), donor, &mut below);
    let edited = whole.to_string();
    if edited.len() > room {
        return fuzzer_mutate(file, size, room);
    }
    file[..edited.len()].copy_from_slice(edited.as_bytes());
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
