//! SmolLM3 3B, routed and led to the code server.

use levpro_tests::test_cache;
use serde_json::json;

use crate::host::{Ran, Stage};
use crate::support::path_with_peers;

#[test]
fn the_real_model_says_where_a_function_is_defined() {
    let stage = Stage::new().sharing_model_states();
    let project = stage.folder("shop", &[
        ("app.py", "from billing import apply_discount\n\nprint(apply_discount(200, 15))\n"),
        ("billing.py", "TAX = 20\n\n\ndef apply_discount(price, percent):\n    return price * (100 - percent) / 100\n"),
    ]);
    let settings = json!({"code": {"projects": {project.to_str().unwrap(): {"allowLanguageServers": true}}}});
    std::fs::write(stage.data.join("app-settings.json"), settings.to_string()).unwrap();

    let model = test_cache("home/models/SmolLM3-3B-Q4_0.gguf");
    let mut ask = stage.command(&["ask", "--json", "--temperature", "0", "--workspace", "shop", "--model"]);
    let ran = Ran::of(ask.arg(model).arg("Where is apply_discount defined?").env("PATH", path_with_peers()));
    assert_eq!(ran.event("tool_call")["tool"], "find_symbol", "{ran:#?}");
    assert!(ran.answer().contains("billing.py") && !ran.answer().contains("app.py"), "{ran:#?}");
}
