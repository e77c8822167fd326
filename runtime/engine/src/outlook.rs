//! What to expect of a model on this machine, before it is loaded.

use std::hint::black_box;
use std::path::Path;
use std::sync::LazyLock;
use std::thread;
use std::time::Instant;

use crate::gguf::{Header, Tensor};
use crate::{HAS_GPU_BACKEND, machine};

/// Larger than a processor's caches.
const PROBE_BYTES: usize = 256 << 20;
/// How much of the memory's speed decoding reaches.
const EFFICIENCY: f32 = 0.65;

pub struct Outlook {
    /// Of the weights that each token reads.
    pub bytes_per_token: u64,
    pub is_tool_trained: bool,
}

impl Outlook {
    pub fn of(path: &Path) -> Option<Self> {
        let header = Header::read_all_parts(path).ok()?;
        let is_tool_trained = levpro_prompts::is_tool_trained(&header.chat_template, &header.architecture);
        Some(Self { bytes_per_token: bytes_per_token(&header), is_tool_trained })
    }
}

/// Whether a projector would be of use. Some models place a picture's tokens in two dimensions, which our sequences cannot.
pub fn can_take_pictures(path: &Path) -> bool {
    Header::read(path).is_ok_and(|header| header.numbers("rope.dimension_sections").is_empty())
}

/// Each token reads its weights once, so the memory sets the pace. `None` where a separate GPU's would.
/// The first call takes a moment.
pub fn tokens_per_second(bytes_per_token: u64) -> Option<f32> {
    static BYTES_PER_SECOND: LazyLock<f32> = LazyLock::new(measure_memory);
    (!HAS_GPU_BACKEND || cfg!(target_os = "macos"))
        .then(|| *BYTES_PER_SECOND * EFFICIENCY / bytes_per_token.max(1) as f32)
}

/// Tables of embeddings are only looked up, and few of the experts are used.
fn bytes_per_token(header: &Header) -> u64 {
    let is_tied = header.tensor("output.weight").is_none();
    let number = |setting| header.number(setting).unwrap_or(1).max(1);
    let read = |tensor: &Tensor| match tensor.name.as_str() {
        "token_embd.weight" if !is_tied => 0,
        "per_layer_token_embd.weight" => 0,
        name if name.contains("_exps") => {
            (tensor.size / number("expert_count")).saturating_mul(number("expert_used_count"))
        }
        _ => tensor.size,
    };
    header.tensors.iter().map(read).fold(0, u64::saturating_add)
}

fn measure_memory() -> f32 {
    let memory = black_box(vec![1_u64; PROBE_BYTES / size_of::<u64>()]);
    let pass = |_| {
        let started = Instant::now();
        thread::scope(|threads| {
            for part in memory.chunks(memory.len().div_ceil(machine::cores())) {
                threads.spawn(|| black_box(part.iter().fold(0, |all, word| all ^ word)));
            }
        });
        PROBE_BYTES as f32 / started.elapsed().as_secs_f32()
    };
    // Other work can only slow a pass.
    (0..8).map(pass).fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Architecture, Tiny};

    #[test]
    fn a_table_that_is_only_looked_up_costs_no_speed() {
        let mut header = Header::read(&Tiny::new(Architecture::Gemma4).load.path).unwrap();
        let before = bytes_per_token(&header);
        for name in ["per_layer_token_embd.weight", "blk.0.proj.weight"] {
            header.tensors.push(Tensor { name: name.into(), dimensions: vec![], kind: 0, size: 1000 });
        }
        assert_eq!(bytes_per_token(&header), before + 1000);
    }
}
