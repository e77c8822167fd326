//! What the name of a GGUF file says about it.

/// How the names of drafters for speculative decoding begin. Later in a name, such a word marks a model that has one.
const DRAFTERS: [&str; 4] = ["mtp-", "eagle3-", "dflash-", "dspark-"];

/// The stem of the last part of `path`, if that names a model to load: a GGUF file that is not a
/// vision projector, a drafter, an importance matrix, or a later part of a split model.
pub(super) fn model_stem(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?;
    let (stem, extension) = name.rsplit_once('.')?;
    let lower = stem.to_ascii_lowercase();
    let is_matrix = lower.starts_with("imatrix") || (lower.contains("imatrix") && label_in(stem).is_none());
    let is_drafter = DRAFTERS.iter().any(|start| lower.starts_with(start));
    if !extension.eq_ignore_ascii_case("gguf") || lower.contains("mmproj") || is_matrix || is_drafter {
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
    label_in(model_stem(path)?)
}

/// The share of its weights that a model uses for a token, from such words as `30B-A3B` in its name.
pub fn active_share(name: &str) -> f64 {
    let name = name.to_ascii_uppercase();
    let billions = |word: &str| word.strip_suffix('B')?.parse::<f64>().ok().filter(|count| count.is_normal());
    let words = Vec::from_iter(name.split(['-', '_', '/']));
    let share = |pair: &[&str]| Some(billions(pair[1].strip_prefix('A')?)? / billions(pair[0])?);
    words.windows(2).find_map(share).unwrap_or(1.0).min(1.0)
}

fn label_in(stem: &str) -> Option<String> {
    let stem = stem.to_ascii_uppercase();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_how_much_of_a_model_is_active() {
        assert_eq!(["a/Qwen3-30B-A3B-GGUF", "Llama-8B-Q4_0", "0B-A0B"].map(active_share), [0.1, 1.0, 1.0]);
    }

    #[test]
    fn a_models_companions_are_not_models() {
        for name in
            ["mtp-gemma-Q4_0", "MTP/Eagle3-a-Q8_0", "dflash-a", "dspark-a", "imatrix_b", "a-3B.imatrix"]
        {
            assert_eq!(model_stem(&format!("{name}.gguf")), None, "{name}");
        }
        for name in ["Qwen-MTP-Q4_0", "a-3B-Q4_K_M-imatrix"] {
            assert_eq!(model_stem(&format!("{name}.gguf")), Some(name));
        }
    }
}
