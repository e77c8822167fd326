//! What the codes of Word's symbol fonts stand for.

/// The Symbol font from 0x20 to 0x7E, and from 0xA1 to 0xE5.
const SYMBOL_LOW: &str =
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑";

/// `code` is in hexadecimal, usually with F0 before it.
pub(super) fn symbol(font: &str, code: &str) -> Option<char> {
    let code = u32::from_str_radix(code, 16).ok()?;
    let low = if code >> 8 == 0xF0 { code & 0xFF } else { code };
    match (font, low) {
        ("Symbol", 0x20..=0x7E) => SYMBOL_LOW.chars().nth(low as usize - 0x20),
        ("Symbol", 0xA1..=0xE5) => SYMBOL_HIGH.chars().nth(low as usize - 0xA1),
        ("Wingdings", 0x6F..=0x72 | 0xA8) | ("Wingdings 2", 0x2A | 0xA3) => Some('☐'),
        ("Wingdings", 0x78 | 0xFD) | ("Wingdings 2", 0x51 | 0x53 | 0x54) => Some('☒'),
        ("Wingdings", 0xFE) | ("Wingdings 2", 0x52) => Some('☑'),
        ("Wingdings", 0xFC) | ("Wingdings 2", 0x50) => Some('✓'),
        ("Wingdings", 0xFB) | ("Wingdings 2", 0x4F) => Some('✗'),
        ("Wingdings", 0xDF | 0xE7) => Some('←'),
        ("Wingdings", 0xE0 | 0xE8) => Some('→'),
        _ if font == "Symbol" || font.contains("dings") || code != low => None,
        _ => char::from_u32(code),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_each_range_are_in_place() {
        let read =
            ["F041", "F07A", "F0A3", "00B1", "F0D6", "F0E5"].map(|code| symbol("Symbol", code).unwrap());
        assert_eq!(String::from_iter(read), "Αζ≤±√∑");
        assert_eq!(symbol("Webdings", "F041"), None);
    }
}
