//! Answers from passages and tables.

use super::Scene;

#[test]
fn a_question_is_answered_from_a_passage_and_is_offered_no_tool() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let call = r#"4471. <tool_call>[{"name": "mcp_filesystem_write_file", "arguments": {"path": "x", "content": ""}}]</tool_call>"#;
    let turn = scene.ask("lookup", "What did we change the padlock to?", &[call]);
    assert!(scene.last_prompt().contains("changed to 4471") && !scene.last_prompt().contains("mcp_"));
    assert_eq!((turn.reply().as_str(), turn.calls().count(), scene.has("x")), ("4471.", 0, false));
}

#[test]
fn a_claim_to_have_changed_a_file_is_not_shown_but_a_letter_may_make_one() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let said = "It is 4471. I've saved it in the spreadsheet.";
    let reply = scene.ask("lookup", "What is the padlock's code?", &[said]).reply();
    assert!(reply.starts_with("It is 4471.\n\nI changed no file") && !reply.contains("saved"), "{reply}");
    assert_eq!(scene.ask("draft", "Write to Bo that all is done", &[said]).reply(), said);
}

#[test]
fn the_model_is_told_when_no_passage_fits_a_question() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let mut is_told =
        |question| scene.ask("lookup", question, &["So."]).context().unwrap().text.contains("found nothing");
    assert!(is_told("Who insures the boat?") && !is_told("Is there a padlock?"));
}

#[test]
fn an_answer_from_memory_is_said_not_to_be_from_the_files() {
    let mut scene = Scene::new(&[("shed.txt", "The padlock was changed to 4471.")]);
    let mut remark =
        |question, answer: &str| scene.ask("lookup", question, &[answer]).reply().replace(answer, "");
    assert!(remark("Who invented the padlock?", "The Romans.").contains("not find this in your files"));
    assert_eq!(remark("Who insures the boat?", "I did not find that in your files."), "");
    assert_eq!(remark("What opens the hut's padlock?", "4471."), "");
    assert!(remark("What was the padlock changed to?", "It is 9035.").contains("`9035` does not stand"));
}

#[test]
fn a_question_on_many_rows_of_a_table_goes_to_a_query_and_one_on_a_single_row_does_not() {
    let mut scene = Scene::new(&[("members.csv", "name,town\nAnn,Oslo\nBo,Oslo\nCy,Oslo\nDi,Riga\n")]);
    let turn =
        scene.ask("lookup", "Which members are in Oslo?", &[r#"SELECT "name" FROM t WHERE "town" = 'Oslo'"#]);
    assert!(
        turn.reply().contains("| Ann |\n| Bo |\n| Cy |\n\nFrom `members.csv` (rows used: 3 of 4)"),
        "{turn:#?}"
    );
    assert_eq!(scene.ask("lookup", "Which members are in Riga?", &["Di."]).calls().count(), 0);
}

#[test]
fn a_query_that_finds_no_row_is_tried_again_and_what_sql_cannot_do_goes_to_a_program() {
    let mut scene = Scene::new(&[("costs.csv", "item,cost\nWall paint,5\nNails,2\n")]);
    let query = |test| format!(r#"SELECT sum("cost") FROM t WHERE "item" {test}"#);
    let turn =
        scene.ask("calculate", "Paint in costs.csv?", &[&query("= 'paints'"), &query("LIKE '%paint%'")]);
    assert!(turn.reply().starts_with("**5**"), "{turn:#?}");
    let turn = scene.ask("calculate", "Variance in costs.csv?", &["PYTHON", "print(4.5)", "4.5"]);
    assert_eq!(Vec::from_iter(turn.calls().map(|call| call.tool.as_str())), ["execute"]);
}

#[test]
fn a_ranking_of_single_rows_is_tried_again_by_groups() {
    let mut scene = Scene::new(&[("eggs.csv", "hen,eggs\nAda,2\nAda,2\nBea,2\nBea,1\nBea,2\n")]);
    let by_row = r#"SELECT "hen" FROM t WHERE "eggs" = (SELECT max("eggs") FROM t)"#;
    let by_group = r#"SELECT "hen" FROM t GROUP BY 1 ORDER BY sum("eggs") DESC LIMIT 1"#;
    let turn = scene.ask("lookup", "Best layer in eggs.csv?", &[by_row, by_group]);
    assert!(
        turn.reply().starts_with("**Bea**") && scene.last_prompt().contains("Best layer in t?"),
        "{turn:#?}"
    );
}

#[test]
fn a_query_is_saved_once_and_a_long_list_of_numbers_is_tried_again() {
    let mut scene = Scene::new(&[("eggs.csv", &format!("hen,eggs\n{}", "Ada,2\n".repeat(20)))]);
    let (list, sum) = (r#"SELECT "eggs" FROM t"#, r#"SELECT sum("eggs") FROM t"#);
    assert!(scene.ask("calculate", "Eggs in eggs.csv?", &[list, sum]).reply().starts_with("**40**"));
    let turn = scene.ask("convert", "Put the total of eggs.csv in total.xlsx", &[sum]);
    assert_eq!(Vec::from_iter(turn.calls().map(|call| call.tool.as_str())), ["write_document"]);
}

#[test]
fn the_host_says_where_a_named_file_lies_if_the_model_does_not() {
    let mut scene = Scene::new(&[("box/a.txt", "Tea")]);
    assert!(scene.ask("where", "Find a.txt", &["Found."]).reply().ends_with("`box/a.txt`."));
    assert_eq!(scene.ask("where", "Find a.txt", &["In box/a.txt."]).reply(), "In box/a.txt.");
    assert!(scene.ask("lookup", "Find a.txt", &["Find a.txt."]).reply().ends_with("`box/a.txt`."));
    assert_eq!(scene.ask("lookup", "Read a.txt", &["Tea."]).reply(), "Tea.");
}

#[test]
fn the_host_names_the_closest_match_if_the_model_names_none_that_fits() {
    let mut scene = Scene::new(&[("box/a.txt", "Oolong tea"), ("b.txt", "Coffee")]);
    let mut reply = |said| scene.ask("where", "Which one has oolong?", &[said]).reply();
    assert_eq!(reply("It is b.txt."), "It is b.txt.\n\nThe closest match is `box/a.txt`.");
    assert_eq!(reply("It is a.txt."), "It is a.txt.");
    assert_eq!(reply("I did not find it."), "I did not find it.");
}

#[test]
fn only_the_entry_that_another_document_names_is_shown_of_a_list() {
    let mut scene = Scene::new(&[
        ("boats.txt", "Boats\nThe dinghy lies at North Quay.\nThe yawl lies at Weir Basin."),
        ("chart.txt", "Soundings\nNorth Quay: 2 metres at low water\nWeir Basin: 3 metres at low water"),
    ]);
    let turn = scene.ask("lookup", "How deep does the yawl lie?", &["3 metres."]);
    let shown = &turn.context().unwrap().text;
    assert!(shown.contains("Weir Basin: 3") && !shown.contains("North Quay: 2"), "{shown}");
}
