//! Which rows a request means, and what it leaves as it was.

use levpro_prompts::lead::Intent::*;

use crate::bills::with_sheet;
use crate::desk::{Desk, Scripted};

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
    let replies = [&[" bill", FIELDS, "all | sum of sum"][..], &VALUES].concat();
    desk.ask(Calculate, "Add up the bills", &["Bills 2031/"], &replies);
    desk
}

/// Each view is its own message, which so has its words and figures.
fn total_after(views: &[&str]) -> String {
    let log = "day,who,sum\n2030-06-02,Ada,1\n2030-11-30,Bo,20\n2031-05-13,O'Neil,300\n2031-06-14,Ada,4000\n";
    let mut desk = Desk::new(Scripted::default(), &[("log.csv", log)]);
    desk.ask(Calculate, "Add up log.csv", &[], &[r#"SELECT sum("sum") FROM t"#]);
    for view in views {
        desk.ask(More, view, &["correction"], &[&format!("{view} | same")]);
    }
    desk.said.lines().next().unwrap().replace('*', "")
}

#[test]
fn a_month_has_the_dates_read() {
    for (effect, total) in [("only", "**60**"), ("without", "**10**")] {
        let view = format!("{effect} date in June 2011 | same");
        let replies = [&view, " 13 May 2031", " 14 June 2031", " 15 June 2031"];
        let mut desk = with_total();
        let reply = desk.ask(More, &format!("{effect} June"), &["correction"], &replies);
        assert!(reply.starts_with(total), "{reply}");
    }
}

#[test]
fn a_month_with_no_year_is_in_any_year_and_as_a_bound_in_the_last_that_the_dates_reach() {
    let cases = [
        ("in June", "4001"),
        ("since May", "4300"),
        ("since 14 May", "4000"),
        ("after November", "4300"),
        ("until November", "21"),
        ("before June 2031", "321"),
        ("between November and May", "320"),
        ("between June and November 2030", "21"),
    ];
    for (period, total) in cases {
        assert_eq!(total_after(&[&format!("only day {period}")]), total, "{period}");
    }
}

#[test]
fn a_condition_narrows_those_before_it_unless_it_contradicts_or_widens_one() {
    let cases: [(&[&str], &str); 9] = [
        (&["only day in 2031", "only day in June"], "4000"),
        (&["only day in 2031", "only day in 2030"], "21"),
        (&["only sum over 100", "only sum over 10"], "4320"),
        (&["only sum over 10", "without sum over 1000"], "320"),
        (&[r#"only "Ada""#, r#"only "O'Neil""#], "300"),
        (&[r#"only "Bo""#, "only day in 2031"], "No row matches."),
        (&[r#"only "Ada""#, r#"restore "Bo""#], "4021"),
        (&[r#"without "Ada""#, "only day in 2030", r#"restore "Ada""#], "21"),
        (&[r#"without "Ada" or "Bo""#, "restore everything"], "4321"),
    ];
    for (views, total) in cases {
        assert_eq!(total_after(views), total, "{views:?}");
    }
}

#[test]
fn a_value_that_no_column_holds_picks_its_rows() {
    let mut desk = with_total();
    let reply = desk.ask(More, "without diesel", &["correction"], &[r#"without "diesel" | same"#]);
    assert!(reply.starts_with("**40**"), "{reply}");
}

#[test]
fn a_row_with_no_value_is_not_the_lowest_and_a_total_of_the_top_rows_is_of_those() {
    let mut desk = Desk::new(Scripted::default(), &[("log.csv", "who,n\nAda,\nBo,9\nCy,2\nDi,5\n")]);
    desk.ask(Calculate, "Show log.csv", &[], &["SELECT * FROM t"]);
    let reply = desk.ask(More, "the 2 lowest", &["correction"], &["all | 2 rows with lowest n"]);
    assert!(reply.contains("|\n| Cy | 2 |\n| Di | 5 |\n\n"), "{reply}");
    assert!(desk.ask(Calculate, "together?", &["next"], &["all | sum of n"]).starts_with("**7**"));
}

#[test]
fn a_date_that_could_be_either_is_read_like_its_neighbours_in_one_currency_or_else_is_named() {
    let files = [
        ("Post/a.txt", "Holt, 05/06/2031, £1"),
        ("Post/b.txt", "Vane, 23/06/2031, £2"),
        ("Post/c.txt", "Weir, 06/07/2031, $4"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let plan = "firm (text): who\nday (date): when";
    let values = [" Holt", " 05/06/2031", " Vane", " 23/06/2031", " Weir", " 06/07/2031"];
    let replies = [&[" any", plan, "only day in June | list"][..], &values].concat();
    let reply = desk.ask(Extract, "List the post of June, with its day", &[], &replies);
    assert!(reply.contains("| Holt | 2031-06-05 |") && !reply.contains("| Weir"), "{reply}");
    assert!(reply.contains("could not place them: `06/07/2031`"), "{reply}");
}

#[test]
fn a_quantity_that_the_model_counts_is_asked_for_again() {
    let mut desk = Desk::new(Scripted::default(), &[("eggs.csv", "who,trays\nAda,4\nBo,5\n")]);
    let replies = ["SELECT count(*) FROM t", r#"SELECT sum("trays") FROM t"#];
    assert!(desk.ask(Calculate, "How many trays, by eggs.csv?", &[], &replies).starts_with("**9**"));
}

#[test]
fn a_copy_of_some_leaves_them_where_they_are_though_the_pattern_overlooks_the_condition() {
    let mut desk = fuel();
    let replies = [" bill\nAction: copy\nFolder: Audit\nWhich: all", r#"only "rope" | move the files"#];
    let reply = desk.ask(Move, "Copy the rope bills to Audit", &[], &replies);
    assert!(reply.starts_with("Copied one file"), "{reply}");
    assert_eq!(desk.files["Bills 2031/Audit/c.txt"], desk.files["Bills 2031/c.txt"]);
}

#[test]
fn some_of_the_bills_come_with_their_total_and_can_each_get_a_letter() {
    let mut desk = with_total();
    let reply = desk.ask(Extract, "list those over 15", &["next"], &["only sum over 15 | list", FIELDS]);
    assert!(reply.contains("**60** in all"), "{reply}");
    desk.ask(Mailing, "Write to each of them", &["next"], &["Dear {firm}", "none"]);
    let letters = desk.files.iter().filter(|(path, _)| path.starts_with("Letters/")).map(|(_, text)| text);
    assert_eq!(Vec::from_iter(letters), ["Dear Holt\n", "Dear Vane\n"]);
}

#[test]
fn the_found_half_of_a_match_is_taken_when_it_is_asked_for() {
    let mut desk = with_sheet();
    let reply = desk.ask(Reconcile, "Which are paid, by bank.csv?", &["next"], &["only paid | list"]);
    assert!(reply.starts_with("- firm: Holt Ltd; day: 2031-02-01"), "{reply}");
}

#[test]
fn a_word_of_the_request_that_some_documents_happen_to_have_drops_no_rows() {
    let files = [("Post/a.txt", "Bill\nHolt, 10 incl tax"), ("Post/b.txt", "Bill\nVane, 20")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" bill", FIELDS, r#"only "incl" | list"#, " Holt", " 10", " Vane", " 20"];
    let reply = desk.ask(Extract, "List the post, with totals incl tax", &[], &replies);
    assert!(reply.contains("Holt") && reply.contains("Vane"), "{reply}");
}
