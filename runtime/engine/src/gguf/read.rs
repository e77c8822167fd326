//! Checks a GGUF file before llama.cpp sees it, which would abort or fail without saying why.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use llama_cpp_sys_2 as sys;

use super::{DEFAULT_ALIGNMENT, MAGIC, Tensor, row_size};
use crate::protocol::EngineError;

/// Longer arrays describe the vocabulary, not the layers.
const LONGEST_KEPT_ARRAY: u64 = 1024;
const LONGEST_TEMPLATE: u64 = 1 << 20;
const LONGEST_KEY: u64 = u16::MAX as u64;

/// The header of a file that is long enough for all its tensors.
pub(crate) struct Header {
    /// Integer and boolean settings: one value, or one for each layer.
    numbers: HashMap<String, Vec<u64>>,
    pub architecture: String,
    pub chat_template: String,
    pub tensors: Vec<Tensor>,
}

impl Header {
    pub(crate) fn read(path: &Path) -> Result<Self, EngineError> {
        let parsed = Decoder::open(path).and_then(Decoder::header);
        let path = path.to_owned();
        parsed.map_err(|problem| match problem {
            ReadError::Malformed(reason) => EngineError::NotGguf { path, reason: reason.to_owned() },
            ReadError::Short { expected, actual } => EngineError::Truncated { path, expected, actual },
            ReadError::Io(error) if error.kind() == io::ErrorKind::NotFound => {
                EngineError::MissingFile { path }
            }
            ReadError::Io(error) => EngineError::Other(format!(
                "The model file {} cannot be read: {error}. Check its permissions.",
                path.display()
            )),
        })
    }

    /// With the tensors of all the files of a split model, whose first part is at `path`.
    pub(crate) fn read_all_parts(path: &Path) -> Result<Self, EngineError> {
        let mut header = Self::read(path)?;
        let parts = header.number("count").unwrap_or(1);
        let ending = |part: u64| format!("-{part:05}-of-{parts:05}.gguf");
        if let Some(stem) = path.to_str().and_then(|path| path.strip_suffix(&ending(1))) {
            for part in 2..=parts {
                header.tensors.extend(Self::read(Path::new(&format!("{stem}{}", ending(part))))?.tensors);
            }
        }
        Ok(header)
    }

    pub(crate) fn tensor(&self, name: &str) -> Option<&Tensor> {
        self.tensors.iter().find(|tensor| tensor.name == name)
    }

