//! What can be told about a model and this machine without loading anything.

use std::path::Path;

use crate::gguf::Header;
use crate::protocol::EngineError;
use crate::{HAS_GPU_BACKEND, backend, machine};

/// Reads the file's header with our own code, so it is safe outside a worker.
pub fn check_model(path: &Path) -> Result<(), EngineError> {
    Header::read(path).map(drop)
}

/// Whether the file has a layout of Ollama's own engine, which llama.cpp cannot load.
pub fn is_ollamas_own(path: &Path) -> bool {
    /// The encoders of pictures and sound, and drafters, which llama.cpp wants in files of their own.
    const BUNDLED: [&str; 4] = ["v.", "a.", "mm.", "mtp."];
    const ARCHITECTURES: [&str; 3] = ["gptoss", "mllama", "glm4moelite"];
    Header::read(path).is_ok_and(|header| {
        ARCHITECTURES.contains(&&*header.architecture)
            || header.numbers("rope.dimension_sections").len() == 3
            || header.tensors.iter().any(|tensor| BUNDLED.iter().any(|start| tensor.name.starts_with(start)))
    })
}

pub fn describe_processor() -> Result<String, EngineError> {
    let name = machine::processor_name().unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    let ours =
        machine::kernels().map(|kernels| format!("Q4_0 weights and attention use {}. ", kernels.name()));
    let theirs = backend::cpu_features()?.join(", ");
    Ok(format!("{name}, {} cores. {}llama.cpp uses {theirs}.", machine::cores(), ours.unwrap_or_default()))
}

pub fn describe_gpu() -> String {
    if !HAS_GPU_BACKEND {
        return "This build uses the CPU. scripts/run builds for a GPU where it finds one and its toolkit."
            .into();
    }
    match backend::get().ok().and_then(|_| machine::free_gpu_memory()) {
        Some(bytes) => format!("{} MiB of GPU memory free", bytes >> 20),
        None => "None was found, so models run on the CPU. Check the GPU's driver.".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gguf::{Tensor, Value, write_header};

    #[test]
    fn ollamas_layouts_are_known_by_their_headers() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (key, value, tensor, is_its_own) in [
            ("llama.block_count", Value::U32(1), "blk.0.attn_v.weight", false),
            ("gemma4.block_count", Value::U32(1), "v.blk.0.attn_v.weight", true),
            ("gptoss.block_count", Value::U32(1), "output.weight", true),
            ("qwen35.rope.dimension_sections", Value::Integers(vec![11, 11, 10]), "output.weight", true),
            ("qwen35.rope.dimension_sections", Value::Integers(vec![11, 11, 10, 0]), "output.weight", false),
        ] {
            let tensor = Tensor { name: tensor.into(), dimensions: vec![8], kind: 0, size: 32 };
            let header = write_header(&[(key, value)], [&tensor].into_iter());
            std::fs::write(&file, [header, vec![0; 32]].concat()).unwrap();
            assert_eq!(
                (check_model(file.path()).is_ok(), is_ollamas_own(file.path())),
                (true, is_its_own),
                "{key}"
            );
        }
    }
}
