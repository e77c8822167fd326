//! Writes a GGUF header. The caller follows it with each tensor's data and [`padding`].

use llama_cpp_sys_2 as sys;

use super::{DEFAULT_ALIGNMENT, MAGIC};

const VERSION: u32 = 3;

#[derive(Clone)]
pub(crate) enum Value {
    Bool(bool),
    U32(u32),
    F32(f32),
    Text(String),
    Floats(Vec<f32>),
    Integers(Vec<i32>),
    Texts(Vec<String>),
}

pub(crate) struct Tensor {
    pub name: String,
    /// The length of a row comes first.
    pub dimensions: Vec<u64>,
    pub kind: sys::ggml_type,
    /// Bytes of data, without padding.
    pub size: u64,
}

pub(crate) fn write_header<'a>(
    metadata: &[(impl AsRef<str>, Value)],
    tensors: impl ExactSizeIterator<Item = &'a Tensor>,
) -> Vec<u8> {
    let mut out = Encoder(MAGIC.to_vec());
    out.u32(VERSION);
    out.length(tensors.len());
    out.length(metadata.len());
    for (key, value) in metadata {
        out.text(key.as_ref());
        out.value(value);
    }
    let mut offset = 0;
    for tensor in tensors {
        out.text(&tensor.name);
        out.u32(tensor.dimensions.len() as u32);
        for &dimension in &tensor.dimensions {
            out.u64(dimension);
        }
        out.0.extend(tensor.kind.to_le_bytes());
        out.u64(offset);
        offset += tensor.size.next_multiple_of(DEFAULT_ALIGNMENT);
    }
    let Encoder(mut bytes) = out;
    bytes.extend(padding(bytes.len() as u64));
    bytes
}

/// The zeros that follow `size` bytes.
pub(crate) fn padding(size: u64) -> Vec<u8> {
    vec![0; (size.next_multiple_of(DEFAULT_ALIGNMENT) - size) as usize]
}

struct Encoder(Vec<u8>);

impl Encoder {
    fn u32(&mut self, number: u32) {
        self.0.extend(number.to_le_bytes());
    }

    fn u64(&mut self, number: u64) {
        self.0.extend(number.to_le_bytes());
    }

    fn length(&mut self, length: usize) {
        self.u64(length as u64);
    }

    fn text(&mut self, text: &str) {
        self.length(text.len());
        self.0.extend(text.as_bytes());
    }

    fn kind(&mut self, kind: sys::gguf_type) {
        self.0.extend(kind.to_le_bytes());
    }

    fn array(&mut self, element: sys::gguf_type, length: usize) {
        self.kind(sys::GGUF_TYPE_ARRAY);
        self.kind(element);
        self.length(length);
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Bool(flag) => {
                self.kind(sys::GGUF_TYPE_BOOL);
                self.0.push(u8::from(*flag));
            }
            Value::U32(number) => {
                self.kind(sys::GGUF_TYPE_UINT32);
                self.u32(*number);
            }
            Value::F32(number) => {
                self.kind(sys::GGUF_TYPE_FLOAT32);
                self.u32(number.to_bits());
            }
            Value::Text(text) => {
                self.kind(sys::GGUF_TYPE_STRING);
                self.text(text);
            }
            Value::Floats(numbers) => {
                self.array(sys::GGUF_TYPE_FLOAT32, numbers.len());
                numbers.iter().for_each(|number| self.u32(number.to_bits()));
            }
            Value::Integers(numbers) => {
                self.array(sys::GGUF_TYPE_INT32, numbers.len());
                for number in numbers.iter() {
                    self.u32(number.cast_unsigned());
                }
            }
            Value::Texts(texts) => {
                self.array(sys::GGUF_TYPE_STRING, texts.len());
                for text in texts.iter() {
                    self.text(text);
                }
            }
        }
    }
}