    /// A setting of the model's architecture, named without the architecture's prefix.
    pub(crate) fn numbers(&self, setting: &str) -> &[u64] {
        self.numbers.get(setting).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn number(&self, setting: &str) -> Option<u64> {
        self.numbers(setting).first().copied()
    }
}

enum ReadError {
    Malformed(&'static str),
    Short { expected: u64, actual: u64 },
    Io(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

const DAMAGED: ReadError = ReadError::Malformed("its header is damaged");

struct Decoder {
    file: BufReader<File>,
    position: u64,
    file_size: u64,
}

impl Decoder {
    fn open(path: &Path) -> Result<Self, ReadError> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(ReadError::Malformed("it is not a file"));
        }
        Ok(Self { file: BufReader::new(File::open(path)?), position: 0, file_size: metadata.len() })
    }

    fn header(mut self) -> Result<Header, ReadError> {
        if self.bytes(4)? != MAGIC {
            return Err(ReadError::Malformed("it does not start as one"));
        }
        if !matches!(self.number(4)?, 2 | 3) {
            return Err(ReadError::Malformed("this build reads only versions 2 and 3 of the format"));
        }
        let (tensors, settings) = (self.number(8)?, self.number(8)?);

        let (mut numbers, mut architecture, mut chat_template) =
            (HashMap::new(), String::new(), String::new());
        for _ in 0..settings {
            let (key, kind) = (self.key()?, self.number(4)?);
            if key == "tokenizer.chat_template" && kind as sys::gguf_type == sys::GGUF_TYPE_STRING {
                let length = self.number(8)?;
                let kept = length.min(LONGEST_TEMPLATE);
                chat_template = String::from_utf8_lossy(&self.bytes(kept)?).into_owned();
                self.skip(length - kept)?;
                continue;
            }
            let values = self.value(kind as sys::gguf_type)?;
            if !values.is_empty()
                && let Some((prefix, setting)) = key.split_once('.')
            {
                if setting == "block_count" {
                    prefix.clone_into(&mut architecture);
                }
                numbers.insert(setting.to_owned(), values);
            }
        }
        let mut header = Header { numbers, architecture, chat_template, tensors: Vec::new() };

        let mut data_size = 0;
        for _ in 0..tensors {
            let (tensor, offset) = self.tensor()?;
            data_size = data_size.max(offset.checked_add(tensor.size).ok_or(DAMAGED)?);
            header.tensors.push(tensor);
        }
        if tensors > 0 {
            let alignment = header.number("alignment").unwrap_or(DEFAULT_ALIGNMENT);
            self.position = self.position.checked_next_multiple_of(alignment).ok_or(DAMAGED)?;
            self.claim(data_size)?;
        }
        Ok(header)
    }

    /// Reads a value, and returns it if it is an integer, a boolean or a short array of them.
    fn value(&mut self, kind: sys::gguf_type) -> Result<Vec<u64>, ReadError> {
        let (element, count) = match kind {
            sys::GGUF_TYPE_ARRAY => (self.number(4)? as sys::gguf_type, self.number(8)?),
            _ => (kind, 1),
        };
        let (width, is_integer) = match element {
            sys::GGUF_TYPE_UINT8 | sys::GGUF_TYPE_INT8 | sys::GGUF_TYPE_BOOL => (1, true),
            sys::GGUF_TYPE_UINT16 | sys::GGUF_TYPE_INT16 => (2, true),
            sys::GGUF_TYPE_UINT32 | sys::GGUF_TYPE_INT32 => (4, true),
            sys::GGUF_TYPE_UINT64 | sys::GGUF_TYPE_INT64 => (8, true),
            sys::GGUF_TYPE_FLOAT32 => (4, false),
            sys::GGUF_TYPE_FLOAT64 => (8, false),
            sys::GGUF_TYPE_STRING => {
                for _ in 0..count {
                    let length = self.number(8)?;
                    self.skip(length)?;
                }
                return Ok(Vec::new());
            }
            _ => return Err(DAMAGED),
        };
        if is_integer && count <= LONGEST_KEPT_ARRAY {
            return (0..count).map(|_| self.number(width)).collect();
        }
        self.skip(count.checked_mul(width as u64).ok_or(DAMAGED)?)?;
        Ok(Vec::new())
    }

    /// Reads a tensor's description, and where its data starts.
    fn tensor(&mut self) -> Result<(Tensor, u64), ReadError> {
        let name = self.key()?;
        let rank = self.number(4)?;
        if rank > 4 {
            return Err(DAMAGED);
        }
        let dimensions = (0..rank).map(|_| self.number(8)).collect::<Result<Vec<_>, _>>()?;
        let (kind, offset) = (self.number(4)? as sys::ggml_type, self.number(8)?);
        let (&row_length, rows) = dimensions.split_first().unwrap_or((&1, &[]));
        let row = row_size(kind, row_length)
            .ok_or(ReadError::Malformed("it has a type of tensor that this build does not know"))?;
        let size = rows.iter().try_fold(row, |size, &count| size.checked_mul(count)).ok_or(DAMAGED)?;
        Ok((Tensor { name, dimensions, kind, size }, offset))
    }

    fn key(&mut self) -> Result<String, ReadError> {
        let length = self.number(8)?;
        if length > LONGEST_KEY {
            return Err(DAMAGED);
        }
        String::from_utf8(self.bytes(length)?).map_err(|_| DAMAGED)
    }

    fn number(&mut self, width: usize) -> Result<u64, ReadError> {
        self.claim(width as u64)?;
        let mut bytes = [0; 8];
        self.file.read_exact(&mut bytes[..width])?;
        Ok(u64::from_le_bytes(bytes))
    }

    fn bytes(&mut self, length: u64) -> Result<Vec<u8>, ReadError> {
        self.claim(length)?;
        let mut bytes = vec![0; length as usize];
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn skip(&mut self, length: u64) -> Result<(), ReadError> {
        self.claim(length)?;
        Ok(self.file.seek_relative(length.cast_signed())?)
    }

    /// Accounts for the next `length` bytes, which the file must have.
    fn claim(&mut self, length: u64) -> Result<(), ReadError> {
        self.position = self.position.checked_add(length).ok_or(DAMAGED)?;
        if self.position > self.file_size {
            return Err(ReadError::Short { expected: self.position, actual: self.file_size });
        }
        Ok(())
    }
}
