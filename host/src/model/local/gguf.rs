//! Writes the header of a GGUF file, version 3.

use super::quantise::Format;

/// The header and each tensor are padded to a multiple of this.
pub const ALIGNMENT: usize = 32;

pub enum Value {
    Number(u32),
    Real(f32),
    Truth(bool),
    Text(String),
    Numbers(Vec<i32>),
    Texts(Vec<String>),
}

pub struct Tensor {
    pub name: String,
    /// The outermost first.
    pub shape: Vec<usize>,
    pub format: Format,
}

impl Tensor {
    pub fn size(&self) -> usize {
        self.format.size(self.shape.iter().product())
    }
}

#[derive(Default)]
struct Header(Vec<u8>);

impl Header {
    fn word(&mut self, word: u32) -> &mut Self {
        self.0.extend(word.to_le_bytes());
        self
    }

    fn count(&mut self, count: usize) -> &mut Self {
        self.0.extend((count as u64).to_le_bytes());
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).0.extend(text.as_bytes());
        self
    }

    /// Each value follows the number that the format gives its type.
    fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Number(number) => self.word(4).word(*number),
            Value::Real(real) => self.word(6).word(real.to_bits()),
            Value::Truth(truth) => {
                self.word(7).0.push(u8::from(*truth));
                self
            }
            Value::Text(text) => self.word(8).text(text),
            Value::Numbers(numbers) => {
                numbers.iter().fold(self.word(9).word(5).count(numbers.len()), |header, number| {
                    header.word(number.cast_unsigned())
                })
            }
            Value::Texts(texts) => texts
                .iter()
                .fold(self.word(9).word(8).count(texts.len()), |header, text| header.text(text)),
        }
    }
}

/// The tensors' data must follow in the same order.
pub fn header<'a>(
    metadata: &[(&str, Value)],
    tensors: impl ExactSizeIterator<Item = &'a Tensor>,
) -> Vec<u8> {
    let mut header = Header(b"GGUF".to_vec());
    header.word(3).count(tensors.len()).count(metadata.len());
    for (key, value) in metadata {
        header.text(key).value(value);
    }
    let mut offset = 0;
    for tensor in tensors {
        let named = header.text(&tensor.name).word(tensor.shape.len() as u32);
        tensor
            .shape
            .iter()
            .rev()
            .fold(named, |header, &length| header.count(length))
            .word(tensor.format as u32)
            .count(offset);
        offset += tensor.size().next_multiple_of(ALIGNMENT);
    }
    header.0.resize(header.0.len().next_multiple_of(ALIGNMENT), 0);
    header.0
}
