//! Awkward inputs with their right results, which `inputs/index.json` lists.

use std::path::Path;

use regex_lite::Regex;
use serde_json::Value;

use crate::folder::{Folder, flag_kinds, number};

fn look_up(answer: &Value, path: &str) -> Value {
    let step = |value: Value, key: &str| match (key, key.parse::<usize>()) {
        ("length", _) => value.as_array().map(Vec::len).into(),
        (_, Ok(index)) => value[index].clone(),
        _ => value[key].clone(),
    };
    path.split('.').fold(answer.clone(), step)
}

/// What is wrong, unless the answer has the expected values or the refusal the expected words.
fn fault(folder: &Folder, inputs: &Path, case: &Value) -> Option<String> {
    let (file, expected) = (case["file"].as_str().unwrap(), &case["expect"]);
    let words = case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let arguments = words.map(|word| if word == "FILE" { file } else { word });
    let output =
        folder.command("").current_dir(inputs).args(arguments).arg("--json").output().unwrap();
    if !output.status.success() {
        let message = String::from_utf8(output.stderr).unwrap().replace(file, "");
        let is_expected = |words: &str| Regex::new(words).unwrap().is_match(&message);
        let is_right = output.status.code() == Some(2)
            && expected["refusal"].as_str().is_some_and(is_expected);
        return (!is_right).then(|| format!("{}: {message}", output.status));
    }
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    let Some(values) = expected["json"].as_object() else {
        return Some("answered, where only a refusal is right".into());
    };
    let mut wrong = values.iter().filter_map(|(path, wanted)| {
        let got = look_up(&answer, path);
        let is_right = match wanted.as_array() {
            Some(range) => got
                .as_f64()
                .is_some_and(|got| (number(&range[0])..=number(&range[1])).contains(&got)),
            None => got == *wanted,
        };
        (!is_right).then(|| format!("{path} is {got}, not {wanted}"))
    });
    let lacking = expected["flag"].as_str().filter(|flag| !flag_kinds(&answer).contains(flag));
    wrong.next().or(lacking.map(|flag| format!("no {flag} flag")))
}

#[test]
fn each_gives_its_right_result() {
    let (folder, inputs) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/inputs"));
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(inputs.join("index.json")).unwrap()).unwrap();
    let faults: Vec<String> = cases
        .iter()
        .filter_map(|case| Some(format!("{}: {}", case["file"], fault(&folder, &inputs, case)?)))
        .collect();
    assert!(faults.is_empty(), "{faults:#?}");
}
