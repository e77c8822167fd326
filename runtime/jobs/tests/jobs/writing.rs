//! Quotations, replies, translations and letters.

use levpro_jobs::Job;
use levpro_prompts::lead::Intent::*;

use crate::desk::{Desk, Scripted};

#[test]
fn letters_are_not_written_to_a_list_that_the_message_does_not_speak_of() {
    let mut desk = Desk::new(Scripted::default(), &[("crew.csv", "name\nAda\n")]);
    desk.job = Some(Job { documents: vec!["crew.csv".into()], ..Job::default() });
    let reply = desk.ask(Mailing, "Those names are useless", &["next", "crew.csv"], &[]);
    assert!(reply.starts_with("I wrote nothing yet"), "{reply}");
}

#[test]
fn a_document_is_found_by_its_language() {
    let notes = Vec::from_iter((0..5).map(|n| {
        (format!("{n}.txt"), "The boat has been painted, and it will be ready for you on Monday morning.")
    }));
    let mut desk = Desk::new(
        Scripted::default(),
        &Vec::from_iter(notes.iter().map(|(path, text)| (path.as_str(), *text))),
    );
    desk.files.insert(
        "x.txt".into(),
        "Das Boot wurde gestrichen, und Sie können es am Montag bei uns abholen.".into(),
    );
    let reply = desk.ask(
        Translate,
        "What does the German one say?",
        &["x.txt"],
        &["none", "English", "It is painted."],
    );
    assert!(reply.contains("Read all of `x.txt`"), "{reply}");
}

#[test]
fn every_part_of_a_long_text_is_searched_for_quotations() {
    let talk = String::from_iter((0..90).map(|day| format!("Day {day} was dull. ")));
    let minutes = format!("We agreed to buy a boat. {talk}We agreed to sell the shed.");
    let mut desk = Desk::new(Scripted::default(), &[("minutes.md", &minutes)]);
    desk.model.affirmed = Some("We agreed");
    let reply = desk.ask(Collect, "Every decision in minutes.md", &[], &["decisions"]);
    assert_eq!(
        reply,
        "- We agreed to buy a boat.\n- We agreed to sell the shed.\n\nRead all of `minutes.md`."
    );
}

#[test]
fn a_reply_has_read_its_letter_and_stays_in_the_chat_until_it_is_to_be_saved() {
    let mut desk = Desk::new(Scripted::default(), &[("yard.txt", "Job B-2207 is ready.")]);
    desk.ask(Draft, "Answer yard.txt", &[], &["Thanks for B-2207."]);
    assert!(desk.asked[0].contains("Job B-2207 is ready.") && desk.files.len() == 1);
    desk.ask(Create, "Keep that as answer.txt", &["save", "answer.txt"], &[]);
    assert_eq!(desk.files["answer.txt"], "Thanks for B-2207.\n");
}

#[test]
fn a_translation_is_saved_beside_its_source_and_a_missing_file_has_no_stand_in() {
    let mut desk = Desk::new(Scripted::default(), &[("in/menu.txt", "Soup")]);
    desk.ask(Translate, "Save menu.txt in German", &["file"], &["German", "Suppe"]);
    assert_eq!(desk.files["in/menu (German).txt"], "Suppe\n");
    assert!(
        desk.ask(Translate, "Translate the menu card.docx", &["in/menu.txt"], &[])
            .starts_with("I did not find a file")
    );
}

