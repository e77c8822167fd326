//! Turns text into vectors in a process of its own, since llama.cpp aborts on some inputs.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::Error;

/// A direction in 8 bits a number.
pub(crate) struct Vector {
    values: Vec<i8>,
    length: f32,
}

impl Vector {
    pub(crate) fn from_floats(floats: &[f32]) -> Self {
        let largest = floats.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        Self::new(floats.iter().map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    fn new(values: Vec<i8>) -> Self {
        Self { length: (dot(&values, &values) as f32).sqrt().max(1.0), values }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().map(|value| value.cast_unsigned()).collect()
    }

    /// Its numbers, at a length of 1.
    pub(crate) fn units(&self) -> impl ExactSizeIterator<Item = f32> {
        self.values.iter().map(|value| f32::from(*value) / self.length)
    }

    pub(crate) fn minus(&self, other: impl Iterator<Item = f32>) -> Self {
        Self::from_floats(&Vec::from_iter(self.units().zip(other).map(|(own, other)| own - other)))
    }

    pub(crate) fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 / (self.length * other.length)
    }
}

fn dot(one: &[i8], other: &[i8]) -> i32 {
    one.iter().zip(other).fold(0, |sum, (one, other)| sum.wrapping_add(i32::from(*one) * i32::from(*other)))
}

type Embedding = (Vec<f32>, Option<usize>);

/// `levpro embed`, which answers each JSON string with its numbers or an error, and ends with its input.
pub struct Embedder {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Embedder {
    pub fn start(executable: &Path, model: &Path) -> Result<Self, Error> {
        let mut command = Command::new(executable);
        command
            .args(["embed", "--"])
            .arg(model)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().map_err(|error| Error::Embedder(error.to_string()))?;
        let output = BufReader::new(process.stdout.take().ok_or_else(ended)?);
        Ok(Self { process, output })
    }

    pub(crate) fn embed(&mut self, text: &str) -> Result<Vector, Error> {
        Ok(Vector::from_floats(&self.embed_exactly(text)?.0))
    }

    /// With the count of the text's tokens, unless the text was too long and only its start was read.
    pub fn embed_exactly(&mut self, text: &str) -> Result<Embedding, Error> {
        self.exchange(text).map_err(|_| ended())?.map_err(Error::Embedder)
    }

    fn exchange(&mut self, text: &str) -> io::Result<Result<Embedding, String>> {
        let input = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all((serde_json::to_string(text)? + "\n").as_bytes())?;
        let mut answer = String::new();
        self.output.read_line(&mut answer)?;
        Ok(serde_json::from_str(&answer)?)
    }
}

impl Drop for Embedder {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn ended() -> Error {
    Error::Embedder("its process ended".into())
}
