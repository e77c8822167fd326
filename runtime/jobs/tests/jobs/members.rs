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

#[test]
fn a_form_with_labels_is_read_first_and_shown_before_the_others() {
    let files =
        [("Post/a.txt", "Vane rang about a bill"), ("Post/b.txt", "Bill\nSeller: Holt\nFor: tar\nNo.: 4")];
    let desk = sheet_of(&files, &[], &[" any", FIRM, " Holt", " Vane"]);
    assert_eq!(column(&desk, 0), ["Vane", "Holt"]);
    assert!(desk.last_conversation.contains(r#"\"firm\": \"Holt\""#), "{}", desk.last_conversation);
}

#[test]
fn a_first_name_that_the_users_other_files_have_is_asked_for_again() {
    let files = [
        ("Post/a.txt", "From Holt Rope"),
        ("Post/b.txt", "From Vane Tar"),
        ("Post/c.txt", "Weir Oil rang. Ada"),
        ("Notes/1.txt", "Ada is away"),
        ("Notes/2.txt", "Ask Ada"),
        ("Notes/3.txt", "Ada has the key"),
    ];
    let desk = sheet_of(&files, &[], &[" any", FIRM, " Holt Rope", " Vane Tar", " Ada", "Weir Oil"]);
    assert_eq!(column(&desk, 0), ["Holt Rope", "Vane Tar", "Weir Oil"]);
}

#[test]
fn bills_that_one_firm_has_sent_out_are_told_apart_by_whom_they_went_to() {
    let files = [
        ("Bills/a.txt", "Quay Ltd bills Holt £7"),
        ("Bills/b.txt", "Quay Ltd bills Vane £9"),
        ("Bills/c.txt", "Quay Ltd bills Weir £2"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let (plan, view) = ("sum (number): the total", "no condition | row with highest sum");
    let replies = [" bill", plan, FIRM, " Quay Ltd", " Holt", view, " 7", " Vane", " 9", " Weir", " 2"];
    let reply = desk.ask(Calculate, "Which of the bills is largest?", &["Bills/"], &replies);
    assert!(reply.starts_with("- to: Vane; sum: 9"), "{reply}");
}

#[test]
fn files_that_share_only_a_word_with_the_request_and_lack_a_field_make_no_sheet() {
    let files = [("van 1.txt", "Holt drove"), ("van 2.txt", "Vane drove"), ("van 3.txt", "Weir drove")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let plan = "firm (text): who\nlitres (number): the fuel";
    let replies = [" any", plan, " Holt", " null", " Vane", " null", " Weir", " null"];
    let reply = desk.ask(Extract, "The van fuel receipts, as all.xlsx", &["*van*", "all.xlsx"], &replies);
    assert!(reply.starts_with("I did not find those files"), "{reply}");
    assert_eq!(desk.files.len(), 3);
}

#[test]
fn a_question_on_a_folder_that_has_next_to_none_of_its_kind_is_left_to_the_search() {
    let files =
        [("Crew/a.txt", "Roster\nAda"), ("Crew/b.txt", "Tea is at four"), ("Crew/c.txt", "Mind the step")];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.model.preferred = ["all", "No", "B"].map(str::to_owned).into();
    desk.model.replies = [" roster", "name (text): who", " Ada"].map(str::to_owned).into();
    assert!(!desk.send(Lookup, "Who leads the crew?"));
    assert_eq!((desk.passed_as, desk.model.replies.len()), (Some(Lookup), 0));
}

#[test]
fn no_sheet_is_made_of_empty_cells_and_nothing_else_is_saved_in_its_place() {
    let files = [("Post/a.txt", "Bill"), ("Post/b.txt", "A bill")];
    let replies = [" bill", "firm (text): who\ntown (text): where", " null", " null", " null", " null"];
    let mut desk = sheet_of(&files, &[], &replies);
    assert!(desk.said.starts_with("I did not find those files"), "{}", desk.said);
    assert!(desk.ask(Convert, "as a csv then", &["next"], &[]).starts_with("The last job came to no result"));
    assert_eq!(desk.files.len(), 2);
}

#[test]
fn a_note_that_passes_for_a_bill_and_has_none_of_the_values_gets_no_row() {
    let files =
        [("Post/a.txt", "Bill\nHolt, Oban"), ("Post/b.txt", "Bill\nVane, Wick"), ("Post/c.txt", "Buy tea")];
    let plan = "firm (text): who\ntown (text): where";
    let desk = sheet_of(&files, &[], &[" bill", plan, " Holt", " Oban", " Vane", " Wick", " null", " null"]);
    assert_eq!(column(&desk, 0), ["Holt", "Vane"]);
    assert!(desk.said.contains("as no bill: `Post/c.txt`"), "{}", desk.said);
}

#[test]
fn a_sheet_in_a_chat_with_no_files_says_how_to_give_them() {
    let mut desk = Desk::new(Scripted::default(), &[]);
    assert!(desk.ask(Extract, "A sheet of the receipts", &[], &[]).contains("Open their folder"));
}

#[test]
fn bills_of_several_firms_go_by_their_senders_however_their_reader_is_spelt() {
    let files = [
        ("Post/a.txt", "Bill from Holt for Mrs Ada Quill, £1"),
        ("Post/b.txt", "Bill from Holt for Mrs Quill, £2"),
        ("Post/c.txt", "Bill from Vane, £3"),
        ("Post/d.txt", "Bill from Weir, £4"),
    ];
    let values = [" 1", " Holt", " 2", " Vane", " 3", " Weir", " 4"];
    let replies = [&[" bill", "sum (number): the total", FIRM, " Holt"][..], &values].concat();
    assert_eq!(column(&sheet_of(&files, &[], &replies), 0), ["Holt", "Holt", "Vane", "Weir"]);
}
