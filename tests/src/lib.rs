//! End-to-end tests, their support code, and benchmarks.
