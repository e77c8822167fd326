//! Sheets and totals of documents and tables, and their corrections.

use levpro_prompts::lead::Intent::*;

use crate::bills::{sheet_of, with_sheet};
use crate::desk::{Desk, Scripted};

#[test]
fn a_folder_becomes_a_sheet_and_a_file_that_cannot_be_read_is_named() {
    let desk = with_sheet();
    let rows = "firm|day|sum|file\nHolt Ltd|2030-05-03|1200|Post/a.pdf\nHolt Ltd|2031-02-01|40.5|Post/b.pdf\nOban Rope|2031-03-13|7|Post/c.txt\n";
    assert_eq!(desk.files["Spring bills.xlsx"], rows);
    assert!(
        desk.said.contains("Read 3 of 4 files in `Post/`")
            && desk.said.contains("`Post/torn.pdf`: It is damaged."),
        "{}",
        desk.said
    );
    assert_eq!(desk.progress, [(0, 4), (1, 4), (2, 4), (3, 4)]);
}

#[test]
fn a_correction_reads_nothing_again_and_replaces_the_sheet_only_while_it_is_untouched() {
    let mut desk = with_sheet();
    desk.ask(More, "only 2031", &["correction"], &["day in 2031: keep | same"]);
    assert_eq!((desk.asked.len(), desk.files["Spring bills.xlsx"].lines().count()), (1, 3));

    desk.files.insert("Spring bills.xlsx".into(), "the user's own".into());
    desk.ask(More, "no, all of them", &["correction"], &["everything: restore | same"]);
    assert_eq!(desk.files["Spring bills.xlsx"], "the user's own");
    assert_eq!(desk.files["Spring bills (2).xlsx"].lines().count(), 4);
}

#[test]
fn a_total_never_takes_the_place_of_the_sheet_that_it_is_of() {
    let mut desk = with_sheet();
    let sheet = desk.files["Spring bills.xlsx"].clone();
    let reply = desk.ask(Calculate, "and in all", &["correction"], &["no condition | sum of sum"]);
    assert!(reply.starts_with("**1247.5**"), "{reply}");
    assert_eq!(desk.files["Spring bills.xlsx"], sheet);
}

#[test]
fn a_second_run_reads_only_the_new_file() {
    let mut desk = with_sheet();
    desk.job = None;
    desk.files.insert("Post/d.txt".into(), "Bill. Weir & Son, 2031-04-04, 9".into());
    let message = "A sheet of the post, as Spring bills.xlsx";
    desk.files.remove("Spring bills.xlsx");
    desk.ask(Extract, message, &["Post/", "Spring bills.xlsx"], &[" Weir & Son", " 2031-04-04", " 9"]);
    assert!(desk.files["Spring bills.xlsx"].ends_with("Weir & Son|2031-04-04|9|Post/d.txt\n"));
}

