//! What can be told about a model and this machine without loading anything.

use std::path::Path;

use crate::gguf::Header;
use crate::protocol::EngineError;
use crate::{HAS_GPU_BACKEND, backend, machine};

/// Reads the file's header with our own code, so it is safe outside a worker.
pub fn check_model(path: &Path) -> Result<(), EngineError> {
    Header::read(path).map(drop)
}

/// Whether this processor has every instruction that this build uses.
pub fn fits_processor() -> bool {
    machine::check_instructions().is_ok()
}

pub fn describe_processor() -> Result<String, EngineError> {
    machine::check_instructions()?;
    let (architecture, cores) = (std::env::consts::ARCH, machine::cores());
    Ok(format!("{architecture}, {cores} cores, with every instruction that this build uses"))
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
