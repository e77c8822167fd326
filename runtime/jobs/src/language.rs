//! The languages in which the host reports. The texts are in `i18n`.

use std::sync::LazyLock;

use i18n_embed::LanguageLoader;
use i18n_embed::fluent::{FluentLanguageLoader, fluent_language_loader};
use levpro_search::words::is_cyrillic;

/// The text for a key in a language. Keys and arguments are checked when compiling.
macro_rules! t {
    ($language:expr, $($key_and_arguments:tt)*) => {
        i18n_embed_fl::fl!($language.loader(), $($key_and_arguments)*)
    };
}

#[derive(rust_embed::Embed)]
#[folder = "i18n"]
struct Texts;

/// That of the user's message, as far as the host can speak it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    English,
    Russian,
}

impl Language {
    /// Names of files may be in either script, so they do not count.
    pub fn of(message: &str) -> Self {
        let words = message.split_whitespace().take(100);
        let words = words.filter(|word| !word.trim_end_matches('.').contains(['.', '/', '_']));
        let (cyrillic, other): (Vec<&str>, Vec<&str>) = words.partition(|word| word.contains(is_cyrillic));
        if cyrillic.len() * 2 > other.len() { Self::Russian } else { Self::English }
    }

    /// In English.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Russian => "Russian",
        }
    }

    pub(crate) fn loader(self) -> &'static FluentLanguageLoader {
        static ENGLISH: LazyLock<FluentLanguageLoader> = LazyLock::new(|| load("en"));
        static RUSSIAN: LazyLock<FluentLanguageLoader> = LazyLock::new(|| load("ru"));
        match self {
            Self::English => &ENGLISH,
            Self::Russian => &RUSSIAN,
        }
    }
}

fn load(tag: &str) -> FluentLanguageLoader {
    let loader = fluent_language_loader!();
    let id = tag.parse().expect("our language tags are valid");
    loader.load_languages(&Texts, &[id]).expect("the texts are embedded");
    // The marks that Fluent puts around arguments would end up in names of files.
    loader.set_use_isolating(false);
    loader
}
