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
    let replies = [&[" bill", FIELDS, "no condition | sum of sum"][..], &VALUES].concat();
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
    for (effect, total) in [("keep", "**60**"), ("remove", "**10**")] {
        let view = format!("date in June 2011: {effect} | same");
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
        assert_eq!(total_after(&[&format!("day {period}: keep")]), total, "{period}");
    }
}

#[test]
fn a_condition_narrows_those_before_it_unless_it_contradicts_or_widens_one() {
    let cases: [(&[&str], &str); 11] = [
        (&[r#""Ada": keep"#, r#""Ada" or "Bo": remove"#], "20"),
        (&["day in May: keep; day in November: keep"], "320"),
        (&["day in 2031: keep", "day in June: keep"], "4000"),
        (&["day in 2031: keep", "day in 2030: keep"], "21"),
        (&["sum over 100: keep", "sum over 10: keep"], "4320"),
        (&["sum over 10: keep", "sum over 1000: remove"], "320"),
        (&[r#""Ada": keep"#, r#""O'Neil": keep"#], "300"),
        (&[r#""Bo": keep"#, "day in 2031: keep"], "No row matches."),
        (&[r#""Ada": keep"#, r#""Bo": restore"#], "4021"),
        (&[r#""Ada": remove"#, "day in 2030: keep", r#""Ada": restore"#], "21"),
        (&[r#""Ada" or "Bo": remove"#, "everything: restore"], "4321"),
    ];
    for (views, total) in cases {
        assert_eq!(total_after(views), total, "{views:?}");
    }
}

#[test]
fn a_value_that_no_column_holds_picks_its_rows() {
    let mut desk = with_total();
    let reply = desk.ask(More, "without diesel", &["correction"], &[r#""diesel": remove | same"#]);
    assert!(reply.starts_with("**40**"), "{reply}");
}

#[test]
fn a_row_with_no_value_is_not_the_lowest_and_a_total_of_the_top_rows_is_of_those() {
    let mut desk = Desk::new(Scripted::default(), &[("log.csv", "who,n\nAda,\nBo,9\nCy,2\nDi,5\n")]);
    desk.ask(Calculate, "Show log.csv", &[], &["SELECT * FROM t"]);
    let reply = desk.ask(More, "the 2 lowest", &["correction"], &["no condition | 2 rows with lowest n"]);
    assert!(reply.contains("|\n| Cy | 2 |\n| Di | 5 |\n\n"), "{reply}");
    assert!(desk.ask(Calculate, "together?", &["next"], &["no condition | sum of n"]).starts_with("**7**"));
}

#[test]
fn a_date_that_could_be_either_is_read_like_its_neighbours_in_one_currency_or_else_is_named() {
    let files = [
        ("Post/a.txt", "Holt, 06/05/2031, $1"),
        ("Post/b.txt", "Vane, 06/23/2031, $2"),
        ("Post/c.txt", "Weir, 06/07/2031, £4"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let plan = "firm (text): who\nday (date): when";
    let values = [" Holt", " 06/05/2031", " Vane", " 06/23/2031", " Weir", " 06/07/2031"];
    let replies = [&[" any", plan, "day in June: keep | list"][..], &values].concat();
    let reply = desk.ask(Extract, "List the post of June, with its day", &[], &replies);
    assert!(reply.contains("| Holt | 2031-06-05 |") && !reply.contains("| Weir"), "{reply}");
    assert!(reply.contains("06/07/2031 was read as 2031-07-06"), "{reply}");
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
    let replies = [" bill\nAction: copy\nFolder: Audit\nWhich: all", r#""rope": keep | move the files"#];
    let reply = desk.ask(Move, "Copy the rope bills to Audit", &[], &replies);
    assert!(reply.starts_with("Copied one file"), "{reply}");
    assert_eq!(desk.files["Bills 2031/Audit/c.txt"], desk.files["Bills 2031/c.txt"]);
}

#[test]
fn some_of_the_bills_come_with_their_total_and_can_each_get_a_letter() {
    let mut desk = with_total();
    let reply = desk.ask(Extract, "list those over 15", &["next"], &["sum over 15: keep | list", FIELDS]);
    assert!(reply.contains("**60** in all"), "{reply}");
    desk.ask(Mailing, "Write to each of them", &["next"], &["Dear {firm}", "none"]);
    let letters = desk.files.iter().filter(|(path, _)| path.starts_with("Letters/")).map(|(_, text)| text);
    assert_eq!(Vec::from_iter(letters), ["Dear Holt\n", "Dear Vane\n"]);
}

#[test]
fn the_found_half_of_a_match_is_taken_when_it_is_asked_for() {
    let mut desk = with_sheet();
    let reply = desk.ask(Reconcile, "Which are paid, by bank.csv?", &["next"], &["paid: keep | list"]);
    assert!(reply.starts_with("- firm: Holt Ltd; day: 2031-02-01"), "{reply}");
}

#[test]
fn a_word_of_the_request_that_some_documents_happen_to_have_drops_no_rows() {
    let files = [("Post/a.txt", "Bill\nHolt, 10 incl tax"), ("Post/b.txt", "Bill\nVane, 20")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" bill", FIELDS, r#""incl": keep | list"#, " Holt", " 10", " Vane", " 20"];
    let reply = desk.ask(Extract, "List the post, with totals incl tax", &[], &replies);
    assert!(reply.contains("Holt") && reply.contains("Vane"), "{reply}");
}

#[test]
fn a_figure_is_in_the_unit_that_the_message_gives_it_and_a_year_that_it_never_points_to_is_no_condition() {
    let cases = [
        ("under 1k", "sum under 1: keep", "**47.5**"),
        ("per year", "day in last year: keep", "I could not"),
    ];
    for (message, rows, told) in cases {
        let mut desk = with_sheet();
        let reply = desk.ask(Calculate, message, &["next"], &[&format!("{rows} | sum of sum")]);
        assert!(reply.starts_with(told), "{reply}");
    }
}

#[test]
fn a_value_that_the_view_overlooks_is_asked_about_again() {
    let mut desk = with_total();
    let reply =
        desk.ask(More, "and Vane?", &["correction"], &["no condition | same", r#""Vane": keep | same"#]);
    assert!(reply.starts_with("**20**"), "{reply}");
}

#[test]
fn the_largest_row_comes_with_whoever_has_most_in_all_if_that_is_another() {
    let files = [("Post/a.txt", "Holt, £30"), ("Post/b.txt", "Vane, £40"), ("Post/c.txt", "Holt, £25")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [
        " any",
        FIELDS,
        "no condition | row with highest sum",
        " Holt",
        " 30",
        " Vane",
        " 40",
        " Holt",
        " 25",
    ];
    let reply = desk.ask(Calculate, "Who charged most, by the post?", &["Post/"], &replies);
    assert!(reply.starts_with("- firm: Vane;") && reply.contains("Holt has the most: 55"), "{reply}");
}

#[test]
fn the_statement_is_found_by_the_names_on_the_bills() {
    let mut desk = with_sheet();
    desk.files
        .insert("bank.csv".into(), "day,text,out\n2031-02-09,HOLT,-40.50\n2031-03-20,OBAN ROPE,-7\n".into());
    let reply = desk.ask(Reconcile, "Which are unpaid?", &["next", "bank.csv"], &[]);
    assert!(reply.starts_with("- firm: Holt Ltd; day: 2030-05-03"), "{reply}");
}

#[test]
fn a_month_that_the_view_overlooks_is_asked_about_again_and_a_day_may_stand_in_quotes() {
    let mut desk = with_total();
    desk.files.insert("Bills 2031/a.txt".into(), "Bill\nFrom: Holt\n«13» мая 2031 г., £10".into());
    let views = ["no condition | same", "date in May: keep | same"];
    let replies =
        [&views[..], &[" Holt", " 10", " «13» мая 2031 г.", " 14 June 2031", " 15 June 2031"]].concat();
    let reply = desk.ask(More, "those dated May", &["correction"], &replies);
    assert!(reply.starts_with("**10**"), "{reply}");
}

#[test]
fn beside_a_name_a_word_of_the_reason_removes_no_rows() {
    let mut desk = with_total();
    desk.files.insert("Bills 2031/a.txt".into(), "Bill\nFrom: Holt\nWe take no cash. £10".into());
    let replies = [r#""Vane" or "cash": remove | same"#, " Holt", " 10"];
    let reply = desk.ask(More, "strike Vane, they had cash", &["correction", "cash"], &replies);
    assert!(reply.starts_with("**50**"), "{reply}");
}

#[test]
fn a_name_picks_its_bills_though_the_model_takes_it_for_their_kind() {
    let mut desk = fuel();
    let replies = [&[" Holt, bill", FIELDS, r#""Holt": keep | sum of sum"#][..], &VALUES].concat();
    let reply = desk.ask(Calculate, "Add up the Holt bills", &["Bills 2031/"], &replies);
    assert!(reply.starts_with("**50**"), "{reply}");
}

#[test]
fn a_month_beside_the_documents_name_is_not_overlooked() {
    let mut desk = fuel();
    let values =
        [" Holt", " 10", " 13 May 2031", " Vane", " 20", " 14 June 2031", " Holt", " 40", " 15 June 2031"];
    let views = ["no condition | sum of sum", "date in June: keep | sum of sum"];
    let replies = [&[" bill", FIELDS][..], &views, &values].concat();
    let reply = desk.ask(Calculate, "Add up the June bills", &["Bills 2031/"], &replies);
    assert!(reply.starts_with("**60**"), "{reply}");
}

#[test]
fn how_many_of_a_thing_that_the_documents_count_is_their_sum() {
    let files = [("Orders/a.txt", "Order from Holt for 3 trays"), ("Orders/b.txt", "Order from Vane, qty 4")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let plan = "firm (text): who\nqty (number): the number of trays";
    let replies = [" order", plan, r#""trays": keep | count"#, " Holt", " 3", " Vane", " 4"];
    let reply = desk.ask(Calculate, "How many trays are in the orders?", &["Orders/"], &replies);
    assert!(reply.starts_with("**7**"), "{reply}");
}

#[test]
fn a_column_is_read_in_place_of_another() {
    let mut desk = with_sheet();
    let replies = ["no condition | replace column day", "\nyear (text): the year", " 2030", " 2031", " 2031"];
    desk.ask(More, "the year instead of the day", &["correction"], &replies);
    assert!(
        desk.files["Spring bills.xlsx"].starts_with("firm|sum|year|file\nHolt Ltd|1200|2030|"),
        "{}",
        desk.said
    );
}

#[test]
fn a_column_of_yes_and_no_picks_rows_in_its_own_language() {
    let mut desk =
        Desk::new(Scripted::default(), &[("log.csv", "who,renewed,sum\nAda,Да,1\nBo,нет,20\nCy,,300\n")]);
    desk.ask(Calculate, "Add up log.csv", &[], &[r#"SELECT sum("sum") FROM t"#]);
    let reply = desk.ask(More, "those not renewed", &["correction"], &[r#""renewed": remove | same"#]);
    assert!(reply.starts_with("**320**"), "{reply}");
}

#[test]
fn the_statement_is_the_table_that_has_the_bills_whichever_the_model_would_pick() {
    let mut desk = with_sheet();
    desk.files
        .insert("bank.csv".into(), "day,text,out\n2031-02-09,DD HOLT,-40.50\n2031-04-02,OBAN,-7.00\n".into());
    desk.files.insert("unpaid leave.csv".into(), "who,days\nAda,3\n".into());
    let reply = desk.ask(Reconcile, "which are open?", &["next", "bank.csv"], &[]);
    assert!(reply.contains("rows of `bank.csv`") && reply.contains("1200"), "{reply}");
}

#[test]
fn all_the_bills_are_all_of_them_again_and_all_those_are_not() {
    for (message, total) in [("add up all my bills", "**70**"), ("add up all those bills", "**50**")] {
        let mut desk = with_total();
        desk.ask(More, "only Holt", &["correction"], &[r#""Holt": keep | same"#]);
        let reply = desk.ask(Calculate, message, &["next"], &["no condition | sum of sum"]);
        assert!(reply.starts_with(total), "{reply}");
    }
}

#[test]
fn whoever_wants_the_result_does_not_pick_the_documents_that_mention_them() {
    let mut desk = with_total();
    desk.files
        .get_mut("Bills 2031/c.txt")
        .unwrap()
        .push_str("\nIt was left at the gate, as we agreed with Noreen");
    let view = r#""Noreen" or "diesel": keep | same"#;
    let reply = desk.ask(More, "just diesel, for Noreen", &["correction", "remark"], &[view, " Holt", " 40"]);
    assert!(reply.starts_with("**30**"), "{reply}");
}

#[test]
fn a_question_on_a_match_is_asked_again_for_its_side() {
    let mut desk = with_sheet();
    let views = ["no condition | list", "paid: keep | list"];
    let reply = desk.ask(Reconcile, "Which has bank.csv got?", &["next"], &views);
    assert!(reply.contains("Post/b.pdf") && !reply.contains("Post/a.pdf"), "{reply}");
}

#[test]
fn a_word_that_only_some_documents_call_themselves_by_does_not_pick_them() {
    let mut desk = with_total();
    desk.files.insert("Bills 2031/c.txt".into(), "Invoice\nFrom: Holt\nFor: rope\n15 June 2031, £40".into());
    let replies = [r#""invoice": keep | row with lowest sum"#, " Holt", " 40"];
    let reply = desk.ask(Calculate, "the smallest invoice?", &["next", "field", "invoice"], &replies);
    assert!(reply.contains("sum: 10"), "{reply}");
}
