//! The inference worker and model conversion, on llama.cpp.
