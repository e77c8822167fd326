//! Support code for the end-to-end tests and the benchmarks.

mod locations;

pub use locations::{levpro_path, test_cache};
