//! What the name of a GGUF file says about it.

/// The stem of the last part of `path`, if that names a model to load: a GGUF file that is neither a
/// vision projector, an importance matrix, nor a later part of a split model.
pub(super) fn model_stem(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?;
    let (stem, extension) = name.rsplit_once('.')?;
    let lower = stem.to_ascii_lowercase();
    if !extension.eq_ignore_ascii_case("gguf") || lower.contains("mmproj") || lower.starts_with("imatrix") {
        return None;
    }
    match split(name) {
        Some((stem, number, _)) => (number == 1).then_some(stem),
        None => Some(stem),
    }
}

/// Every file of the model whose first file is `path`, in order.
pub(super) fn parts(path: &str) -> Vec<String> {
    match split(path) {
        Some((stem, _, count)) => {
            (1..=count).map(|number| format!("{stem}-{number:05}-of-{count:05}.gguf")).collect()
        }
        None => vec![path.to_owned()],
    }
}

/// The quantisation that a name mentions, such as "Q4_K_M".
pub(super) fn quantisation(path: &str) -> Option<String> {
    let stem = model_stem(path)?.to_ascii_uppercase();
    // An underscore also occurs inside the label, so the label runs to the end of its word.
    let labels = stem
        .split(['-', '.'])
        .flat_map(|word| std::iter::once(word).chain(word.match_indices('_').map(|(at, _)| &word[at + 1..])));
    let is_label = |text: &&str| {
        let mut rests =
            ["Q", "IQ", "TQ", "F", "BF", "FP", "MXFP"].iter().filter_map(|kind| text.strip_prefix(kind));
        rests.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    labels.rev().find(is_label).map(str::to_owned)
}

/// Takes apart `STEM-00001-of-00003.gguf`.
fn split(path: &str) -> Option<(&str, u32, u32)> {
    let (rest, count) = path.strip_suffix(".gguf")?.rsplit_once("-of-")?;
    let (stem, number) = rest.rsplit_once('-')?;
    let parse = |digits: &str| digits.parse().ok().filter(|value| digits.len() == 5 && *value > 0);
    Some((stem, parse(number)?, parse(count)?))
}
