//! How each family's makers say to sample, where the dialect does not settle it.

use crate::ModelFacts;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub temperature: f32,
    pub top_p: f32,
    /// Zero sets no limit.
    pub top_k: i32,
    pub presence_penalty: f32,
}

/// Qwen's advice against the endless repetition of its quantised models.
const QWEN_PENALTY: f32 = 1.5;

impl Sampling {
    pub(crate) const fn new(temperature: f32, top_p: f32, top_k: i32) -> Self {
        Self { temperature, top_p, top_k, presence_penalty: 0.0 }
    }

    /// The values for answering at once, and for thinking first.
    pub(crate) fn of_model(facts: &ModelFacts, of_dialect: Self) -> [Self; 2] {
        // Qwen3-Coder shares its architecture with the rest, but neither thinks nor wants the penalty.
        let can_think = facts.chat_template.as_deref().is_some_and(|template| template.contains("<think>"));
        let qwen =
            |temperature, top_p| Self { presence_penalty: QWEN_PENALTY, ..Self::new(temperature, top_p, 20) };
        match facts.architecture.as_str() {
            "qwen3" | "qwen3moe" | "qwen3next" if can_think => [qwen(0.7, 0.8), qwen(0.6, 0.95)],
            "qwen35" | "qwen35moe" => [qwen(0.7, 0.8), qwen(1.0, 0.95)],
            "smollm3" => [Self::new(0.6, 0.95, 0); 2],
            _ => [of_dialect; 2],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_follow_the_family_and_the_mode() {
        let values = |architecture: &str, template: &str| {
            let chat_template = Some(template.to_owned());
            let facts =
                ModelFacts { architecture: architecture.to_owned(), chat_template, ..ModelFacts::default() };
            Sampling::of_model(&facts, Sampling::new(0.3, 1.0, 0))
                .map(|it| (it.temperature, it.presence_penalty))
        };
        assert_eq!(values("qwen3moe", "<think>"), [(0.7, 1.5), (0.6, 1.5)]);
        assert_eq!(values("qwen3moe", "<tool_call>"), [(0.3, 0.0); 2]);
        assert_eq!(values("qwen35", "<think>"), [(0.7, 1.5), (1.0, 1.5)]);
        assert_eq!(values("smollm3", "<think>"), [(0.6, 0.0); 2]);
    }
}
