//! The window's languages. The texts are in `app/i18n`.

use std::cell::Cell;
use std::sync::LazyLock;

use i18n_embed::fluent::{FluentLanguageLoader, fluent_language_loader};
use i18n_embed::{DesktopLanguageRequester, LanguageLoader};

/// The text for a key in the current language. Keys and arguments are checked when compiling.
macro_rules! t {
    ($($key_and_arguments:tt)*) => {
        i18n_embed_fl::fl!($crate::window::i18n::loader(), $($key_and_arguments)*)
    };
}

#[derive(rust_embed::Embed)]
#[folder = "i18n"]
struct Texts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    Russian,
}

thread_local! {
    // Set before each frame, so that no view has to pass it along.
    static CURRENT: Cell<Language> = const { Cell::new(Language::English) };
}

impl Language {
    pub(crate) const ALL: [Self; 2] = [Self::English, Self::Russian];

    pub(crate) fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Russian => "ru",
        }
    }

    /// In the language itself, so that anyone can find their own.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Russian => "Русский",
        }
    }

    /// The user's choice, else the first of the system's languages that the window speaks.
    pub(crate) fn preferred(choice: Option<&str>) -> Self {
        static SYSTEM: LazyLock<Option<Language>> = LazyLock::new(|| {
            let requested = DesktopLanguageRequester::requested_languages();
            requested.iter().find_map(|id| Language::from_tag(id.language.as_str()))
        });
        choice.and_then(Self::from_tag).or_else(|| *SYSTEM).unwrap_or(Self::English)
    }

    pub(crate) fn current() -> Self {
        CURRENT.get()
    }

    pub(crate) fn make_current(self) {
        CURRENT.set(self);
    }

    fn from_tag(tag: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| tag.split(['-', '_']).next() == Some(language.tag()))
    }

    fn load(self) -> FluentLanguageLoader {
        let loader = fluent_language_loader!();
        let id = self.tag().parse().expect("our language tags are valid");
        loader.load_languages(&Texts, &[id]).expect("the texts are embedded");
        // No font has glyphs for the marks that Fluent puts around arguments.
        loader.set_use_isolating(false);
        loader
    }
}

pub(crate) fn loader() -> &'static FluentLanguageLoader {
    static ENGLISH: LazyLock<FluentLanguageLoader> = LazyLock::new(|| Language::English.load());
    static RUSSIAN: LazyLock<FluentLanguageLoader> = LazyLock::new(|| Language::Russian.load());
    match Language::current() {
        Language::English => &ENGLISH,
        Language::Russian => &RUSSIAN,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    /// Each key, with the arguments that its text uses.
    fn outline(texts: &str) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut keys = BTreeMap::<_, BTreeSet<_>>::new();
        let mut key = "";
        for line in texts.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if line.starts_with(char::is_alphabetic) {
                key = line.split(' ').next().unwrap();
            }
            let arguments = line.split('$').skip(1).filter_map(|rest| rest.split(' ').next());
            keys.entry(key).or_default().extend(arguments);
        }
        keys
    }

    #[test]
    fn russian_has_every_english_text_with_the_same_arguments() {
        let english = outline(include_str!("../../i18n/en/levpro.ftl"));
        let russian = outline(include_str!("../../i18n/ru/levpro.ftl"));
        assert!(english.len() > 100);
        assert_eq!(english, russian);
    }
}
