//! The bundled servers that a turn knows by name.

pub(super) const FILESYSTEM: &str = "filesystem";
pub(super) const DOCUMENTS: &str = "documents";
pub(super) const SANDBOX: &str = "code-sandbox";
