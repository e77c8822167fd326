//! Which two files are compared.

use levpro_prompts::lead::Intent::{Calculate, Compare, More};

use crate::desk::{Desk, Scripted};

fn leases() -> Desk<Scripted> {
    let files = [
        ("lease 2031.txt", "Lease\nThe shed is let to Ada. Rent is 950 a month. No pets are kept."),
        ("lease notes.txt", "Ask about the gutter."),
        ("old/lease 2030.txt", "Lease\nThe shed is let to Ada. Rent is 900 a month. No pets are kept."),
    ];
    Desk::new(Scripted::default(), &files)
}

#[test]
fn the_two_files_that_read_alike_are_compared_and_the_earlier_year_comes_first() {
    let mut desk = leases();
    let reply = desk.ask(Compare, "What changed in the lease?", &["lease notes.txt"], &[]);
    assert!(reply.contains("~~900~~ → **950**") && !reply.contains("notes"), "{reply}");
}

#[test]
fn no_other_year_takes_the_place_of_one_that_is_not_there() {
    let mut desk = leases();
    let reply = desk.ask(Compare, "Compare the lease of 2028 with that of 2031", &[], &[]);
    assert!(reply.starts_with("I did not find two versions"), "{reply}");
}

#[test]
fn a_correction_compares_with_the_third_version_that_it_speaks_of() {
    let files = [
        ("lease 2029.txt", "Rent is 4."),
        ("lease 2030.txt", "Rent is 5."),
        ("lease 2031.txt", "Rent is 6."),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.ask(Compare, "Compare lease 2029.txt with lease 2031.txt", &[], &[]);
    let reply = desk.ask(Compare, "no, with the 2030 one", &["correction"], &[]);
    assert!(reply.ends_with("`lease 2030.txt` with `lease 2031.txt`."), "{reply}");
}

#[test]
fn a_question_on_the_differences_is_answered_from_them_and_a_figure_of_the_models_is_named() {
    let mut desk = leases();
    desk.ask(Compare, "What changed in the lease?", &[], &[]);
    let reply = desk.ask(Calculate, "How much more is that?", &["next"], &["From 900 to 950 is 50 more."]);
    assert!(reply.contains("nor your message has `50`. That"), "{reply}");
    assert!(desk.asked[0].contains("~~900~~"), "{:?}", desk.asked);
}

#[test]
fn the_same_for_another_pair_leaves_the_first_pair_alone() {
    let mut desk = leases();
    desk.files.insert("rules 2030.txt".into(), "Rules\nBoats are back by 8. Oars are dried.".into());
    desk.files.insert("rules 2031.txt".into(), "Rules\nBoats are back by 9. Oars are dried.".into());
    desk.ask(Compare, "What changed in the lease?", &[], &[]);
    let reply = desk.ask(More, "the same for the rules", &["correction"], &[]);
    assert!(reply.ends_with("`rules 2030.txt` with `rules 2031.txt`."), "{reply}");
}
