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

#[test]
fn the_real_model_that_sees_tells_pictures_apart_and_reads_each_once() {
    let stage = Stage::new();
    crate::scans::folder_of(&stage, &["a.png", "b.png"]);
    let ask = |arguments: &[&str]| {
        ask(&stage, "SmolVLM-500M-Instruct-Q8_0", &[&["--max-tokens", "20"], arguments].concat())
    };
    let [red, blue] =
        ["a/a.png", "a/b.png"].map(|picture| ask(&["--attach", picture, "What colour is the shape?"]));
    assert!(
        red.answer().to_lowercase().contains("red") && blue.answer().to_lowercase().contains("blue"),
        "{red:#?} {blue:#?}"
    );
    assert!(blue.event("done")["reused_tokens"].as_u64() < Some(20));

    let more = ask(&["--chat", &red.chat(), "Is it a circle or a square?"]);
    assert!(more.answer().to_lowercase().contains("circle"), "{more:#?}");
    assert!(
        more.event("done")["reused_tokens"].as_u64() >= red.event("done")["prompt_tokens"].as_u64(),
        "{more:#?}"
    );
}

#[test]
fn the_real_model_uses_a_description_a_scan_a_skill_a_note_and_a_page() {
    let stage = Stage::new().sharing_model_states();
    crate::scans::folder_of(&stage, &["scan.pdf", "b.png"]);
    std::os::unix::fs::symlink(test_cache("home/models"), stage.data.join("models")).unwrap();
    let says = |arguments: &[&str], wanted: &str| {
        let ran = ask(&stage, "SmolLM3-3B-Q4_0", arguments);
        assert!(ran.answer().to_lowercase().contains(wanted), "{ran:#?}");
        ran
    };
    let described = says(&["--attach", "a/b.png", "What colour is this?"], "blue");
    assert!(described.event("notice")["message"].as_str().unwrap().contains("SmolVLM 500M"));
    stage.levpro(&["index", "--words-only", "a"]);
    says(&["--workspace", "a", "How much is the yearly fee for the boiler?"], "418");

    let skill = "---\nname: apology\ndescription: Writes an apology to a customer for a late order\n---\nWrite two sentences. Offer the voucher code SORRY15.";
    stage.folder(".agents/skills/apology", &[("SKILL.md", skill)]);
    says(&["Give me a short apology for a customer whose order is late"], "sorry15");
    says(&["Remember that our van is parked in bay 27"], "remember");
    says(&["Where is the van?"], "27");

    let (site, _alone) = (crate::web::Site::start(), ALL_CORES.lock());
    let mut app = site.serve(stage.app());
    app.run(levpro_runtime::Command::UseModel {
        choice: levpro_runtime::ModelChoice::Local("smollm3-3b".into()),
        api_key: None,
    });
    let reply = app.ask(None, "Search the web: when does the last ferry to Skarn leave?").1.reply();
    assert!(reply.contains("21:40") && reply.contains(&site.url("/ferries")), "{reply}");
}