#[test]
fn a_question_that_takes_every_document_of_a_named_folder_reads_them_all() {
    let mut desk =
        Desk::new(Scripted::default(), &[("Forms/a.txt", "Ada, chess"), ("Forms/b.txt", "Bo, clay")]);
    assert!(!desk.send(Lookup, "What does Ada play, by the forms?"));
    let replies = [" any", "name (text): the child", r#""chess": keep | list"#, " Ada", " Bo"];
    let reply = desk.ask(Lookup, "Who plays chess, by the forms?", &["all", "chess"], &replies);
    assert!(reply.starts_with("- name: Ada;"), "{reply}");
}

#[test]
fn a_job_that_gave_nothing_is_done_again_and_not_saved() {
    let mut desk = Desk::new(Scripted::default(), &[("Post/a.txt", ""), ("Post/b.txt", "")]);
    let (message, plan) = ("A sheet of Post, as all.xlsx", "firm (text): who sent it");
    desk.ask(Extract, message, &["Post/", "all.xlsx"], &[" any", plan]);
    desk.files.insert("Post/a.txt".into(), "Holt".into());
    desk.ask(Extract, message, &["save", "Post/", "all.xlsx"], &[" Holt"]);
    assert_eq!(desk.files["all.xlsx"], "firm|file\nHolt|Post/a.txt\n");
}

#[test]
fn a_condition_that_no_column_holds_is_found_in_the_documents_and_nothing_is_read_again() {
    let files = [("Post/a.txt", "Bill\nHolt, for ropes"), ("Post/b.txt", "Bill\nVane, for paint")];
    let mut desk = sheet_of(&files, &[], &[" bill", "firm (text): who sent it", " Holt", " Vane"]);
    let reply = desk.ask(More, "no bills for rope", &["correction", "rope"], &[r#""rope": remove | same"#]);
    assert!(reply.starts_with("- firm: Vane;"), "{reply}");
    desk.ask(More, "with rope after all", &["correction", "rope"], &[r#""rope": restore | same"#]);
    assert_eq!(desk.files["all.xlsx"].lines().count(), 3);
    assert!(!desk.said.contains("mentions"), "{}", desk.said);
}

#[test]
fn two_currencies_are_not_added() {
    let mut desk = Desk::new(
        Scripted::default(),
        &[("Fares/a.txt", "Fare €10"), ("Fares/b.txt", "Fare $5"), ("Fares/c.txt", "Fare 2 EUR")],
    );
    let replies = [
        " any",
        "sum (number): the fare",
        "from (text): who",
        " null",
        "no condition | sum of sum",
        " 10",
        " null",
        " 5",
        " null",
        " 2",
    ];
    let reply = desk.ask(Calculate, "Add up the fares", &["Fares/"], &replies);
    assert!(reply.contains("| 12 | EUR |\n| 5 | USD |"), "{reply}");
}

#[test]
fn a_question_takes_in_the_tables_that_hold_its_other_words_and_the_one_between() {
    let files = [
        ("authors.csv", "id,name\n1,Ada\n2,Bo\n"),
        ("wrote.csv", "author_id,book_id\n1,1\n1,2\n2,2\n"),
        ("books.csv", "id,pages\n1,10\n2,5\n"),
        ("plants.csv", "id,kind\n1,Fern\n"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let sql = "SELECT sum(pages) FROM authors JOIN wrote ON author_id = authors.id JOIN books ON book_id = books.id WHERE name = 'Ada'";
    assert!(desk.ask(Calculate, "How many pages has Ada in authors.csv?", &[], &[sql]).starts_with("**15**"));
    assert!(
        desk.asked[0].contains("wrote.book_id = books.id") && !desk.asked[0].contains("plants"),
        "{:?}",
        desk.asked
    );
}

#[test]
fn a_condition_that_nobody_asked_for_is_taken_out() {
    let mut desk = with_sheet();
    let leaked = "day in 2011: keep; sum over 10: keep | sum of sum";
    let reply = desk.ask(Calculate, "and in all, over 10", &["next"], &[leaked]);
    assert!(reply.starts_with("**1240.5**") && reply.contains("`Post/torn.pdf`: It is damaged"), "{reply}");
}

#[test]
fn rows_that_are_only_guessed_at_leave_the_sheet_as_it_was() {
    let mut desk = with_sheet();
    let sheet = desk.files["Spring bills.xlsx"].clone();
    let cases = [
        ("sum over 100: keep | same", "I could not tell which"),
        (r#""urgent": keep | same"#, r#"None of them has "urgent""#),
    ];
    for (guess, told) in cases {
        let reply = desk.ask(More, "only the urgent ones", &["correction"], &[guess]);
        assert!(reply.starts_with(told), "{reply}");
        assert_eq!(desk.files["Spring bills.xlsx"], sheet);
    }
}

#[test]
fn a_column_that_is_asked_for_is_read_and_shown_though_another_was_taken_out() {
    let files = [("Post/a.txt", "Bill\nHolt, Oban"), ("Post/b.txt", "Bill\nVane, Cork")];
    let mut desk = sheet_of(&files, &[], &[" bill", "firm (text): who sent it", " Holt", " Vane"]);
    desk.ask(More, "never mind the firms", &["correction"], &["no condition | remove column firm"]);
    let replies = ["no condition | add a column", "\ntown (text): its town", " Oban", " Cork"];
    desk.ask(More, "where from, too", &["correction"], &replies);
    assert_eq!(desk.files["all.xlsx"], "file|town\nPost/a.txt|Oban\nPost/b.txt|Cork\n");
}

#[test]
fn a_folder_is_not_searched_for_the_word_that_names_the_result() {
    let files = [("Bills/a.txt", "Bill\nHolt"), ("Bills/b.txt", "Bill\nVane")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" workbook", "firm (text): who sent it", " Holt", " Vane"];
    let reply = desk.ask(Extract, "A workbook of the bills", &["No", "B"], &replies);
    assert!(reply.contains("Read 2 of 2"), "{reply}");
}

#[test]
fn groups_without_a_sum_are_asked_for_again() {
    let mut desk = Desk::new(Scripted::default(), &[("hours.csv", "who,n\nAda,2\nAda,3\n")]);
    let replies = [r#"SELECT "who", "n" FROM t GROUP BY 1"#, r#"SELECT "who", sum("n") FROM t GROUP BY 1"#];
    assert!(desk.ask(Calculate, "hours.csv for each person", &[], &replies).contains("| Ada | 5 |"));
}

#[test]
fn forms_are_found_by_their_heading_and_a_namesake_elsewhere_is_none_of_them() {
    let files = [
        ("Clients/may/a.txt", "Mooring sheet\nHolt, £5"),
        ("Clients/may/b.txt", "Mooring record\nVane, £7"),
        ("Clients/may/c.txt", "Berth 4\nRoux, £9"),
        ("Clients/care sheet.txt", "Care sheet\nWash the deck. It costs £3"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let plan = "firm (text): who\nfee (number): the fee";
    let replies =
        [" mooring sheet", plan, "no condition | sum of fee", " Holt", " 5", " Vane", " 7", " Roux", " 9"];
    let reply = desk.ask(Calculate, "What did the clients' moorings come to?", &["Clients/may/"], &replies);
    assert!(reply.starts_with("**21**\n\nRead 3 of 3 files in `Clients/may/`"), "{reply}");
}

#[test]
fn a_column_that_the_model_overlooks_is_read_and_a_number_is_not_taken_for_a_sum() {
    let files =
        [("Post/a.txt", "Bill 88104\nTower: Oban\n5 pounds"), ("Post/b.txt", "Bill 2\nTower: Cork\n£7")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" bill", "price (number): the total", " 88104", " Oban", " 7", " Cork"];
    let reply = desk.ask(Extract, "List the post, with tower and price", &["B"], &replies);
    assert!(reply.contains("| 5 | Oban |"), "{reply}");
}

#[test]
fn a_part_of_a_value_finds_its_rows_and_another_format_is_of_the_result() {
    let mut desk = Desk::new(Scripted::default(), &[("feeds.csv", "kind,grams\nBarn owl,2\nHawk,3\n")]);
    let sql = r#"SELECT * FROM t WHERE "kind" = 'owl'"#;
    assert!(desk.ask(Calculate, "The owl in feeds.csv", &[], &[sql]).contains("| Barn owl | 2 |"));
    desk.ask(Convert, "he needs excel", &["next", "spreadsheet"], &[]);
    assert!(desk.files.contains_key("feeds.xlsx"), "{}", desk.said);
}

#[test]
fn the_name_of_the_folder_is_no_condition() {
    let mut desk = with_sheet();
    let view = r#""post": keep | sum of sum"#;
    assert!(desk.ask(Calculate, "all the post together", &["next"], &[view]).starts_with("**1247.5**"));
}

#[test]
fn a_figure_that_has_not_been_read_is_read_unless_it_is_a_known_one_by_another_name() {
    let mut desk = with_sheet();
    let reply =
        desk.ask(Calculate, "our exposure", &["next"], &["no condition | sum of exposure", " the total"]);
    assert!(reply.starts_with("**1247.5**"), "{reply}");
    let replies = ["no condition | sum of tax", " the tax", " null", " 40.50", " null", " null", " null"];
    assert!(desk.ask(Calculate, "and the tax?", &["next"], &replies).starts_with("**40.5**"));
}

#[test]
fn a_correction_keeps_the_total_or_the_conditions_that_it_does_not_speak_of() {
    let mut desk = Desk::new(Scripted::default(), &[("hours.csv", "who,n\nAda,2\nBo,9\nAda,3\n")]);
    desk.ask(Calculate, "Add up hours.csv", &[], &[r#"SELECT sum("n" * 2) FROM t"#]);
    assert!(desk.ask(More, "just Ada", &["correction"], &[r#""Ada": keep | list"#]).starts_with("**10**"));

    desk.job = None;
    desk.ask(Calculate, "Ada's rows in hours.csv", &[], &[r#"SELECT "n" FROM t WHERE "who" = 'Ada'"#]);
    let reply = desk.ask(More, "most first", &["correction"], &["no condition | sort by n descending"]);
    assert!(reply.contains("|\n| 3 |\n| 2 |") && !reply.contains('9'), "{reply}");
}

#[test]
fn a_question_with_no_topic_of_its_own_is_on_the_job_before() {
    let mut desk = with_sheet();
    let reply =
        desk.ask(Lookup, "which firm is the lowest?", &["new"], &["no condition | row with lowest sum"]);
    assert!(reply.starts_with("- firm: Oban Rope;"), "{reply}");
}

#[test]
fn a_new_table_of_the_same_documents_has_each_column_that_is_listed() {
    let files = [("Post/a.txt", "Bill\nHolt, Oban"), ("Post/b.txt", "Bill\nVane, Cork")];
    let firm = "firm (text): who sent it";
    let mut desk = sheet_of(&files, &[], &[" bill", firm, " Holt", " Vane"]);
    let reply = desk.ask(Extract, "Now list them: firm, harbour", &["next"], &[firm, " Oban", " Cork"]);
    assert!(reply.contains("| Holt | Oban |"), "{reply}");
}

#[test]
fn two_price_lists_are_compared_where_a_match_would_lose_a_changed_item() {
    let files = [
        ("prices May.csv", "item,price\nrope,4\ntar,5\n"),
        ("prices June.csv", "item,price\nrope,6\ntar,5\n"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let reply = desk.ask(Reconcile, "Check prices May.csv against prices June.csv", &["prices May.csv"], &[]);
    assert!(reply.starts_with("- Changed") && reply.contains("rope"), "{reply}");
}

#[test]
fn no_sheet_is_made_of_a_table_that_only_has_a_word_of_the_missing_documents() {
    let mut desk =
        Desk::new(Scripted::default(), &[("waste.csv", "day,sheets spoilt\n2031-05-13,2\n2031-05-14,3\n")]);
    desk.matches = vec![("waste.csv".into(), 0.6)];
    let preferred = ["waste.csv", "spreadsheet"];
    let files = [("Post/a.txt", "3 May 2031"), ("Post/b.txt", "4 May 2031"), ("Post/c.txt", "5 May 2031")];
    desk.files.extend(files.map(|(path, text)| (path.to_owned(), text.to_owned())));
    let reply = desk.ask(Extract, "Put the route sheets in a workbook", &preferred, &["SELECT * FROM t"]);
    assert!(reply.starts_with("I found no such documents"), "{reply}");
}

#[test]
fn a_sheet_is_not_saved_twice_for_a_message_that_only_sounds_like_saving() {
    let mut desk = with_sheet();
    desk.ask(Create, "keep it to Oban", &["save"], &[r#""Oban": keep | same"#]);
    assert!(!desk.said.contains("Post.xlsx") && desk.said.contains("rows used: 1 of 3"), "{}", desk.said);
}
