//! llama.cpp's process-wide parts: its start, and its log.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::io::{self, Write};
use std::ptr;
use std::sync::{LazyLock, Mutex, PoisonError};

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_sys_2 as sys;

use crate::machine;
use crate::protocol::EngineError;

/// llama.cpp's functions return a bare null, and log the cause before its consequences.
static FIRST_ERROR: Mutex<Option<String>> = Mutex::new(None);

/// Starts llama.cpp on first use, if this processor can run it.
#[allow(unsafe_code)]
pub(crate) fn get() -> Result<&'static LlamaBackend, EngineError> {
    static BACKEND: LazyLock<Result<LlamaBackend, EngineError>> = LazyLock::new(|| {
        machine::check_instructions()?;
        // SAFETY: the callback lives for ever and uses no user data.
        unsafe {
            sys::llama_log_set(Some(on_log), ptr::null_mut());
            sys::mtmd_helper_log_set(Some(on_log), ptr::null_mut());
        }
        #[cfg(feature = "dynamic-backends")]
        load_modules()?;
        LlamaBackend::init().map_err(|error| EngineError::Other(format!("llama.cpp did not start: {error}.")))
    });
    BACKEND.as_ref().map_err(Clone::clone)
}

/// A package has a module for each kind of processor beside the executable, and the best that fits is loaded.
#[cfg(feature = "dynamic-backends")]
fn load_modules() -> Result<(), EngineError> {
    let executable = std::env::current_exe().and_then(std::fs::canonicalize).unwrap_or_default();
    if let Some(folder) = executable.parent() {
        llama_cpp_2::llama_backend::load_backends_from_path(folder);
    }
    // With none, llama.cpp would go on to load whatever has such a name in the current folder.
    if llama_cpp_2::list_llama_ggml_backend_devices().is_empty() {
        let message = format!(
            "The libggml-cpu files beside {} are missing. Install LevPro again.",
            executable.display()
        );
        return Err(EngineError::Other(message));
    }
    Ok(())
}

/// The instructions and libraries that llama.cpp's code for the CPU uses.
#[allow(unsafe_code)]
pub(crate) fn cpu_features() -> Result<Vec<String>, EngineError> {
    get()?;
    // SAFETY: it returns a terminated string, which lasts until the next call.
    let all = unsafe { CStr::from_ptr(sys::llama_print_system_info()) }.to_string_lossy();
    let features = all.rsplit("CPU : ").next().unwrap_or_default().split(" | ");
    Ok(features.filter_map(|feature| feature.strip_suffix(" = 1")).map(String::from).collect())
}

/// Runs a call into llama.cpp, and replaces its error by the cause that llama.cpp logged.
pub(crate) fn explained<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    let take = || FIRST_ERROR.lock().unwrap_or_else(PoisonError::into_inner).take();
    take();
    call().map_err(|error| take().unwrap_or_else(|| error.to_string()))
}

/// Unlike `eprintln!`, this survives a host that has closed the pipe.
pub(crate) fn log(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

#[allow(unsafe_code)]
unsafe extern "C" fn on_log(level: sys::ggml_log_level, text: *const c_char, _: *mut c_void) {
    if text.is_null() || !matches!(level, sys::GGML_LOG_LEVEL_WARN | sys::GGML_LOG_LEVEL_ERROR) {
        return;
    }
    // SAFETY: llama.cpp passes a terminated string that outlives this call.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    let text = text.trim_end();
    log(text);
    if level == sys::GGML_LOG_LEVEL_ERROR {
        let cause = text.split_once(": ").map_or(text, |(_function, cause)| cause);
        FIRST_ERROR.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| cause.to_owned());
    }
}
