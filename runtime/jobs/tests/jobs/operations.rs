//! What each operation makes of a model that answers well.

use levpro_jobs::Job;
use levpro_prompts::lead::Intent::*;

use crate::desk::{DAMAGED, Desk, Scripted};

const PLAN: [&str; 2] = [" bill", "firm (text): who sent it\nday (date): when\nsum (number): the total"];
const VALUES: [&str; 9] = [
    " Holt Ltd",
    " 3 May 2030",
    " 1,200.00",
    " HOLT LTD.",
    " 2031-02-01",
    " 40.50",
    " Oban Rope",
    " 13.03.2031",
    " 7,00",
];
const ALL: &str = "SELECT * FROM t";

fn bills() -> Desk<Scripted> {
    let files = [
        ("Post/a.pdf", "Bill from Holt Ltd, 3 May 2030. Due: £1,200.00"),
        ("Post/b.pdf", "HOLT LTD.\nBill 2031-02-01\nTotal 40.50"),
        ("Post/c.txt", "Oban Rope. Bill of 13.03.2031: 7,00 GBP"),
        ("Post/torn.pdf", DAMAGED),
        ("bank.csv", "day,text,out\n2031-02-09,DD HOLT,-40.50\n2031-03-02,CAFE,-3\n"),
    ];
    Desk::new(Scripted::default(), &files)
}

fn with_sheet() -> Desk<Scripted> {
    let mut desk = bills();
    let replies = [&PLAN[..], &VALUES, &[ALL]].concat();
    desk.ask(Extract, "A sheet of the post, as Spring bills.xlsx", &["Post/", "Spring bills.xlsx"], &replies);
    desk
}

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
fn the_unpaid_bills_are_found_and_then_those_alone_are_moved() {
    let mut desk = with_sheet();
    let unpaid = r#"SELECT "firm" FROM t WHERE "found in bank.csv" = 'no'"#;
    let reply = desk.ask(Reconcile, "Which are not in bank.csv?", &["next"], &[unpaid]);
    assert!(reply.starts_with("| firm |\n|---|\n| Holt Ltd |\n| Oban Rope |\n\n"), "{reply}");

    desk.ask(Move, "Put those in Unpaid", &["next"], &[" any\nAction: sort\nFolder: Unpaid\nWhich: all"]);
    let post = Vec::from_iter(desk.files.keys().filter(|path| path.starts_with("Post/")).map(String::as_str));
    assert_eq!(post, ["Post/Unpaid/a.pdf", "Post/Unpaid/c.txt", "Post/b.pdf", "Post/torn.pdf"]);
}