#[test]
fn each_chosen_row_gets_a_letter_whose_values_stay_text() {
    let files = [
        ("dues.csv", "name,owed\nAda [x](y),12.5\nBo,0\n../Cy,3\n"),
        ("form.docx", "Dear [Name], pay {sum}."),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let replies = ["owed over 0: keep | same", "Out"];
    desk.ask(Mailing, "form.docx for all who owe in dues.csv, into Out", &["owed"], &replies);
    assert_eq!(desk.files["Out/Ada x (y).docx"], "Dear Ada \\[x](y), pay 12.50.\n");
    assert!(desk.files.contains_key("Out/Cy.docx") && desk.files.len() == 4, "{:?}", desk.files);
}

#[test]
fn two_files_of_one_name_are_asked_about() {
    let mut desk = Desk::new(Scripted::default(), &[("home/lease.txt", "A"), ("shop/lease.txt", "B")]);
    assert!(
        desk.ask(Translate, "lease.txt in German", &[], &[])
            .starts_with("Which do you mean: `home/lease.txt`, `shop/lease.txt`?")
    );
    assert!(
        desk.ask(More, "the shop one", &["correction", "shop/lease.txt"], &["", "German", "Be"])
            .starts_with("Be")
    );
}

#[test]
fn a_letter_says_nothing_of_a_figure_that_the_request_does_not_explain() {
    let mut desk = Desk::new(Scripted::default(), &[("crew.csv", "name,shift,days,owed\nAda,early,12,5\n")]);
    let template = "Dear {name},\nYou work {days} days a week. You owe {owed}.";
    desk.ask(Mailing, "Tell the early shift in crew.csv what they owe", &[], &[template, "early shift"]);
    assert_eq!(desk.files["Letters/Ada.docx"], "Dear Ada,\ndays: 12. You owe 5.\n");
}

#[test]
fn a_document_that_is_described_and_not_there_is_not_translated_from_memory() {
    let mut desk = Desk::new(Scripted::default(), &[("menu.txt", "Soup")]);
    let reply = desk.ask(Translate, "Translate the harbour permit", &[], &["harbour permit"]);
    assert!(reply.starts_with(r#"I did not find "harbour permit""#), "{reply}");
}

#[test]
fn a_letter_that_the_model_wrote_for_one_row_serves_for_all() {
    let mut desk = Desk::new(Scripted::default(), &[("dues.csv", "name,owed\nAda Holt,120\nBo,3\n")]);
    let replies = ["Dear Ada Holt, you owe $120.", "none"];
    desk.ask(Mailing, "Tell all in dues.csv what they owe", &[], &replies);
    assert_eq!(desk.files["Letters/Bo.docx"], "Dear Bo, you owe $3.\n");
}

#[test]
fn a_remark_on_a_reply_never_sorts_the_letter_that_it_answers() {
    let mut desk = Desk::new(Scripted::default(), &[("yard.txt", "Job B-2207 is ready.")]);
    desk.ask(Draft, "Answer yard.txt", &[], &["Thanks."]);
    let reply = desk.ask(Classify, "work in that groups pay less", &["next"], &["Thanks. Groups pay less."]);
    assert!(reply.starts_with("Thanks. Groups"), "{reply}");
}

#[test]
fn a_correction_of_letters_keeps_their_list_which_gives_their_folder_no_name() {
    let files = [("guests.csv", "name,walk\nAda,hawk\nBo,owl\n"), ("hawk register.csv", "bird\nZephyr\n")];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.ask(Mailing, "A note for all in guests.csv", &[], &["Dear {name}", "guests"]);
    desk.job.as_mut().unwrap().is_guessed = true;
    let replies = [r#""hawk": keep | same"#];
    desk.ask(More, "only the hawk people", &["correction", "hawk register.csv"], &replies);
    assert_eq!(Vec::from_iter(desk.files.keys()), ["Letters/Ada.docx", "guests.csv", "hawk register.csv"]);
}

#[test]
fn a_word_file_of_the_last_reply_is_not_made_of_another_document() {
    let mut desk = Desk::new(Scripted::default(), &[("Rentals/a.txt", "Signed")]);
    desk.said = "The ferry leaves at nine.".into();
    desk.model.preferred = vec!["word".into()];
    assert!(!desk.send(Convert, "make that a Word file"));
    assert_eq!(desk.passed_as, Some(Create));
}

#[test]
fn a_template_and_the_table_that_fills_it_make_a_mailing_whatever_its_label() {
    let files = [("crew.csv", "name,dues\nAda,3\n"), ("dues chaser.txt", "Dear [name], pay [dues].")];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.ask(Chat, "use the dues chaser for the crew", &["dues chaser.txt"], &["none"]);
    assert_eq!(desk.files["Letters/Ada.txt"], "Dear Ada, pay 3.\n");
}

#[test]
fn no_letter_has_the_name_of_the_row_that_the_model_was_shown() {
    let mut desk = Desk::new(Scripted::default(), &[("crew.csv", "name,dues\nAda Ruiz,3\nBo,4\n")]);
    let replies = ["Dear Ada Ruiz, your dues are {dues}.", "none"];
    desk.ask(Mailing, "Ask all in crew.csv for their dues", &[], &replies);
    assert_eq!(desk.files["Letters/Bo.docx"], "Dear Bo, your dues are 4.\n");
}

#[test]
fn a_text_that_is_put_in_a_new_file_is_saved_and_its_source_stays() {
    let mut desk = Desk::new(Scripted::default(), &[("note.txt", "Hallo")]);
    desk.ask(Translate, "note.txt in English", &[], &["English", "Hello"]);
    desk.ask(Move, "put that in out.txt", &["next"], &[]);
    assert_eq!((&*desk.files["out.txt"], &*desk.files["note.txt"]), ("Hello\n", "Hallo"));
}

#[test]
fn a_file_called_letter_is_not_taken_for_any_letter() {
    let mut desk = Desk::new(Scripted::default(), &[("letter.txt", "The boat is ready.")]);
    let reply = desk.ask(Translate, "Translate the bishop's letter", &["letter.txt"], &["bishop's letter"]);
    assert!(reply.starts_with("I did not find"), "{reply}");
}

#[test]
fn a_figure_that_a_draft_makes_up_is_named() {
    let mut desk = Desk::new(Scripted::default(), &[("yard.txt", "Job 2207 of 2031-05-09 is ready.")]);
    let reply =
        desk.ask(Draft, "Answer yard.txt, Friday at 10", &[], &["On 2207 of 9 May: Friday the 14th, at 10."]);
    assert!(reply.contains("nor your message has `14`. That"), "{reply}");
}

#[test]
fn a_translation_into_another_language_leaves_the_first() {
    let mut desk = Desk::new(Scripted::default(), &[("menu.txt", "Soup")]);
    desk.ask(Translate, "Save menu.txt in German", &["file"], &["German", "Suppe"]);
    desk.ask(More, "and in Spanish too", &["correction"], &["Spanish", "Sopa"]);
    assert_eq!([&desk.files["menu (German).txt"], &desk.files["menu (Spanish).txt"]], ["Suppe\n", "Sopa\n"]);
}

#[test]
fn the_template_is_the_one_with_blanks_and_a_correction_that_changes_no_file_name_changes_its_words() {
    let files = [
        ("crew.csv", "name,boat\nAda,Sula\n"),
        ("crew notice wording.txt", "[name] rows [boat]. Bo"),
        ("notice board.txt", "Tea is at four."),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.ask(Mailing, "A notice to each in crew.csv, in our wording", &["notice board.txt"], &["none"]);
    assert_eq!(desk.files["Letters/Ada.txt"], "Ada rows Sula. Bo\n");
    desk.ask(Edit, "Cy signs them", &["correction", "files"], &["none", "[name] rows [boat]. Cy"]);
    assert_eq!(desk.files["Letters/Ada.txt"], "Ada rows Sula. Cy\n");
}

#[test]
fn a_correction_for_one_addressee_leaves_the_other_letters_as_they_were() {
    let files = [("dues.csv", "name,owed\nAda,12\nBo,3\n"), ("form.txt", "[name] owes [owed].")];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.ask(Mailing, "form.txt for all in dues.csv", &[], &["none"]);
    desk.ask(Edit, "Ada owes 40 now", &["correction", "wording"], &["<text>\n[name] owes 40.\n</text>"]);
    assert_eq!(
        [&desk.files["Letters/Ada.txt"], &desk.files["Letters/Bo.txt"]],
        ["Ada owes 40.\n", "Bo owes 3.\n"]
    );
    let replies = ["[name] owes 40, please.", "[name] owes [owed], please."];
    desk.ask(Edit, "say please", &["correction", "wording"], &replies);
    assert_eq!(
        [&desk.files["Letters/Ada.txt"], &desk.files["Letters/Bo.txt"]],
        ["Ada owes 40, please.\n", "Bo owes 3, please.\n"]
    );
}

#[test]
fn a_letter_on_a_total_is_shown_the_rows_behind_it() {
    let mut desk = Desk::new(Scripted::default(), &[("dues.csv", "name,owed\nAda,12\nBo,0\nCy,3\n")]);
    desk.ask(Calculate, "Add up dues.csv", &[], &[r#"SELECT sum("owed") FROM t WHERE "owed" > 0"#]);
    desk.ask(Draft, "tell the treasurer who that is", &["next"], &["Ada and Cy owe 15."]);
    assert!(desk.asked[0].contains("| Ada | 12 |\n| Cy | 3 |"), "{:?}", desk.asked);
}
