//! A scratch folder to run the binary in.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::reference;

pub const POTASSIUM: &str = "4.0 3.9 4.0 4.0 4.7 4.2";

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// Holds the potassium readings as `k.txt`, and the simulated effects as `effects.csv`.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::copy(reference("effects.csv"), folder.path("effects.csv")).unwrap();
        folder.with("k.txt", POTASSIUM)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    /// The binary with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bayeslet"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, input: &str, arguments: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that refuses its options reads nothing.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Output { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.pipe("", arguments)
    }
}

impl Output {
    #[track_caller]
    pub fn json(self) -> Value {
        assert_eq!((self.status, &*self.stderr), (0, ""), "{}", self.stdout);
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The answer, on one line.
    #[track_caller]
    pub fn words(self) -> String {
        assert_eq!((self.status, &*self.stderr), (0, ""), "{}", self.stdout);
        assert!(self.stdout.lines().all(|line| line.chars().count() <= 80), "{}", self.stdout);
        self.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn assert_refused(self, words: &str) {
        assert!(
            self.status == 2 && self.stdout.is_empty() && self.stderr.contains(words),
            "{self:?}"
        );
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in: {:.3000}", text);
    }
}

pub fn flag_kinds(answer: &Value) -> Vec<&str> {
    answer["flags"].as_array().unwrap().iter().map(|flag| flag["kind"].as_str().unwrap()).collect()
}
