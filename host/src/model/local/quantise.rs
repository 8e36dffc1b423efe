//! The number formats of llama.cpp that we write.

use half::f16;

/// How many weights share one scale.
const BLOCK: usize = 32;

/// The values are those of `ggml_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    F32 = 0,
    Q4 = 2,
    Q8 = 8,
}

impl Format {
    pub fn fits(self, row: usize) -> bool {
        self == Self::F32 || row.is_multiple_of(BLOCK)
    }

    pub fn size(self, weights: usize) -> usize {
        match self {
            Self::F32 => weights * 4,
            Self::Q4 => weights / BLOCK * (2 + BLOCK / 2),
            Self::Q8 => weights / BLOCK * (2 + BLOCK),
        }
    }

    pub fn encode(self, row: &[f32], out: &mut Vec<u8>) {
        if self == Self::F32 {
            return out.extend(row.iter().flat_map(|weight| weight.to_le_bytes()));
        }
        for block in row.as_chunks::<BLOCK>().0 {
            let peak =
                block.iter().fold(
                    0.0_f32,
                    |peak, &weight| if weight.abs() > peak.abs() { weight } else { peak },
                );
            let scale = if self == Self::Q4 { peak / -8.0 } else { peak.abs() / 127.0 };
            let inverse = if scale == 0.0 { 0.0 } else { scale.recip() };
            out.extend(f16::from_f32(scale).to_le_bytes());
            if self == Self::Q4 {
                // A byte holds one weight from each half of the block.
                let nibble = |weight: &f32| ((weight * inverse + 8.5) as u8).min(15);
                out.extend(
                    block
                        .iter()
                        .zip(&block[BLOCK / 2..])
                        .map(|(low, high)| nibble(low) | nibble(high) << 4),
                );
            } else {
                out.extend(
                    block.iter().map(|weight| ((weight * inverse).round() as i8).cast_unsigned()),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_weight_comes_back_to_within_one_step() {
        let mut random = fastrand::Rng::with_seed(1);
        for spread in [0.0, 0.01, 1.0, 300.0] {
            for format in [Format::Q4, Format::Q8] {
                let block: Vec<_> = (0..BLOCK).map(|_| (random.f32() - 0.5) * spread).collect();
                let mut bytes = Vec::new();
                format.encode(&block, &mut bytes);
                assert_eq!(bytes.len(), format.size(BLOCK));
                let scale = f16::from_le_bytes([bytes[0], bytes[1]]).to_f32();
                for (at, weight) in block.iter().enumerate() {
                    let steps = match format {
                        Format::Q4 => f32::from(bytes[2 + at % 16] >> (at / 16 * 4) & 15) - 8.0,
                        _ => f32::from(bytes[2 + at].cast_signed()),
                    };
                    assert!(
                        (steps * scale - weight).abs() <= scale.abs() * 1.01,
                        "{format:?} {weight}"
                    );
                }
            }
        }
    }
}
