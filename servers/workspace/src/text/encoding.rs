//! Finds a file's encoding, and writes text back in it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Enough for a guess; the detector is slow.
const SAMPLE_BYTES: usize = 32 << 10;

/// The encodings tried when a guess is contradicted, the most used first.
const LEGACY: [&Encoding; 14] = {
    use encoding_rs::*;
    [
        WINDOWS_1252,
        WINDOWS_1251,
        WINDOWS_1250,
        WINDOWS_1253,
        WINDOWS_1254,
        WINDOWS_1255,
        WINDOWS_1256,
        WINDOWS_1257,
        KOI8_U,
        IBM866,
        SHIFT_JIS,
        GBK,
        BIG5,
        EUC_KR,
    ]
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Charset {
    encoding: &'static Encoding,
    bom: bool,
}

impl Charset {
    /// `None` for binary data.
    pub(crate) fn detect(bytes: &[u8]) -> Option<Self> {
        let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
        let charset = |encoding, bom| {
            Some(Self { encoding, bom }).filter(|charset| is_printable(&charset.decode(sample)))
        };
        match Encoding::for_bom(bytes) {
            Some((encoding, _)) => charset(encoding, true),
            None if sample.contains(&0) => {
                // Text with a stray zero, as a crash leaves in a log, or else UTF-16.
                let stray = if is_mostly_utf8(bytes) { charset(UTF_8, false) } else { None };
                stray.or_else(|| charset(utf16_by_zeros(sample)?, false))
            }
            None if is_mostly_utf8(bytes) => charset(UTF_8, false),
            None => charset(guess_legacy(bytes), false),
        }
    }

    /// A guess from a few words is often wrong. Text that the file is known to hold settles it.
    pub(crate) fn confirmed_by(self, bytes: &[u8], known: &str) -> Self {
        if !self.is_legacy() || known.is_ascii() || self.decode(bytes).contains(known) {
            return self;
        }
        let mut candidates = LEGACY.into_iter().map(|encoding| Self { encoding, bom: false });
        candidates.find(|charset| charset.decode(bytes).contains(known)).unwrap_or(self)
    }

    pub(crate) fn is_legacy(self) -> bool {
        self.encoding.output_encoding() != UTF_8
    }

    pub(crate) fn has_bom(self) -> bool {
        self.bom
    }

    pub(crate) fn name(self) -> &'static str {
        self.encoding.name()
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> String {
        self.encoding.decode_with_bom_removal(bytes).0.into_owned()
    }

    /// Fails with the first character that the encoding lacks.
    pub(crate) fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        let text = if self.bom { &format!("\u{feff}{text}") } else { text };
        if self.encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, lacking) = self.encoding.encode(text);
        if !lacking {
            return Ok(bytes.into_owned());
        }
        let lacks = |c: &char| self.encoding.encode(c.encode_utf8(&mut [0; 4])).2;
        Err(text.chars().find(lacks).unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

/// In UTF-16 the zeros of spaces, digits and line ends all fall on one side of their units.
fn utf16_by_zeros(sample: &[u8]) -> Option<&'static Encoding> {
    let zeros = |side: usize| sample.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let (first, second) = (zeros(0), zeros(1));
    let common = first.max(second) * 50 >= sample.len();
    if !sample.len().is_multiple_of(2) || !common || first.min(second) * 4 > first.max(second) {
        return None;
    }
    let encoding = if second > first { UTF_16LE } else { UTF_16BE };
    let text = encoding.decode_without_bom_handling(sample).0;
    (!text.chars().any(|c| c.is_control() && !c.is_whitespace())).then_some(encoding)
}

/// A few broken bytes, as in a log cut short, do not make UTF-8 something else.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if std::str::from_utf8(bytes).is_ok() {
        return true;
    }
    let (mut sound, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    sound > 2 * broken
}

fn guess_legacy(bytes: &[u8]) -> &'static Encoding {
    // The letters just before the first foreign one are evidence too.
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(SAMPLE_BYTES)], rest.len() <= SAMPLE_BYTES);
    detector.guess(Some(country_domain().as_bytes()), Utf8Detection::Deny)
}

/// The detector takes its hint as a top-level domain. With no locale, programs speak American English.
fn country_domain() -> String {
    let locale = sys_locale::get_locale().unwrap_or_default().to_ascii_lowercase();
    match locale
        .rsplit('-')
        .find(|part| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_lowercase()))
    {
        Some(country) => country.to_owned(),
        None => "us".to_owned(),
    }
}

fn is_printable(text: &str) -> bool {
    // Bell, backspace and escape turn up in logs, and Ctrl-Z ends old DOS files.
    let odd = |byte: &u8| matches!(byte, 0x01..=0x06 | 0x0E..=0x19 | 0x1C..=0x1F);
    text.matches('\0').count() * 40 <= text.len() && text.bytes().filter(odd).count() * 20 <= text.len()
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;
    use crate::decode_text;

    #[test]
    fn text_comes_back_from_every_common_encoding() {
        let russian = "Привет, мир! Это проверка кодировки.\r\n";
        let cases = [
            (UTF_8, true, russian),
            (UTF_16LE, true, russian),
            (UTF_16BE, true, russian),
            (UTF_16LE, false, russian),
            (UTF_16BE, false, "plain words\n"),
            (WINDOWS_1251, false, russian),
            (WINDOWS_1252, false, "Le café coûte 3 € à Genève.\n"),
            (SHIFT_JIS, false, "これは日本語のテキストです。\n"),
        ];
        for (encoding, bom, text) in cases {
            let bytes = Charset { encoding, bom }.encode(text).unwrap();
            assert_eq!(decode_text(&bytes).unwrap(), text, "{}", encoding.name());
        }
    }

    #[test]
    fn one_broken_byte_does_not_garble_utf8() {
        let bytes = ["Привет".as_bytes(), b"\xD0"].concat();
        assert_eq!(decode_text(&bytes).unwrap(), "Привет\u{fffd}");
    }

    #[test]
    fn a_stray_zero_leaves_text_text() {
        let log = "The service started at nine.\0\nIt stopped at ten.\n";
        assert_eq!(decode_text(log.as_bytes()).unwrap(), log);
    }

    #[test]
    fn binary_data_is_not_text() {
        let samples: [&[u8]; 4] =
            [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\x01\0\x02\0\x03\0", b"\0\0\0\0", b"\x01\x02\x03\x04\xff"];
        for bytes in samples {
            assert_eq!(decode_text(bytes), None, "{bytes:?}");
        }
    }
}
