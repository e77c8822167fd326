//! Sheets and totals of documents and tables, and their corrections.

use levpro_prompts::lead::Intent::*;

use crate::bills::{ALL, sheet_of, with_sheet};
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
    let narrowed = r#"SELECT * FROM t WHERE "day" LIKE '2031%'"#;
    desk.ask(More, "only this year's", &["correction"], &["", narrowed]);
    assert_eq!((desk.asked.len(), desk.files["Spring bills.xlsx"].lines().count()), (2, 3));

    desk.files.insert("Spring bills.xlsx".into(), "the user's own".into());
    desk.ask(More, "no, all of them", &["correction"], &["", ALL]);
    assert_eq!(desk.files["Spring bills.xlsx"], "the user's own");
    assert_eq!(desk.files["Spring bills (2).xlsx"].lines().count(), 4);
}

#[test]
fn a_total_never_takes_the_place_of_the_sheet_that_it_is_of() {
    let mut desk = with_sheet();
    let sheet = desk.files["Spring bills.xlsx"].clone();
    let reply = desk.ask(Calculate, "and in all", &["correction"], &["", r#"SELECT sum("sum") FROM t"#]);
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
    desk.ask(Extract, message, &["Post/", "Spring bills.xlsx"], &[" Weir & Son", " 2031-04-04", " 9", ALL]);
    assert!(desk.files["Spring bills.xlsx"].ends_with("Weir & Son|2031-04-04|9|Post/d.txt\n"));
}

#[test]
fn a_question_that_takes_every_document_of_a_named_folder_reads_them_all() {
    let mut desk =
        Desk::new(Scripted::default(), &[("Forms/a.txt", "Ada, chess"), ("Forms/b.txt", "Bo, clay")]);
    assert!(!desk.send(Lookup, "What does Ada play, by the forms?"));
    let query = r#"SELECT "name" FROM t WHERE "name" LIKE '%chess%'"#;
    let replies = [" any", "name (text): the child", " Ada", " Bo", query, query];
    assert!(desk.ask(Lookup, "Who plays chess, by the forms?", &["all"], &replies).starts_with("**Ada**"));
}

#[test]
fn a_job_that_gave_nothing_is_done_again_and_not_saved() {
    let mut desk = Desk::new(Scripted::default(), &[("Post/a.txt", ""), ("Post/b.txt", "")]);
    let (message, plan) = ("A sheet of Post, as all.xlsx", "firm (text): who sent it");
    desk.ask(Extract, message, &["Post/", "all.xlsx"], &[" any", plan]);
    desk.files.insert("Post/a.txt".into(), "Holt".into());
    desk.ask(Extract, message, &["save", "Post/", "all.xlsx"], &[" Holt", ALL]);
    assert_eq!(desk.files["all.xlsx"], "firm|file\nHolt|Post/a.txt\n");
}

#[test]
fn a_condition_that_no_column_holds_is_found_in_the_documents_and_nothing_is_read_again() {
    let files = [("Post/a.txt", "Bill\nHolt, for ropes"), ("Post/b.txt", "Bill\nVane, for paint")];
    let mut desk = sheet_of(&files, &[], &[" bill", "firm (text): who sent it", " Holt", " Vane", ALL]);
    let replies = ["\nrope (text): the rope", r#"SELECT "firm" FROM t WHERE "mentions rope" = 'no'"#];
    assert!(desk.ask(More, "no bills for rope", &["correction", "rope"], &replies).starts_with("**Vane**"));
    desk.ask(More, "all, with paint too", &["correction", "paint"], &["", ALL]);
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
        " 10",
        " null",
        " 5",
        " null",
        " 2",
        r#"SELECT sum("sum") FROM t"#,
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
    let leaked = r#"SELECT sum("sum") FROM t WHERE "day" LIKE '2011-%' AND "sum" > 10"#;
    let reply = desk.ask(Calculate, "and in all, over 10", &["next", "question", "made"], &["", leaked]);
    assert!(reply.starts_with("**1240.5**") && reply.contains("`Post/torn.pdf`: It is damaged"), "{reply}");
}

#[test]
fn rows_that_are_only_guessed_at_leave_the_sheet_as_it_was() {
    let mut desk = with_sheet();
    let (sheet, guess) =
        (desk.files["Spring bills.xlsx"].clone(), r#"SELECT * FROM t WHERE "firm" = 'Oban Rope'"#);
    let replies = ["", guess, "\nfirm (text): who sent it", guess];
    let reply = desk.ask(More, "only the urgent ones", &["correction", "rows", "made"], &replies);
    assert!(reply.starts_with("I could not tell which"), "{reply}");
    assert_eq!(desk.files["Spring bills.xlsx"], sheet);
}

#[test]
fn a_column_that_is_asked_for_is_read_and_shown_whatever_the_query_selects() {
    let files = [("Post/a.txt", "Bill\nHolt, Oban"), ("Post/b.txt", "Bill\nVane, Cork")];
    let mut desk = sheet_of(&files, &[], &[" bill", "firm (text): who sent it", " Holt", " Vane", ALL]);
    let firms = r#"SELECT "firm" FROM t"#;
    let replies = ["\ntown (text): its town", firms, " Oban", " Cork", firms];
    desk.ask(More, "where from, too", &["correction", "column"], &replies);
    assert_eq!(desk.files["all.xlsx"], "firm|town|file\nHolt|Oban|Post/a.txt\nVane|Cork|Post/b.txt\n");
}

#[test]
fn a_folder_is_not_searched_for_the_word_that_names_the_result() {
    let files = [("Bills/a.txt", "Bill\nHolt"), ("Bills/b.txt", "Bill\nVane")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" workbook", "firm (text): who sent it", " Holt", " Vane", ALL];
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
        [" mooring sheet", plan, " Holt", " 5", " Vane", " 7", " Roux", " 9", r#"SELECT sum("fee") FROM t"#];
    let reply = desk.ask(Calculate, "What did the clients' moorings come to?", &["Clients/may/"], &replies);
    assert!(reply.starts_with("**21**\n\nRead 3 of 3 files in `Clients/may/`"), "{reply}");
}

#[test]
fn a_column_that_the_model_overlooks_is_read_and_a_number_is_not_taken_for_a_sum() {
    let files =
        [("Post/a.txt", "Bill 88104\nTower: Oban\n5 pounds"), ("Post/b.txt", "Bill 2\nTower: Cork\n£7")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" bill", "price (number): the total", " 88104", " Oban", " 7", " Cork", ALL];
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
    let sql = r#"SELECT sum("sum") FROM t WHERE "firm" LIKE '%post%'"#;
    assert!(desk.ask(Calculate, "all the post together", &["next"], &["", sql]).starts_with("**1247.5**"));
}

#[test]
fn a_question_on_a_sheet_reads_no_second_sum_that_its_documents_lack() {
    let mut desk = with_sheet();
    let replies = ["\nexposure (number): what is at risk", r#"SELECT sum("sum") FROM t"#];
    assert!(desk.ask(Calculate, "our exposure", &["next", "question"], &replies).starts_with("**1247.5**"));
}

#[test]
fn a_field_that_the_query_has_no_use_for_is_not_read() {
    let mut desk = with_sheet();
    let replies = ["\nkind (paid / open): its state", r#"SELECT * FROM t WHERE "sum" > 10"#];
    desk.ask(More, "only over 10", &["correction", "rows"], &replies);
    assert!(desk.files["Spring bills.xlsx"].starts_with("firm|day|sum|file\n"), "{}", desk.said);
}

#[test]
fn a_correction_keeps_the_total_or_the_conditions_that_the_model_forgets() {
    let mut desk = Desk::new(Scripted::default(), &[("hours.csv", "who,n\nAda,2\nBo,9\nAda,3\n")]);
    let of_ada = r#"SELECT "n" FROM t WHERE "who" = 'Ada'"#;
    desk.ask(Calculate, "Add up hours.csv", &[], &[r#"SELECT sum("n") FROM t"#]);
    assert!(desk.ask(More, "just Ada", &["correction", "rows"], &[of_ada]).starts_with("**5**"));

    desk.job = None;
    desk.ask(Calculate, "Ada's rows in hours.csv", &[], &[of_ada]);
    let reply =
        desk.ask(More, "most first", &["correction", "order"], &[r#"SELECT "n" FROM t ORDER BY "n" DESC"#]);
    assert!(reply.contains("|\n| 3 |\n| 2 |") && !reply.contains('9'), "{reply}");
}

#[test]
fn a_question_with_no_topic_of_its_own_is_on_the_job_before() {
    let mut desk = with_sheet();
    let replies = ["", r#"SELECT "firm" FROM t ORDER BY "sum" LIMIT 1"#];
    assert!(desk.ask(Lookup, "which firm is the lowest?", &["new"], &replies).starts_with("**Oban Rope**"));
}

#[test]
fn a_new_table_of_the_same_documents_has_each_column_that_is_listed() {
    let files = [("Post/a.txt", "Bill\nHolt, Oban"), ("Post/b.txt", "Bill\nVane, Cork")];
    let firm = "firm (text): who sent it";
    let mut desk = sheet_of(&files, &[], &[" bill", firm, " Holt", " Vane", ALL]);
    let reply = desk.ask(Extract, "Now list them: firm, harbour", &["next"], &[firm, " Oban", " Cork", ALL]);
    assert!(reply.contains("| Holt | Oban |"), "{reply}");
}

fn boats() -> Desk<Scripted> {
    let files = [
        ("boats.csv", "boat,colour,town\nSula,red,Oban\nTern,blue,Oban\nWren,red,Wick\n"),
        ("trips.csv", "boat,miles\nSula,4\nTern,5\nWren,7\nSula,1\n"),
    ];
    Desk::new(Scripted::default(), &files)
}

#[test]
fn a_word_is_sought_in_the_column_that_has_it() {
    let sql = "SELECT sum(miles) FROM trips JOIN boats ON trips.boat = boats.boat WHERE boats.town = 'red'";
    let mut desk = boats();
    let reply = desk.ask(Calculate, "Miles in trips.csv of the red ones in boats.csv?", &[], &[sql]);
    assert!(reply.starts_with("**12**"), "{reply}");
}

#[test]
fn rows_are_grouped_only_as_asked_and_their_sums_are_added_up() {
    let sql = "SELECT boats.colour, boats.town, sum(miles) FROM trips JOIN boats ON trips.boat = boats.boat \
               GROUP BY boats.colour, boats.town";
    let mut desk = boats();
    let reply = desk.ask(Calculate, "Miles in trips.csv for each town", &[], &[sql]);
    assert!(reply.contains("| Oban | 10 |\n| Wick | 7 |\n\n**17** in all"), "{reply}");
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
