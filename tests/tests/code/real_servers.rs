//! ty for Python and typescript-language-server, in the jail. Columns follow Cyrillic and emoji.

use std::fs;

use levpro_tests::stdio_client::StdioClient;
use serde_json::json;

use crate::stage::snapshot;
use crate::support::{Stage, assert_has, back_ends, places};

/// A project in which `shop` defines a function `total` and a method of that name, and `app` calls the function.
struct Sample {
    shop: (&'static str, &'static str),
    app: (&'static str, &'static str),
    /// Replaces line 2 of `app`.
    mistake: &'static str,
    /// Another caller, which the user adds later.
    late: (&'static str, &'static str),
}

const PYTHON: Sample = Sample {
    shop: (
        "shop.py",
        "def total(prices: list[int]) -> int:\n    return sum(prices)\n\nclass Cart:\n    def total(self) -> int:\n        return 0\nметка = '😀'; TAX = 20\n",
    ),
    app: ("app.py", "from shop import TAX, total\r\nprint('Итог 😀😀', total([TAX]))  # total\r\n"),
    mistake: "print('Итог 😀😀', total('many'))",
    late: ("late.py", "import shop\nshop.total([])\n"),
};

const TYPESCRIPT: Sample = Sample {
    shop: (
        "shop.ts",
        "export function total(prices: number[]): number {\n  return prices.length; }\n\nexport class Cart {\n  total(): number {\n    return 0; } }\nexport const метка = '😀', TAX = 20;\n",
    ),
    app: (
        "app.ts",
        "import { TAX, total } from './shop';\r\nconsole.log('Итог 😀😀', total([TAX])); // total\r\n",
    ),
    mistake: "console.log('Итог 😀😀', total('many'));",
    late: ("late.ts", "import * as shop from './shop';\nshop.total([]);\n"),
};

fn start(stage: &Stage, back_end: &str) -> StdioClient {
    StdioClient::start(
        stage.code_command().env_remove("LEVPRO_LANGUAGE_SERVERS").env("LEVPRO_JAIL", back_end),
    )
}

fn work_through(sample: &Sample, back_end: &str) {
    let mut stage = Stage::new(&[]);
    stage.root = stage.root.join("мой проект #1");
    [sample.shop, sample.app].iter().for_each(|(path, text)| stage.write(path, text));
    let (shop, app, late) = (sample.shop.0, sample.app.0, sample.late.0);
    let at =
        |lines: &[(&str, u32)]| lines.iter().map(|(path, line)| format!("{path}:{line}")).collect::<Vec<_>>();
    let mut client = start(&stage, back_end);

    let outline = client.call("outline", json!({ "path": shop })).ok();
    assert_has(
        &outline,
        &format!(
            "{shop}:1: function total (to line 2)\n{shop}:4: class Cart (to line 6)\n{shop}:5:   method total"
        ),
    );
    assert_eq!(
        places(&client.call("find_symbol", json!({"name": "total"})).ok()),
        at(&[(shop, 1), (shop, 5)])
    );
    assert_eq!(places(&client.call("find_symbol", json!({"name": "Cart.total"})).ok()), at(&[(shop, 5)]));
    let used = client.call("find_symbol", json!({"name": "total", "path": format!("{app}:2")})).ok();
    assert!(used.starts_with(&format!("{shop}:1: function total\n1| ")) && used.contains("\n2| "), "{used}");
    assert_eq!(
        places(&client.call("find_references", json!({"name": "TAX"})).ok()),
        at(&[(shop, 7), (app, 1), (app, 2)])
    );

    let (function, before) = (format!("{shop}:1"), snapshot(&stage.root));
    client.call("rename_symbol", json!({"name": "total", "new_name": "сумма"})).refused("Several symbols");
    let renamed =
        client.call("rename_symbol", json!({"name": "total", "new_name": "сумма", "path": function})).ok();
    assert_has(&renamed, &format!("No new problems.\nThese lines still hold total:\n{app}:2: "));
    assert_eq!(stage.read(shop), sample.shop.1.replacen("total", "сумма", 1));
    assert_eq!(stage.read(app), sample.app.1.replacen("total", "сумма", 2));
    client.call("undo_edit", json!({})).ok();
    assert_eq!(snapshot(&stage.root), before);

    let edited = client
        .call("replace_lines", json!({"path": app, "start_line": 2, "end_line": 2, "text": sample.mistake}))
        .ok();
    assert_has(&edited, &format!("New problems:\n{app}:2: error: Argument"));
    assert_eq!(places(&client.call("diagnostics", json!({})).ok()), at(&[(app, 2)]));

    // The user mends it, adds a caller, and removes that again.
    stage.write(app, sample.app.1);
    stage.write(late, sample.late.1);
    assert_eq!(client.call("diagnostics", json!({})).ok(), "No problems in 3 files.");
    let references = json!({"name": "total", "path": function});
    assert_eq!(
        places(&client.call("find_references", references.clone()).ok()),
        at(&[(shop, 1), (app, 1), (app, 2), (late, 2)])
    );
    fs::remove_file(stage.root.join(late)).unwrap();
    assert_eq!(
        places(&client.call("find_references", references).ok()),
        at(&[(shop, 1), (app, 1), (app, 2)])
    );

    assert_has(&client.call("language_servers", json!({})).ok(), ": ready (");
    drop(client);
    stage.assert_no_process_is_left();
}

#[test]
fn python_is_navigated_renamed_and_checked() {
    back_ends(None).into_iter().for_each(|back_end| work_through(&PYTHON, back_end));
}

#[test]
fn typescript_is_navigated_renamed_and_checked() {
    work_through(&TYPESCRIPT, "");
}

#[test]
fn a_librarys_symbol_is_placed_but_never_renamed() {
    let stage =
        Stage::new(&[("a.py", "from json import dumps\ndef show(value):\n    return dumps(value)\n")]);
    let (mut client, before) = (start(&stage, ""), snapshot(&stage.root));
    assert_has(&client.call("find_symbol", json!({"name": "dumps"})).ok(), "defined outside the project");
    assert_eq!(places(&client.call("find_references", json!({"name": "value"})).ok()), ["a.py:2", "a.py:3"]);
    client
        .call("rename_symbol", json!({"name": "dumps", "new_name": "write"}))
        .refused("belongs to a library");
    client.call("rename_symbol", json!({"name": "show", "new_name": "a b"})).refused("not a valid name");
    assert_eq!(snapshot(&stage.root), before);
}
