//! Jobs through the real host: its servers, its gate, its journal and its cache.

use levpro_runtime::{ApprovalReason, CallStatus, Decision, Notice};
use levpro_tests::Reply;
use serde_json::json;

use crate::leading::Scene;
use crate::support::{Stage, notices, read, results};

const PLAN: &str = "firm (text): who sent it\nsum (number): the total";
const BY_FIRM: &str = " any\nAction: sort\nFolder: {firm}\nWhich: all\nfirm (text): who sent it";
const ALL: &str = " no condition\nShow: same";
const BILLS: [(&str, &str); 2] =
    [("Bills/a 1.txt", "Holt asks for 12.50"), ("Bills/b.md", "Vane asks for 7")];

#[test]
fn a_sheet_is_made_of_a_folder_then_the_files_are_sorted_unread_and_that_is_undone() {
    let mut scene = Scene::new(&BILLS);
    let replies = [" any", PLAN, ALL, " Holt", " 12.50", " Vane", " 7"];
    let turn = scene.ask("tabulate|Bills/|all.xlsx", "List the bills in all.xlsx", &replies);
    assert!(turn.reply().contains("Wrote `all.xlsx`.") && notices(&turn).is_empty(), "{turn:#?}");
    let total = scene.ask("calculate", "Total in all.xlsx?", &[r#"SELECT sum("sum") FROM t"#]);
    assert!(total.reply().starts_with("**19.5**"), "{total:#?}");

    let turn = scene.ask("classify", "File the bills by firm", &[BY_FIRM, ALL]);
    assert!(scene.has("Bills/Holt/a 1.txt") && scene.has("Bills/Vane/b.md"), "{turn:#?}");
    assert_eq!(turn.calls().count(), 1);
    scene.ask("", "Undo", &[]);
    assert!(scene.has("Bills/a 1.txt") && !scene.has("Bills/Holt"));
}

#[test]
fn a_corrected_sort_removes_the_folders_that_it_emptied_and_undo_brings_them_back() {
    let mut scene = Scene::new(&BILLS);
    scene.ask("classify", "File the bills by firm", &[BY_FIRM, ALL, " Holt", " Vane"]);
    let by_sum = " any\nAction: sort\nFolder: {sum}\nWhich: all\nsum (number): the total";
    let turn = scene.ask("more|correction", "no, by sum", &[by_sum, ALL, " 12.50", " 7"]);
    assert!(scene.has("Bills/7/b.md") && !scene.has("Bills/Vane"), "{turn:#?}");
    scene.ask("", "Undo", &[]);
    assert!(scene.has("Bills/Vane/b.md") && !scene.has("Bills/7"));
}

#[test]
fn a_sort_is_taken_back_with_its_correction_whatever_the_messages_label() {
    let mut scene = Scene::new(&BILLS);
    scene.ask("classify", "File the bills by firm", &[BY_FIRM, ALL, " Holt", " Vane"]);
    let by_sum = " any\nAction: sort\nFolder: {sum}\nWhich: all\nsum (number): the total";
    scene.ask("more|correction", "no, by sum", &[by_sum, ALL, " 12.50", " 7"]);
    let turn = scene.ask("tidy|undo|everything", "Have them as they were at first", &[]);
    assert!(scene.has("Bills/b.md") && !scene.has("Bills/Vane") && !scene.has("Bills/7"), "{turn:#?}");
}

#[test]
fn a_sort_is_taken_back_whole_after_one_of_its_files_was_put_back() {
    let mut scene = Scene::new(&BILLS);
    scene.ask("classify", "File the bills by firm", &[BY_FIRM, ALL, " Holt", " Vane"]);
    scene.ask("undo|one", "put Vane's back", &[]);
    assert!(scene.has("Bills/b.md") && scene.has("Bills/Holt"));
    let turn = scene.ask("undo|everything", "and the rest as well", &[]);
    assert!(scene.has("Bills/b.md") && !scene.has("Bills/Holt") && !scene.has("Bills/Vane"), "{turn:#?}");
}

#[test]
fn letters_that_a_correction_leaves_out_are_removed_and_undo_brings_them_back() {
    let mut scene = Scene::new(&[("dues.csv", "name\nAda\nBo\n"), ("form.txt", "Dear [name]")]);
    scene.ask("mailing", "form.txt for each in dues.csv", &[ALL, "none"]);
    let turn = scene.ask("more|correction", "only Ada", &[" \"Ada\": keep\nShow: same", "none"]);
    assert!(scene.has("Letters/Ada.txt") && !scene.has("Letters/Bo.txt"), "{turn:#?}");
    scene.ask("", "Undo", &[]);
    assert!(scene.has("Letters/Bo.txt"));
}

#[test]
fn an_earlier_sheet_of_a_folder_does_not_stand_in_for_it() {
    let mut scene = Scene::new(&[BILLS[0], BILLS[1], ("Bills.csv", "firm,sum\nOld,1\n")]);
    let replies = [" any", PLAN, ALL, " Holt", " 12.50", " Vane", " 7"];
    let turn = scene.ask("tabulate|Bills/", "List what is in Bills", &replies);
    assert!(turn.reply().contains("Read 2 of 2"), "{turn:#?}");
}

#[test]
fn the_columns_of_a_table_are_no_second_job() {
    let mut scene = Scene::new(&BILLS);
    let replies = [" any", PLAN, ALL, " Holt", " 12.50", " Vane", " 7"];
    let turn =
        scene.ask("then|tabulate|Bills/", "List the bills. Who it is from, when and how much", &replies);
    assert_eq!(turn.reply().matches("Read 2 of 2").count(), 1, "{turn:#?}");
}

#[test]
fn a_part_that_fails_stops_the_rest_and_the_user_is_told() {
    let mut scene = Scene::new(&BILLS);
    let turn = scene.ask("translate|then", "Translate ghost.docx and then move it to Done", &[]);
    assert!(
        turn.reply().contains("`ghost.docx`") && turn.reply().ends_with("the rest: move it to Done"),
        "{turn:#?}"
    );
    assert_eq!((turn.calls().count(), notices(&turn)), (0, Vec::<Notice>::new()));
}

#[test]
fn many_moves_are_asked_about_once_and_a_refusal_moves_none() {
    let names = Vec::from_iter((0..25).map(|number| format!("Bills/{number}.txt")));
    let mut scene = Scene::new(&Vec::from_iter(names.iter().map(|name| (name.as_str(), "From Holt"))));
    scene.send("classify", "File the bills by firm", &[BY_FIRM, ALL, " Holt"]);
    let request = scene.app.decide(Decision::Denied);
    assert!(matches!(&request.reason, ApprovalReason::ManyFiles(moves) if moves.len() == 25));
    let turn = scene.app.finish();
    assert_eq!(turn.calls().next().unwrap().result.as_ref().unwrap().status, CallStatus::Denied);
    assert!(turn.reply().starts_with("Not done for") && !scene.has("Bills/Holt"), "{turn:#?}");
}

#[test]
fn an_endpoint_starts_a_job_by_a_tool_and_fills_records_whose_values_are_checked() {
    let stage = Stage::new();
    let folder =
        stage.folder("a", &[("Bills/a.txt", "Holt asks for £12.50"), ("Bills/b.txt", "Holt asks for 7")]);
    stage
        .model
        .reply(Reply::call("run_job", json!({ "operation": "extract", "request": "Put Bills in all.csv" })));
    let record = r#"{"firm": "HOLT", "sum": "GBP 12.5"}"#;
    let choose = |answer: &str| json!({ "answer": answer }).to_string();
    for reply in ["any", PLAN, "Rows: no condition\nShow: list", record, record, &choose("all.csv"), "Done."]
    {
        stage.model.reply(Reply::text(reply));
    }
    let (_, turn) = stage.app().ask(Some(&folder), "List my bills");
    assert_eq!(
        read(folder.join("all.csv")),
        "firm,sum,file\nHolt,12.5,Bills/a.txt\nHolt,,Bills/b.txt\n",
        "{turn:#?}"
    );
    assert!(
        matches!(results(&turn)[..], [(CallStatus::Succeeded, report)] if report.contains("Left out the sum of `Bills/b.txt`"))
    );
    let formats = stage
        .model
        .requests()
        .into_iter()
        .map(|request| request["response_format"]["json_schema"]["schema"]["required"].clone());
    assert_eq!(formats.filter(|required| *required == json!(["firm", "sum"])).count(), 2);
}
