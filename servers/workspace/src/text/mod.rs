//! The text in a plain file, whatever its encoding.

mod encoding;

pub(crate) use encoding::Charset;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decoded {
    pub text: String,
    /// The name of the encoding, if the bytes did not prove it.
    pub guess: Option<&'static str>,
}

impl Decoded {
    /// UTF-8 or UTF-16 with or without a BOM, else the likeliest legacy encoding. `None` for binary data.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Charset::detect(bytes).map(|charset| Self {
            text: charset.decode(bytes),
            guess: charset.is_legacy().then(|| charset.name()),
        })
    }

    pub fn note(&self) -> Option<String> {
        self.guess.map(|name| {
            format!("The encoding was guessed as {name}. If letters look wrong, set encoding to another.")
        })
    }
}

/// `None` for binary data.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    Decoded::of(bytes).map(|decoded| decoded.text)
}

/// A PDF can be all ASCII, and its header may follow a little junk.
pub fn is_pdf(file_name: &str, bytes: &[u8]) -> bool {
    let search = if has_extension(file_name, &["pdf"]) { 1024 } else { 1 };
    bytes.windows(5).take(search).any(|window| window == b"%PDF-")
}

pub(crate) fn has_extension(file_name: &str, extensions: &[&str]) -> bool {
    let own = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}
