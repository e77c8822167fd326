use levpro_prompts::{ChatFormat, Conversation, ModelFacts};

use crate::support::*;

const LINES: &str = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:";

fn greeting(template: &str) -> String {
    let conversation = Conversation { tools: Vec::new(), ..chat(&[user("Hi")]) };
    text(&ChatFormat::detect(facts(template)), &conversation)
}

#[test]
fn the_template_picks_the_dialect() {
    let names =
        ["Gemma 4", "untrained", "Hermes", "Qwen XML", "Llama 3", "Harmony", "Mistral", "Mistral", "Mistral"];
    assert_eq!(FAMILIES.map(|family| format(family).name()), names);
}

#[test]
fn gemma_needs_no_template_but_yields_to_another_family_s() {
    let gemma = |template: Option<&str>| {
        let chat_template = template.map(String::from);
        ChatFormat::detect(ModelFacts { architecture: "gemma4".into(), chat_template, ..facts("") }).name()
    };
    assert_eq!([gemma(None), gemma(Some(LINES))], ["Gemma 4", "untrained"]);
}

#[test]
fn a_broken_template_falls_back_to_chatml() {
    let huge = "{{ 'x' * 10000000000 }}";
    for template in
        ["{% if", "{{ raise_exception('no') }}", "ignores the chat", "{{ unknown() }}<tool_call>", huge]
    {
        assert_eq!(greeting(template), greeting(""), "{template}");
        assert!(ChatFormat::detect(facts(template)).stop_texts().contains(&"<|im_end|>".into()));
    }
}

#[test]
fn a_model_with_no_training_in_tools_is_stopped_at_either_tag_of_a_result() {
    let stops = ChatFormat::detect(facts("")).stop_texts();
    assert!(["<tool_response>", "</tool_response>"].iter().all(|tag| stops.iter().any(|stop| stop == tag)));
}

#[test]
fn a_template_that_names_a_marker_but_shows_no_tools_counts_as_having_none() {
    let template = format!("{{# <tool_call> #}}{LINES}");
    assert_eq!(ChatFormat::detect(facts(&template)).name(), "untrained");
    assert_eq!(greeting(&template), "system: Be kind.\nuser: Hi\nassistant:");
}

#[test]
fn without_a_system_role_the_first_message_carries_the_system_text() {
    let template = format!("{{{{ raise_exception('no system') if messages[0].role == 'system' }}}}{LINES}");
    assert_eq!(greeting(&template), "user: Be kind.\n\nHi\nassistant:");
}

#[test]
fn a_chat_that_the_template_refuses_is_an_error_with_its_words() {
    let template = format!("{{{{ raise_exception('too rude') if messages[-1].content == 'Bah' }}}}{LINES}");
    let error = ChatFormat::detect(facts(&template)).render(&chat(&[user("Bah")])).unwrap_err();
    assert!(error.to_string().contains("too rude"), "{error}");
}
