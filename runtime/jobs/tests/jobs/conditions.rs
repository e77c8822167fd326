//! Which rows a request means, whatever query the model writes.

use levpro_prompts::lead::Intent::*;

use crate::bills::{ALL, with_sheet};
use crate::desk::{Desk, Scripted};

const SUM: &str = r#"SELECT sum("sum") FROM t"#;
const FIELDS: &str = "firm (text): who\nsum (number): the total amount";
const VALUES: [&str; 6] = [" Holt", " 10", " Vane", " 20", " Holt", " 40"];

fn fuel() -> Desk<Scripted> {
    let files = [
        ("Bills 2031/a.txt", "Bill\nFrom: Holt\nFor: diesel\n13 May 2031, £10"),
        ("Bills 2031/b.txt", "Bill\nFrom: Vane\nFor: diesel\n14 June 2031, £20"),
        ("Bills 2031/c.txt", "Bill\nFrom: Holt\nFor: rope\n15 June 2031, £40"),
    ];
    Desk::new(Scripted::default(), &files)
}

fn with_total() -> Desk<Scripted> {
    let mut desk = fuel();
    desk.ask(
        Calculate,
        "Add up the bills",
        &["Bills 2031/"],
        &[&[" bill", FIELDS][..], &VALUES, &[SUM]].concat(),
    );
    desk
}

#[test]
fn a_month_is_read_and_applied_though_the_model_seeks_it_in_another_column() {
    for (message, meant, total) in [("only June", "only", "**60**"), ("not June", "without", "**10**")] {
        let wrong = format!(r#"{SUM} WHERE "firm" LIKE '2011-06%'"#);
        let replies = ["", &wrong, " 13 May 2031", " 14 June 2031", " 15 June 2031", &wrong];
        let mut desk = with_total();
        let reply = desk.ask(More, message, &["correction", "rows", meant, "asked"], &replies);
        assert!(reply.starts_with(total), "{reply}");
    }
}

#[test]
fn a_bound_is_in_the_last_such_month_that_the_dates_reach() {
    let log = "day,sum\n2030-06-02,1\n2030-11-30,20\n2031-05-13,300\n2031-06-14,4000\n";
    let cases = [
        ("since May", "since", "**4300**"),
        ("after November", "after", "**4300**"),
        ("until November", "until", "**21**"),
        ("before June 2031", "before", "**321**"),
    ];
    for (message, bound, total) in cases {
        let mut desk = Desk::new(Scripted::default(), &[("log.csv", log)]);
        desk.ask(Calculate, "Add up log.csv", &[], &[SUM]);
        let reply = desk.ask(More, message, &["correction", "only", bound], &[SUM]);
        assert!(reply.starts_with(total), "{message}: {reply}");
    }
}

#[test]
fn a_value_picks_its_rows_though_the_model_takes_it_for_a_column_and_lists_other_names() {
    let guess = format!(r#"{SUM} WHERE "firm" IN ('Holt', 'Vane')"#);
    let mut desk = with_total();
    let reply =
        desk.ask(More, "without diesel", &["correction", "column", "without", "asked"], &["", &guess]);
    assert!(reply.starts_with("**40**"), "{reply}");
}

#[test]
fn the_host_narrows_a_query_that_the_model_cannot_write_again() {
    let mut desk = Desk::new(Scripted::default(), &[("log.csv", "day,sum\n2031-05-13,2\n2031-06-14,9\n")]);
    desk.ask(Calculate, "Add up log.csv", &[], &[SUM]);
    let reply = desk.ask(More, "in May", &["correction", "only"], &["SELECT n FROM t"; 2]);
    assert!(reply.starts_with("**2**"), "{reply}");
}

#[test]
fn a_quantity_that_the_model_counts_is_asked_for_again() {
    let mut desk = Desk::new(Scripted::default(), &[("eggs.csv", "who,trays\nAda,4\nBo,5\n")]);
    let replies = ["SELECT count(*) FROM t", r#"SELECT sum("trays") FROM t"#];
    assert!(desk.ask(Calculate, "How many trays, by eggs.csv?", &[], &replies).starts_with("**9**"));
}

#[test]
fn another_order_keeps_every_row_and_makes_no_folders() {
    let mut desk = with_sheet();
    let dearest = r#"SELECT * FROM t ORDER BY "sum" DESC LIMIT 1"#;
    desk.ask(More, "dearest first", &["correction", "order"], &["", dearest]);
    assert_eq!(desk.files["Spring bills.xlsx"].lines().count(), 4, "{}", desk.said);

    let by_sum = " any\nAction: sort\nFolder: {sum}\nWhich: all\nsum (number): the total";
    desk.ask(Classify, "sort by sum", &["next", "order"], &[by_sum, "", ALL]);
    assert!(desk.files.contains_key("Post/a.pdf"), "{}", desk.said);
}

#[test]
fn a_copy_of_some_leaves_them_where_they_are_though_the_model_overlooks_the_condition() {
    let mut desk = fuel();
    let replies = [" bill\nAction: copy\nFolder: Audit\nWhich: all", ALL];
    let reply = desk.ask(Move, "Copy the rope bills to Audit", &["rope", "only"], &replies);
    assert!(reply.starts_with("Copied one file"), "{reply}");
    assert_eq!(desk.files["Bills 2031/Audit/c.txt"], desk.files["Bills 2031/c.txt"]);
}

#[test]
fn some_of_the_bills_come_with_their_total_and_can_each_get_a_letter() {
    let mut desk = with_total();
    let over = r#"SELECT * FROM t WHERE "sum" > 15"#;
    let reply = desk.ask(Extract, "list those over 15", &["next"], &[FIELDS, over]);
    assert!(reply.contains("**60** in all"), "{reply}");
    desk.ask(Mailing, "Write to each of them", &["next"], &["Dear {firm}", "none"]);
    let letters = desk.files.iter().filter(|(path, _)| path.starts_with("Letters/")).map(|(_, text)| text);
    assert_eq!(Vec::from_iter(letters), ["Dear Holt\n", "Dear Vane\n"]);
}

#[test]
fn the_found_half_of_a_match_is_taken_when_it_is_asked_for_though_the_model_writes_the_other() {
    let missing = r#"SELECT "firm" FROM t WHERE "found in bank.csv" = 'no'"#;
    let mut desk = with_sheet();
    let reply = desk.ask(Reconcile, "Which are paid, by bank.csv?", &["next", "found"], &[missing]);
    assert!(reply.starts_with("**Holt Ltd**"), "{reply}");
}

#[test]
fn a_word_of_the_request_that_some_documents_happen_to_have_drops_no_rows() {
    let files = [("Post/a.txt", "Bill\nHolt, 10 incl tax"), ("Post/b.txt", "Bill\nVane, 20")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" bill", FIELDS, " Holt", " 10", " Vane", " 20", ALL];
    let reply = desk.ask(Extract, "List the post, with totals incl tax", &["incl"], &replies);
    assert!(reply.contains("Holt") && reply.contains("Vane"), "{reply}");
}
