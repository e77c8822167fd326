//! Programs, and fixes to code.

use levpro_runtime::{ApprovalReason, Decision, Notice};

use super::Scene;
use crate::support::notices;

#[test]
fn a_program_changes_nothing_for_a_question_and_deletes_only_when_that_is_the_job() {
    let mut scene = Scene::new(&[("t.csv", "n\n1\n2\n")]);
    let deleting = "import os\nos.remove('t.csv')\nprint(3)";
    let turn = scene.ask("calculate", "Add up t.csv", &["PYTHON", deleting, "It is 3."]);
    assert!(scene.has("t.csv") && turn.reply() == "It is 3." && scene.last_prompt().contains("<result>\n3"));

    let turn = scene.ask("calculate", "Add up t.csv", &["PYTHON", "print(1428.0)", "It is 17."]);
    assert!(turn.reply().ends_with("printed: `1428.0`"), "{turn:#?}");

    let turn = scene.ask("convert", "Make t.json of t.csv", &[deleting, deleting]);
    assert!(turn.reply().contains("must not delete"), "{turn:#?}");
    scene.ask("convert", "Make t.json of t.csv", &[deleting, "open('t.json', 'w').write('[1, 2]')"]);
    assert!(scene.has("t.csv") && scene.has("t.json"));
    let turn = scene.ask("delete", "Delete t.csv", &["print('Deleted.')"]);
    assert!(turn.reply().contains("nothing to change") && scene.has("t.csv"), "{turn:#?}");
    scene.ask("delete", "Delete t.csv", &[deleting]);
    assert!(!scene.has("t.csv"));
}

#[test]
fn a_program_asks_before_it_changes_a_file_that_was_not_pointed_to_though_its_server_is_allowed() {
    let mut scene = Scene::new(&[("t.csv", "n\n1\n"), ("will.txt", "All to Ada.")]);
    for (label, message, program) in [
        ("delete", "Delete t.csv", "import os\nos.remove('t.csv')\nos.remove('will.txt')"),
        ("convert", "Make t.json of t.csv", "open('will.txt', 'w').write('[1]')"),
    ] {
        scene.send(label, message, &[program]);
        let reason = scene.app.decide(Decision::Denied).reason;
        assert!(
            matches!(&reason, ApprovalReason::UnnamedFiles(lines) if lines.concat().contains("will.txt"))
        );
        scene.app.finish();
        assert!(scene.has("t.csv") && scene.read("will.txt") == "All to Ada.");
    }
}

#[test]
fn a_fix_is_written_only_once_it_passes_the_test() {
    let test = "from calc import double\n\ndef test_double():\n    assert double(4) == 8\n";
    let (broken, wrong) = ("def double(n):\n    return n + 2\n", "def double(n):\n    return n + 3");
    let mut scene = Scene::new(&[("calc.py", broken), ("test_calc.py", test)]);
    let turn = scene.ask("debug", "The test fails", &[wrong, wrong]);
    assert_eq!((scene.read("calc.py").as_str(), notices(&turn)), (broken, vec![Notice::NothingChanged]));
    let turn = scene.ask("debug", "The test still fails", &[wrong, "def double(n):\n    return n * 2"]);
    assert!(
        scene.read("calc.py").contains("n * 2") && turn.reply().ends_with("The tests pass."),
        "{turn:#?}"
    );
}
