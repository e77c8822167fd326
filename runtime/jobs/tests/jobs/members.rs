//! Which documents of a folder count, and how the others correct what was read from one.

use levpro_prompts::lead::Intent::*;

use crate::bills::sheet_of;
use crate::desk::{Desk, Scripted};

const FIRM: &str = "firm (text): who sent it";

fn column(desk: &Desk<Scripted>, at: usize) -> Vec<&str> {
    desk.files["all.xlsx"].lines().skip(1).filter_map(|line| line.split('|').nth(at)).collect()
}

#[test]
fn a_copy_and_a_reminder_are_named_and_not_counted() {
    let files = [
        ("Post/a.txt", "Estimated bill\nHolt"),
        ("Post/b.txt", "Estimated  bill\nHolt\n"),
        ("Post/c.txt", "Reminder of our bill\nHolt"),
        ("Post/d.txt", "Bill\nVane"),
    ];
    let desk = sheet_of(&files, &[], &[" bill", FIRM, " Holt", " Vane"]);
    assert_eq!(column(&desk, 1), ["Post/a.txt", "Post/d.txt"]);
    assert!(desk.said.contains("as a copy of another: `Post/b.txt`"), "{}", desk.said);
    assert!(desk.said.contains("as no bill: `Post/c.txt`"), "{}", desk.said);
}

#[test]
fn in_a_folder_that_is_called_after_the_kind_a_form_counts_that_is_not_ruled_out() {
    let files = [
        ("Permits/a.txt", "Permit for Holt"),
        ("Permits/b.txt", "Permit for Vane"),
        ("Permits/c.txt", "Weir may moor from 2031-02-01"),
        ("Permits/d.txt", "The kettle"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.model.is_unsure = true;
    let replies = [" permit file", FIRM, " Holt", " Vane", " Weir"];
    desk.ask(Extract, "A sheet of the permits, as all.xlsx", &["No", "Permits/", "all.xlsx"], &replies);
    assert_eq!(column(&desk, 0), ["Holt", "Vane", "Weir"]);
}

#[test]
fn bills_of_another_sort_are_not_added_up_in_place_of_those_that_are_missing() {
    let files = [("Bills/a.txt", "Bill for rope, £7"), ("Bills/b.txt", "Bill for tar, £9")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = [" bill", "firm (text): who\nsum (number): the total"];
    let reply = desk.ask(Calculate, "Add up the electricity bills", &["Bills/", "No"], &replies);
    assert!(reply.starts_with("I did not find \"electricity bills\""), "{reply}");
}

#[test]
fn a_missed_value_is_found_by_the_label_or_the_value_that_another_document_has() {
    let files =
        [("Post/a.txt", "Seller: Holt"), ("Post/b.txt", "Seller: Vane"), ("Post/c.txt", "With thanks, Holt")];
    let desk = sheet_of(&files, &[], &[" any", FIRM, " Holt", " null", " null"]);
    assert_eq!(column(&desk, 0), ["Holt", "Vane", "Holt"]);
}

#[test]
fn a_name_in_most_documents_is_their_readers_if_one_of_them_is_from_another() {
    let files = [
        ("Post/a.txt", "To Harbour\nSeller: Holt"),
        ("Post/b.txt", "To Harbour\nSeller: Vane"),
        ("Post/c.txt", "Weir"),
    ];
    let desk = sheet_of(&files, &[], &[" any", FIRM, " Holt", " Harbour", " Weir"]);
    assert_eq!(column(&desk, 0), ["Holt", "Vane", "Weir"]);
}

#[test]
fn a_value_that_repeats_another_field_is_asked_for_again() {
    let files = [("Post/a.txt", "Holt, rope"), ("Post/b.txt", "Vane, tar"), ("Post/c.txt", "Weir, oil")];
    let plan = "firm (text): who\ngoods (text): what";
    let replies = [" any", plan, " Holt", " rope", " Vane", " Vane", " Weir", " oil", " tar"];
    assert_eq!(column(&sheet_of(&files, &[], &replies), 1), ["rope", "tar", "oil"]);
}