#[test]
fn files_are_sorted_by_what_they_say_and_a_correction_starts_from_where_they_lay() {
    let mut desk = bills();
    let by_firm = " bill\nAction: sort\nFolder: Invented/{firm}\nWhich: all\nfirm (text): who sent it";
    desk.ask(
        Classify,
        "File the post by firm",
        &[],
        &[by_firm, " Holt Ltd", " HOLT LTD.", " Somebody else", " null"],
    );
    assert!(
        desk.files.contains_key("Post/Holt Ltd/b.pdf") && desk.files.contains_key("Post/c.txt"),
        "{}",
        desk.said
    );
    assert!(desk.said.contains("for lack of a value: `Post/c.txt`"), "{}", desk.said);

    let by_year = " bill\nAction: sort\nFolder: {year}\nWhich: all\nyear (year): when";
    desk.ask(
        More,
        "no, by year",
        &["correction"],
        &[by_year, r#" "3 May 2030""#, r#" "2031-02-01""#, r#" "13.03.2031""#],
    );
    assert!(
        ["Post/2030/a.pdf", "Post/2031/b.pdf", "Post/2031/c.txt"]
            .iter()
            .all(|path| desk.files.contains_key(*path)),
        "{}",
        desk.said
    );
}

fn sheet_of(files: &[(&str, &str)], preferred: &[&str], replies: &[&str]) -> Desk<Scripted> {
    let mut desk = Desk::new(Scripted::default(), files);
    let preferred = [preferred, &["Post/", "all.xlsx"]].concat();
    desk.ask(Extract, "A sheet of the bills in Post, as all.xlsx", &preferred, replies);
    desk
}

#[test]
fn a_mails_bare_address_is_not_shown_for_a_name() {
    let files = [("Post/a.txt", "From: x@post.example\nHolt"), ("Post/b.txt", "Vane")];
    let desk = sheet_of(&files, &[], &[" any", "firm (text): who sent it", " Holt", " Vane", ALL]);
    assert!(desk.asked.iter().all(|request| !request.contains('@')), "{:?}", desk.asked);
}

#[test]
fn the_reader_of_all_the_documents_is_no_sender_and_an_empty_cell_is_asked_for_with_an_example() {
    let files = ["Holt", "Vane", "Weir", "Oban"]
        .map(|firm| (format!("Post/{firm}.txt"), format!("Dear Ada, pay. {firm}")));
    let files = files.each_ref().map(|(path, text)| (path.as_str(), text.as_str()));
    let replies =
        [" any", "firm (text): who sent it", " Holt", " Ada", " null", " Weir", " Oban", " Vane", ALL];
    let desk = sheet_of(&files, &[], &replies);
    let firms = Vec::from_iter(desk.files["all.xlsx"].lines().filter_map(|line| line.split('|').next()));
    assert_eq!(firms, ["firm", "Holt", "Oban", "Vane", "Weir"]);
    assert!(desk.asked[6].contains(r#""addressee": "Ada""#) && desk.asked[7].contains(r#"such as "Holt""#));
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
        ALL,
    ];
    assert_eq!(
        sheet_of(&files, &[], &replies).files["all.xlsx"],
        "from|sum|file\n|12|Post/a.txt\n|1200.5|Post/b.txt\n"
    );
}

#[test]
fn a_total_that_another_figure_exceeds_by_a_rate_of_tax_is_asked_about() {
    let files = [("Post/a.txt", "Holt asks 120, or 100 without tax"), ("Post/b.txt", "Vane asks 7")];
    let replies = [" any", "firm (text): who\nsum (number): the total", " Holt", " 100", " Vane", " 7", ALL];
    assert!(sheet_of(&files, &["B"], &replies).files["all.xlsx"].contains("Holt|120|"));
}

#[test]
fn a_date_that_follows_another_by_a_term_of_payment_is_asked_about() {
    let files = [("Post/a.txt", "Holt. Due 2031-03-15, sent 2031-02-15"), ("Post/b.txt", "Vane 2031-01-20")];
    let replies =
        [" any", "firm (text): who\nday (date): when", " Holt", " 2031-03-15", " Vane", " 2031-01-20", ALL];
    assert!(sheet_of(&files, &["B"], &replies).files["all.xlsx"].contains("Holt|2031-02-15|"));
}

#[test]
fn the_plan_is_not_shown_whom_all_the_documents_are_for() {
    let files =
        ["Holt", "Vane", "Weir"].map(|firm| (format!("Post/{firm}.txt"), format!("To: Ada\nBy: {firm}")));
    let files = files.each_ref().map(|(path, text)| (path.as_str(), text.as_str()));
    let desk = sheet_of(&files, &[], &[" any", "firm (text): who", " Holt", " Vane", " Weir", ALL]);
    assert!(desk.asked[1].starts_with(r#"File: "By: Holt""#), "{}", desk.asked[1]);
}

#[test]
fn letters_are_not_written_to_a_list_that_the_message_does_not_speak_of() {
    let mut desk = Desk::new(Scripted::default(), &[("crew.csv", "name\nAda\n")]);
    desk.job = Some(Job { documents: vec!["crew.csv".into()], ..Job::default() });
    let reply = desk.ask(Mailing, "Those names are useless", &["next", "crew.csv"], &[]);
    assert!(reply.starts_with("I wrote nothing yet"), "{reply}");
}

#[test]
fn documents_that_call_their_kind_otherwise_than_the_user_are_read_all_the_same() {
    let files = [("Post/a.txt", "Invoice, Holt"), ("Post/b.txt", "Invoice, Vane")];
    let desk = sheet_of(&files, &["No"], &[" bill", "firm (text): who sent it", " Holt", " Vane", ALL]);
    assert_eq!(desk.files["all.xlsx"].lines().count(), 3, "{}", desk.said);
}

#[test]
fn a_condition_on_a_table_moves_the_documents_that_it_lacks_though_no_name_was_read() {
    let mut desk = bills();
    let plan = " bill\nAction: sort\nFolder: Unpaid\nWhich: some\npaid (yes / no): whether it is paid";
    let values = [
        " Due",
        " 3 May 2030",
        " 1,200.00",
        " Total",
        " 2031-02-01",
        " 40.50",
        " GBP",
        " 13.03.2031",
        " 7,00",
    ];
    desk.files.insert("bank.csv".into(), "day,text,out\n2031-02-09,HOLT,-40.50\n2031-03-02,CAFE,-7\n".into());
    let replies =
        [&[plan, "from (text): who"][..], &values, &[r#"SELECT * FROM t WHERE "found in bank.csv" = 'no'"#]]
            .concat();
    desk.ask(Move, "Move the bills in Post that are not in bank.csv to Unpaid", &[], &replies);
    let moved = Vec::from_iter(desk.files.keys().filter(|path| path.contains("Unpaid/")).map(String::as_str));
    assert_eq!(moved, ["Post/Unpaid/a.pdf", "Post/Unpaid/c.txt"], "{}", desk.said);
}

#[test]
fn a_condition_that_picks_nothing_out_moves_nothing() {
    let plan = " any\nAction: sort\nFolder: Old\nWhich: some";
    let with_field = format!("{plan}\nfirm (text): who sent it");
    for replies in [&[plan][..], &[&with_field, " Holt", " Vane", ALL]] {
        let mut desk = Desk::new(Scripted::default(), &[("Post/a.txt", "Holt"), ("Post/b.txt", "Vane")]);
        let reply = desk.ask(Classify, "The dull ones in Post go to Old", &[], replies);
        assert!(reply.contains("so I moved none"), "{reply}");
    }
}

#[test]
fn after_a_narrowed_list_those_are_its_rows_and_the_bills_are_all() {
    for (kind, message, moved) in
        [("those", "File those bills by firm", 2), ("bill", "File the bills by firm", 3)]
    {
        let mut desk = with_sheet();
        desk.ask(
            More,
            "only this year's",
            &["correction"],
            &["", r#"SELECT * FROM t WHERE "day" LIKE '2031%'"#],
        );
        let plan =
            format!(" {kind}\nAction: sort\nFolder: {{sender}}\nWhich: all\nsender (text): who sent it");
        assert!(
            desk.ask(Classify, message, &["next"], &[&plan]).starts_with(&format!("Moved {moved} files"))
        );
    }
}

#[test]
fn a_question_that_takes_every_document_of_a_named_folder_reads_them_all() {
    let mut desk =
        Desk::new(Scripted::default(), &[("Forms/a.txt", "Ada, chess"), ("Forms/b.txt", "Bo, clay")]);
    assert!(!desk.send(Lookup, "What does Ada play, by the forms?"));
    let (plan, more) = ("name (text): the child", "\nclub (text): the club");
    let query = |column| format!(r#"SELECT "name" FROM t WHERE "{column}" LIKE '%chess%'"#);
    let replies = [" any", plan, " Ada", " Bo", &query("name"), more, " chess", " clay", &query("club")];
    assert!(desk.ask(Lookup, "Who plays chess, by the forms?", &["all"], &replies).starts_with("**Ada**"));
}

#[test]
fn the_original_of_a_translation_can_be_moved_in_its_place() {
    let mut desk = Desk::new(Scripted::default(), &[("menu.txt", "Soup")]);
    desk.ask(Translate, "Save menu.txt in German", &["file"], &["German", "Suppe"]);
    desk.ask(
        Move,
        "Put the original in Done",
        &["next", "menu.txt"],
        &[" any\nAction: sort\nFolder: Done\nWhich: all"],
    );
    assert_eq!(Vec::from_iter(desk.files.keys()), ["Done/menu.txt", "menu (German).txt"]);
}

#[test]
fn files_that_are_picked_by_name_are_not_read() {
    let mut desk = bills();
    let plan = " any\nAction: sort\nFolder: Old\nWhich: by file name\ntorn (yes / no): whether it is torn";
    desk.model.replies.push_back(plan.to_owned());
    assert!(!desk.send(Classify, "What is called torn in Post goes to Old"), "{}", desk.said);
    assert_eq!(desk.asked.len(), 1);
}

#[test]
fn a_folders_name_that_is_given_as_the_kind_leaves_no_file_out() {
    let mut desk = Desk::new(Scripted::default(), &[("Post/a.txt", "Holt"), ("Post/b.txt", "Vane")]);
    let replies = [" Post", "firm (text): who sent it", " Holt", " Vane", ALL];
    desk.ask(Extract, "A sheet of Post, as all.xlsx", &["No", "B", "Post/", "all.xlsx"], &replies);
    assert_eq!(desk.files["all.xlsx"], "firm|file\nHolt|Post/a.txt\nVane|Post/b.txt\n");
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
fn a_document_that_is_headed_like_one_of_the_kind_is_of_the_kind() {
    let files = [
        ("Post/bill.txt", "Your account 17\nHolt"),
        ("Post/c.txt", "Your account 52\nVane"),
        ("Post/d.txt", "The kettle"),
    ];
    let desk = sheet_of(&files, &["No"], &[" bill", "firm (text): who sent it", " Holt", " Vane", ALL]);
    assert_eq!(desk.files["all.xlsx"], "firm|file\nHolt|Post/bill.txt\nVane|Post/c.txt\n");
}

#[test]
fn of_a_named_folder_only_the_subfolder_of_that_kind_is_read() {
    let notes = Vec::from_iter((0..5).map(|n| (format!("Post/{n}.txt"), "A note")));
    let bills = Vec::from_iter((0..3).map(|n| (format!("Post/in/{n}.txt"), "Bill from Holt")));
    let files = Vec::from_iter(notes.iter().chain(&bills).map(|(path, text)| (path.as_str(), *text)));
    let desk = sheet_of(&files, &[], &[" bill", "firm (text): who sent it", " Holt", ALL]);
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
fn after_a_job_that_gave_no_result_it_is_no_file() {
    let mut desk = Desk::new(Scripted::default(), &[("Post/a.txt", "Holt"), ("Post/b.txt", "Vane")]);
    desk.ask(Calculate, "The dearest fare in Post", &["Post/", "No", "B"], &[" fare", "firm (text): who"]);
    let reply =
        desk.ask(Move, "Put it in Old", &["next"], &[" those\nAction: sort\nFolder: Old\nWhich: all"]);
    assert!(reply.starts_with("I am not sure which file"), "{reply}");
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
    let replies = [r#"SELECT * FROM t WHERE "owed" > 0"#, "Out"];
    desk.ask(Mailing, "form.docx for all who owe in dues.csv, into Out", &["owed"], &replies);
    assert_eq!(desk.files["Out/Ada x (y).docx"], "Dear Ada \\[x](y), pay 12.50.\n");
    assert!(desk.files.contains_key("Out/Cy.docx") && desk.files.len() == 4, "{:?}", desk.files);
}

#[test]
fn a_correction_of_letters_removes_those_that_it_leaves_out_or_else_changes_their_text() {
    let files = [("dues.csv", "name\nAda\nBo\nCy\n"), ("form.txt", "Dear [name], pay.")];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.ask(Mailing, "form.txt for all in dues.csv", &[], &[ALL, "none"]);
    desk.files.insert("Letters/Cy.txt".into(), "the user's own".into());
    let only_ada = r#"SELECT * FROM t WHERE "name" = 'Ada'"#;
    desk.ask(More, "only Ada", &["correction"], &[only_ada, "none"]);
    assert_eq!(
        Vec::from_iter(desk.files.keys()),
        ["Letters/Ada.txt", "Letters/Cy.txt", "dues.csv", "form.txt"]
    );

    desk.ask(More, "say by Friday", &["correction"], &[only_ada, "none", "Dear [name], pay by Friday."]);
    assert_eq!(desk.files["Letters/Ada.txt"], "Dear Ada, pay by Friday.\n");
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
