//! The fonts of charts and PDFs, and of the window. They cover Latin, Greek and Cyrillic.

pub static REGULAR: &[u8] = include_bytes!("../fonts/Inter-Regular.otf");
pub static SEMIBOLD: &[u8] = include_bytes!("../fonts/Inter-SemiBold.otf");
pub static MONO: &[u8] = include_bytes!("../fonts/JetBrainsMono-Regular.ttf");
