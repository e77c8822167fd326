//! What the model reads, and how its output is read.
