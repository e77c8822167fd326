//! The inference worker and model conversion, on llama.cpp.
//!
//! llama.cpp aborts its process on some inputs, so the host never loads a model itself: it starts a
//! worker that runs [`serve`], and speaks the [`protocol`] to it.

mod backend;
mod checks;
mod context;
mod convert;
mod embed;
mod engine;
mod generate;
mod gguf;
mod graph;
mod machine;
mod model;
mod outlook;
mod prefix_cache;
mod prompt;
pub mod protocol;
mod responder;
mod score;
mod sequence;
mod sizing;
mod store;
#[cfg(test)]
mod tests;
mod threads;
mod vision;
mod worker;

pub use checks::{check_model, describe_gpu, describe_processor, is_ollamas_own};
pub use convert::{ConvertError, Quantisation, convert};
pub use embed::serve_embeddings;
pub use outlook::{Outlook, can_take_pictures, tokens_per_second};
pub use store::forget_chat;
pub use worker::{serve, serve_on};

/// Whether this build can use a GPU. llama.cpp always includes Metal on Apple silicon.
pub const HAS_GPU_BACKEND: bool = cfg!(any(
    feature = "cuda",
    feature = "metal",
    feature = "vulkan",
    all(target_os = "macos", target_arch = "aarch64")
));
