//! Which documents are read, and what is taken from each.

use levpro_prompts::lead::Intent::*;

use crate::bills::sheet_of;
use crate::desk::{Desk, Scripted};

#[test]
fn a_mails_bare_address_is_not_shown_for_a_name() {
    let files = [("Post/a.txt", "From: x@post.example\nHolt"), ("Post/b.txt", "Vane")];
    let desk = sheet_of(&files, &[], &[" any", "firm (text): who sent it", " Holt", " Vane"]);
    assert!(desk.asked.iter().all(|request| !request.contains('@')), "{:?}", desk.asked);
}

#[test]
fn the_reader_of_all_the_documents_is_no_sender_and_an_empty_cell_is_asked_for_with_an_example() {
    let files = ["Holt", "Vane", "Weir", "Oban"]
        .map(|firm| (format!("Post/{firm}.txt"), format!("Dear Ada, pay. {firm}")));
    let files = files.each_ref().map(|(path, text)| (path.as_str(), text.as_str()));
    let replies = [" any", "firm (text): who sent it", " Holt", " Ada", " null", " Weir", " Oban", " Vane"];
    let desk = sheet_of(&files, &[], &replies);
    let firms = Vec::from_iter(desk.files["all.xlsx"].lines().filter_map(|line| line.split('|').next()));
    assert_eq!(firms, ["firm", "Holt", "Oban", "Vane", "Weir"]);
    assert!(desk.asked[7].contains(r#""addressee": "Ada""#) && desk.asked[8].contains(r#"such as "Holt""#));
}

#[test]
fn a_number_that_its_source_lacks_is_asked_for_again_among_those_that_it_has() {
    let files = [("Post/a.txt", "Net 10, due 12"), ("Post/b.txt", "Due 1.200,50")];
    let replies = [
        " any",
        "sum (number): the total",
        "from (text): who",
        " null",
        " 22,",
        r#" "12","#,
        " null",
        " 1200.5",
    ];
    assert_eq!(
        sheet_of(&files, &[], &replies).files["all.xlsx"],
        "from|sum|file\n|12|Post/a.txt\n|1200.5|Post/b.txt\n"
    );
}

#[test]
fn a_total_that_another_figure_exceeds_by_a_rate_of_tax_is_asked_about() {
    let files = [("Post/a.txt", "Holt asks 120, or 100 without tax"), ("Post/b.txt", "Vane asks 7")];
    let replies = [" any", "firm (text): who\nsum (number): the total", " Holt", " 100", " Vane", " 7"];
    assert!(sheet_of(&files, &["B"], &replies).files["all.xlsx"].contains("Holt|120|"));
}

#[test]
fn a_date_that_follows_another_by_a_term_of_payment_is_asked_about() {
    let files = [("Post/a.txt", "Holt. Due 2031-03-15, sent 2031-02-15"), ("Post/b.txt", "Vane 2031-01-20")];
    let replies =
        [" any", "firm (text): who\nday (date): when", " Holt", " 2031-03-15", " Vane", " 2031-01-20"];
    assert!(sheet_of(&files, &["B"], &replies).files["all.xlsx"].contains("Holt|2031-02-15|"));
}

#[test]
fn the_plan_is_not_shown_whom_all_the_documents_are_for() {
    let files =
        ["Holt", "Vane", "Weir"].map(|firm| (format!("Post/{firm}.txt"), format!("To: Ada\nBy: {firm}")));
    let files = files.each_ref().map(|(path, text)| (path.as_str(), text.as_str()));
    let desk = sheet_of(&files, &[], &[" any", "firm (text): who", " Holt", " Vane", " Weir"]);
    assert!(desk.asked[1].starts_with(r#"File: "By: Holt""#), "{}", desk.asked[1]);
}

#[test]
fn documents_that_call_their_kind_otherwise_than_the_user_are_read_all_the_same() {
    let files = [("Post/a.txt", "Invoice, Holt"), ("Post/b.txt", "Invoice, Vane")];
    let desk = sheet_of(&files, &["No"], &[" bill", "firm (text): who sent it", " Holt", " Vane"]);
    assert_eq!(desk.files["all.xlsx"].lines().count(), 3, "{}", desk.said);
}

#[test]
fn a_folders_name_that_is_given_as_the_kind_leaves_no_file_out() {
    let mut desk = Desk::new(Scripted::default(), &[("Post/a.txt", "Holt"), ("Post/b.txt", "Vane")]);
    let replies = [" Post", "firm (text): who sent it", " Holt", " Vane"];
    desk.ask(Extract, "A sheet of Post, as all.xlsx", &["No", "B", "Post/", "all.xlsx"], &replies);
    assert_eq!(desk.files["all.xlsx"], "firm|file\nHolt|Post/a.txt\nVane|Post/b.txt\n");
}

#[test]
fn a_document_that_is_headed_like_one_of_the_kind_is_of_the_kind() {
    let files = [
        ("Post/bill.txt", "Your account 17\nHolt"),
        ("Post/c.txt", "Your account 52\nVane"),
        ("Post/d.txt", "The kettle"),
    ];
    let desk = sheet_of(&files, &["No"], &[" bill", "firm (text): who sent it", " Holt", " Vane"]);
    assert_eq!(desk.files["all.xlsx"], "firm|file\nHolt|Post/bill.txt\nVane|Post/c.txt\n");
}

#[test]
fn of_a_named_folder_only_the_subfolder_of_that_kind_is_read() {
    let notes = Vec::from_iter((0..5).map(|n| (format!("Post/{n}.txt"), "A note")));
    let bills = Vec::from_iter(
        (0..3).map(|n| (format!("Post/in/{n}.txt"), ["Bill 1, Holt", "Bill 2, Holt", "Bill 3, Holt"][n])),
    );
    let files = Vec::from_iter(notes.iter().chain(&bills).map(|(path, text)| (path.as_str(), *text)));
    let desk = sheet_of(&files, &[], &[" bill", "firm (text): who sent it", " Holt", " Holt", " Holt"]);
    assert!(desk.said.contains("Read 3 of 3 files in `Post/in/`"), "{}", desk.said);
}

#[test]
fn a_folder_that_is_only_a_guess_is_not_added_up() {
    let files = ["a", "b", "c"].map(|name| (format!("Post/{name}.txt"), "Fare of 2031-02-01, £7"));
    let mut desk =
        Desk::new(Scripted::default(), &files.each_ref().map(|(path, text)| (path.as_str(), *text)));
    desk.files.insert("Old/note.txt".into(), "A note".into());
    let replies = [" grant", "firm (text): who\nsum (number): the total"];
    let reply = desk.ask(Calculate, "Add up the grants", &["Post/", "No"], &replies);
    assert!(reply.starts_with("I did not find those files"), "{reply}");
}

#[test]
fn a_question_does_not_have_long_texts_read_that_nothing_points_to() {
    let text = "On 2031-02-01 it rained. ".repeat(200);
    let mut desk =
        Desk::new(Scripted::default(), &["Old/a.txt", "Old/b.txt", "Old/c.txt"].map(|path| (path, &*text)));
    (desk.model.preferred, desk.model.replies) = (vec!["Old/".into()], [" king".to_owned()].into());
    assert!(!desk.send(Calculate, "Which king ruled longest?"), "{}", desk.said);
}

#[test]
fn a_point_before_three_digits_groups_thousands_in_euros_or_where_the_model_reads_it_so() {
    let files = [("Post/a.txt", "Holt: 1.422 €"), ("Post/b.txt", "Vane: 2.300")];
    let replies =
        [" any", "firm (text): who\nsum (number): the price", " Holt", r#" "1.422""#, " Vane", " 2300"];
    let desk = sheet_of(&files, &[], &replies);
    assert_eq!(desk.files["all.xlsx"], "firm|sum|file\nHolt|1422|Post/a.txt\nVane|2300|Post/b.txt\n");
}

#[test]
fn a_collected_list_is_narrowed_without_reading_again() {
    let mut desk = Desk::new(
        Scripted::default(),
        &[("minutes.txt", "Вадим will row. Вадиму will fall the bailing. Bo will steer. It rained.")],
    );
    desk.model.affirmed = Some(" will ");
    desk.ask(Collect, "List the tasks in minutes.txt", &[], &["tasks"]);
    let replies = ["no condition | same", r#""Вадиме": keep | same"#];
    let reply = desk.ask(More, "what is on Вадиме", &["correction"], &replies);
    assert!(reply.starts_with("- Вадим will row.\n- Вадиму will fall the bailing.\n\n"), "{reply}");
}

#[test]
fn a_text_that_only_mentions_some_words_of_a_description_is_not_taken_for_it() {
    let report = "Cheese losses\nOur inspection of the cellar found a fault. This report is final.";
    let mut desk = Desk::new(Scripted::default(), &[("losses.txt", report)]);
    desk.matches = vec![("losses.txt".into(), 0.4)];
    let replies = ["cellar fire inspection"];
    let reply = desk.ask(Summary, "Sum up the cellar fire inspection", &["losses.txt"], &replies);
    assert!(reply.starts_with("I did not find"), "{reply}");
}

#[test]
fn a_question_after_a_summary_is_answered_from_its_document_and_the_summary_can_still_be_saved() {
    let mut desk = Desk::new(Scripted::default(), &[("poll.txt", "Most like the oars. 41 replied.")]);
    desk.ask(Summary, "Sum up poll.txt", &[], &["They like the oars."]);
    desk.ask(Calculate, "how many sent it back?", &["next"], &["41"]);
    assert!(desk.asked[0].contains("41 replied"), "{:?}", desk.asked);
    desk.ask(Create, "Keep the summary as short.txt", &["save", "short.txt"], &[]);
    assert_eq!(desk.files["short.txt"], "They like the oars.\n");
}
