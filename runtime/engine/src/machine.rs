//! What this machine offers: instructions, cores and memory.

use std::thread;

use levpro_kernels::Kernels;
use llama_cpp_2::{LlamaBackendDeviceType, list_llama_ggml_backend_devices};
use sysinfo::{CpuRefreshKind, System};

use crate::protocol::EngineError;

/// llama.cpp uses the instructions that it was built for without checking.
#[cfg(all(target_arch = "x86_64", not(feature = "dynamic-backends")))]
#[allow(unsafe_code)]
pub(crate) fn check_instructions() -> Result<(), EngineError> {
    use llama_cpp_sys_2 as sys;

    // SAFETY: each returns a constant that says how ggml was compiled.
    let instructions = unsafe {
        [
            ("SSE42", sys::ggml_cpu_has_ssse3(), is_x86_feature_detected!("sse4.2")),
            ("AVX", sys::ggml_cpu_has_avx(), is_x86_feature_detected!("avx")),
            ("AVX2", sys::ggml_cpu_has_avx2(), is_x86_feature_detected!("avx2")),
            ("AVX512", sys::ggml_cpu_has_avx512(), is_x86_feature_detected!("avx512f")),
            ("BMI2", sys::ggml_cpu_has_bmi2(), is_x86_feature_detected!("bmi2")),
            ("F16C", sys::ggml_cpu_has_f16c(), is_x86_feature_detected!("f16c")),
            ("FMA", sys::ggml_cpu_has_fma(), is_x86_feature_detected!("fma")),
        ]
    };
    let missing: Vec<_> = instructions
        .into_iter()
        .filter(|&(_, needed, present)| needed != 0 && !present)
        .map(|(name, ..)| name.to_owned())
        .collect();
    if missing.is_empty() { Ok(()) } else { Err(EngineError::UnsupportedCpu { missing }) }
}

#[cfg(not(all(target_arch = "x86_64", not(feature = "dynamic-backends"))))]
pub(crate) fn check_instructions() -> Result<(), EngineError> {
    Ok(())
}

pub(crate) fn kernels() -> Option<Kernels> {
    Kernels::available().first().copied()
}

pub(crate) fn processor_name() -> Option<String> {
    let mut system = System::new().ok()?;
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    Some(system.cpus().first()?.brand().trim().to_owned())
}

/// The physical cores that this process may use. A second thread on a core only slows the first.
pub(crate) fn cores() -> usize {
    num_cpus::get_physical().min(thread::available_parallelism().map_or(1, usize::from))
}

/// Zero if the system does not tell.
pub(crate) fn free_memory() -> u64 {
    let Ok(mut system) = System::new() else { return 0 };
    system.refresh_memory();
    // A container's "free" leaves out the page cache, which it would give up.
    let container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(container.unwrap_or(u64::MAX))
}

/// `None` if this build or this machine has no GPU.
pub(crate) fn free_gpu_memory() -> Option<u64> {
    let devices = list_llama_ggml_backend_devices();
    // llama.cpp uses an integrated GPU only when there is no other.
    [LlamaBackendDeviceType::Gpu, LlamaBackendDeviceType::IntegratedGpu].into_iter().find_map(|kind| {
        let chosen = devices.iter().filter(|device| device.device_type == kind);
        chosen.map(|device| device.memory_free as u64).reduce(u64::saturating_add)
    })
}
