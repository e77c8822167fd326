//! Real weights in the real worker: SmolLM3 3B for real work, and SmolLM2 135M for mechanics.

use std::sync::Mutex;

use levpro_tests::test_cache;
use serde_json::json;

use crate::support::{Ran, Stage};

/// Two models at once slow each other far more than twice.
static ALL_CORES: Mutex<()> = Mutex::new(());

fn ask(stage: &Stage, model: &str, arguments: &[&str]) -> Ran {
    let _alone = ALL_CORES.lock();
    let model = test_cache(&format!("home/models/{model}.gguf"));
    stage.levpro(
        &[&["ask", "--json", "--temperature", "0", "--model", model.to_str().unwrap()], arguments].concat(),
    )
}

#[test]
fn the_real_model_routes_calls_tools_and_answers() {
    let stage = Stage::with_context7().sharing_model_states();
    let folder = stage.folder(
        "a",
        &[("bike.txt", "The bike lock's combination is 48213.\n"), ("soup.txt", "Boil the leeks.\n")],
    );
    let ask = |arguments: &[&str]| ask(&stage, "SmolLM3-3B-Q4_0", arguments);

    let fact = ask(&["--workspace", "a", "What is the combination of my bike lock?"]);
    assert!(
        fact.event("context")["sources"][0]["path"] == "bike.txt" && fact.answer().contains("48213"),
        "{fact:#?}"
    );

    let sum = ask(&["--chat", &fact.chat(), "--allow", "code-sandbox", "What is 9871 times 4357?"]);
    assert!(
        sum.event("tool_call")["tool"] == "execute" && sum.answer().replace(',', "").contains("43007947"),
        "{sum:#?}"
    );

    let thanks = ask(&["--chat", &fact.chat(), "Thank you"]).event("done");
    // Neither the new process nor the new server made the model read the chat again.
    assert!(thanks["reused_tokens"].as_u64() > fact.event("done")["prompt_tokens"].as_u64(), "{thanks}");

    let chore = ask(&["--chat", &fact.chat(), "Move both text files into a folder called old"]);
    assert!(folder.join("old/bike.txt").exists() && folder.join("old/soup.txt").exists(), "{chore:#?}");

    let greeting = ask(&["Hey, nice to meet you"]);
    assert_eq!((&greeting.event("route")["servers"], stage.enabled_servers().len()), (&json!([]), 1));
    assert!(!greeting.out.contains("tool_call") && !greeting.answer().is_empty(), "{greeting:#?}");
}

#[test]
fn a_real_reply_is_cut_at_the_token_limit_and_a_huge_message_is_refused() {
    let stage = Stage::new();
    let ask = |task: &str| {
        ask(&stage, "SmolLM2-135M-Instruct-Q8_0", &["--servers", "none", "--max-tokens", "5", task])
    };
    let done = ask("Write a long story about a fox").event("done");
    assert_eq!((&done["reason"], &done["output_tokens"]), (&json!("length"), &json!(5)));
    let refused = ask(&"9 ".repeat(20_000));
    assert!(refused.status == 1 && refused.event("error").to_string().contains("Shorten"), "{refused:#?}");
}
