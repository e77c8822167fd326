//! The chat formats, through the crate's public interface.

mod choosing;
mod fuzzing;
mod grammars;
mod laid_down;
mod parsing;
mod published;
mod rendering;
mod schemas;
mod smollm3;
mod strays;
mod support;
