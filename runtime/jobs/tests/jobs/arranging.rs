//! Moving and renaming files.

use levpro_prompts::lead::Intent::*;

use crate::bills::{bills, with_sheet};
use crate::desk::{Desk, Scripted};

#[test]
fn the_unpaid_bills_are_found_and_then_those_alone_are_moved() {
    let mut desk = with_sheet();
    let reply = desk.ask(Reconcile, "Which are not in bank.csv?", &["next"], &[]);
    assert!(reply.contains("Post/a.pdf | no |\n| Oban Rope") && !reply.contains("b.pdf"), "{reply}");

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
    let replies = [&[plan, "unpaid: keep | move the files", "from (text): who"][..], &values].concat();
    desk.ask(Move, "Move the bills in Post that are not in bank.csv to Unpaid", &[], &replies);
    let moved = Vec::from_iter(desk.files.keys().filter(|path| path.contains("Unpaid/")).map(String::as_str));
    assert_eq!(moved, ["Post/Unpaid/a.pdf", "Post/Unpaid/c.txt"], "{}", desk.said);
}

#[test]
fn a_condition_that_picks_nothing_out_moves_nothing() {
    let plan = " any\nAction: sort\nFolder: Old\nWhich: some";
    let with_field = format!("{plan}\nfirm (text): who sent it");
    for replies in [&[plan][..], &[&with_field], &[plan, "amount over 100: keep | same"]] {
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
        desk.ask(More, "only 2031", &["correction"], &["day in 2031: keep | same"]);
        let plan =
            format!(" {kind}\nAction: sort\nFolder: {{sender}}\nWhich: all\nsender (text): who sent it");
        assert!(
            desk.ask(Classify, message, &["next"], &[&plan]).starts_with(&format!("Moved {moved} files"))
        );
    }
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
fn after_a_job_that_gave_no_result_it_is_no_file() {
    let mut desk = Desk::new(Scripted::default(), &[("Post/a.txt", "Holt"), ("Post/b.txt", "Vane")]);
    desk.ask(Calculate, "The dearest fare in Post", &["Post/", "No", "B"], &[" fare", "firm (text): who"]);
    let reply =
        desk.ask(Move, "Put it in Old", &["next"], &[" those\nAction: sort\nFolder: Old\nWhich: all"]);
    assert!(reply.starts_with("I am not sure which file"), "{reply}");
}

#[test]
fn a_correction_of_letters_removes_those_that_it_leaves_out_or_else_changes_their_text() {
    let files = [("dues.csv", "name\nAda\nBo\nCy\n"), ("form.txt", "Dear [name], pay.")];
    let mut desk = Desk::new(Scripted::default(), &files);
    desk.ask(Mailing, "form.txt for all in dues.csv", &[], &["none"]);
    desk.files.insert("Letters/Cy.txt".into(), "the user's own".into());
    let only_ada = r#""Ada": keep | same"#;
    desk.ask(More, "only Ada", &["correction"], &[only_ada]);
    assert_eq!(
        Vec::from_iter(desk.files.keys()),
        ["Letters/Ada.txt", "Letters/Cy.txt", "dues.csv", "form.txt"]
    );

    let reply = desk.ask(More, "say by Friday", &["correction", "wording"], &["Dear [name], pay by Friday."]);
    assert!(reply.contains("> Dear Ada, pay by Friday."), "{reply}");
    assert_eq!(desk.files["Letters/Ada.txt"], "Dear Ada, pay by Friday.\n");
}

#[test]
fn documents_that_nothing_points_to_are_asked_about_and_tables_are_not_sorted() {
    let files = [("Crew lists/a.txt", "Ada"), ("Crew lists/b.txt", "Bo"), ("hours.csv", "who,n\nAda,2\n")];
    let mut desk = Desk::new(Scripted::default(), &files);
    let plan = " roster\nAction: sort\nFolder: {who}\nWhich: all\nwho (text): the name";
    let reply = desk.ask(Classify, "hours.csv by crew member", &[], &[plan, r#"SELECT sum("n") FROM t"#]);
    assert!(reply.starts_with("**2**"), "{reply}");

    desk.job = None;
    let reply = desk.ask(Classify, "The rosters by crew member", &[], &[plan]);
    assert!(reply.starts_with("I am not sure that you mean these files"), "{reply}");
    desk.ask(Chat, "yes", &["correction", "A"], &[plan, " Ada", " Bo"]);
    assert!(desk.files.contains_key("Crew lists/Bo/b.txt"), "{}", desk.said);
}

#[test]
fn a_value_that_no_file_has_is_named() {
    let mut desk = bills();
    let plan = " bill\nAction: sort\nFolder: {berth}\nWhich: all\nberth (text): the berth";
    let reply = desk.ask(Classify, "File the post by berth", &[], &[plan, " null", " null", " null"]);
    assert!(reply.starts_with("I did not find `berth` in enough of those files"), "{reply}");
}

#[test]
fn a_rename_that_is_taken_for_a_correction_leaves_the_files_sorted() {
    let mut desk = Desk::new(
        Scripted::default(),
        &[("Post/a.txt", "Bill, Holt, Oban"), ("Post/b.txt", "Bill, Vane, Cork")],
    );
    let sort = " bill\nAction: sort\nFolder: {town}\nWhich: all\ntown (text): its town";
    desk.ask(Classify, "File the post by town", &[], &[sort, " Oban", " Cork"]);
    let rename = " bill\nAction: rename\nName: {firm}\nWhich: all\nfirm (text): who sent it";
    desk.ask(Classify, "and name each by firm", &["correction"], &[rename, " Holt", " Vane"]);
    assert_eq!(Vec::from_iter(desk.files.keys()), ["Post/Cork/Vane.txt", "Post/Oban/Holt.txt"]);
}

#[test]
fn a_field_that_the_patterns_overlook_names_the_folders_and_a_word_for_a_folder_names_none() {
    let arranged = |plan: &str, values: &[&str]| {
        let files = [("Post/a.txt", "Holt, Oban"), ("Post/b.txt", "Vane, Wick")];
        let mut desk = Desk::new(Scripted::default(), &files);
        desk.ask(Classify, "Put the post in subfolders by town", &[], &[&[plan], values].concat());
        Vec::from_iter(desk.files.into_keys())
    };
    let both =
        " any\nAction: both\nFolder: {firm}\nName: {firm}\nWhich: all\nfirm (text): who\ntown (text): where";
    assert_eq!(
        arranged(both, &[" Holt", " Oban", " Vane", " Wick"]),
        ["Post/Oban/Holt.txt", "Post/Wick/Vane.txt"]
    );
    let nested = " any\nAction: sort\nFolder: {town}/subfolders\nWhich: all\ntown (text): where";
    assert_eq!(arranged(nested, &[" Oban", " Wick"]), ["Post/Oban/a.txt", "Post/Wick/b.txt"]);
}

#[test]
fn a_remark_does_not_have_files_sorted_by_a_field_that_it_never_speaks_of() {
    let mut desk =
        Desk::new(Scripted::default(), &[("Post/a.txt", "Holt, Oban"), ("Post/b.txt", "Vane, Wick")]);
    let by =
        |field| format!(" any\nAction: sort\nFolder: {{{field}}}\nWhich: all\n{field} (text): the {field}");
    desk.ask(Classify, "File the post by firm", &[], &[&by("firm"), " Holt", " Vane"]);
    let reply = desk.ask(Chat, "that looks odd", &["correction"], &[&by("town")]);
    assert!(reply.starts_with("I did not understand where"), "{reply}");
}

#[test]
fn the_files_of_the_largest_group_can_be_moved() {
    let mut desk = with_sheet();
    desk.ask(Calculate, "Who has charged most?", &["next"], &["no condition | firm with highest sum of sum"]);
    desk.ask(
        Move,
        "Put those in Dear",
        &["next", "Post/"],
        &[" those\nAction: sort\nFolder: Dear\nWhich: all"],
    );
    let moved = Vec::from_iter(desk.files.keys().filter(|path| path.contains("Dear/")));
    assert_eq!(moved, ["Post/Dear/a.pdf", "Post/Dear/b.pdf"]);
}

#[test]
fn after_a_table_only_a_view_on_its_files_has_them_moved() {
    let mut desk = with_sheet();
    let before = desk.files.clone();
    let reply =
        desk.ask(Classify, "break that down by firm", &["next"], &["no condition | sum of sum per firm"]);
    assert!(reply.contains("| Holt Ltd | 1240.5 |"), "{reply}");
    assert_eq!(desk.files, before);

    let plan = " any\nAction: sort\nFolder: {firm}\nWhich: all\nfirm (text): who sent it";
    desk.ask(Classify, "file them by firm", &["correction"], &["no condition | move the files", plan]);
    assert!(desk.files.contains_key("Post/Oban Rope/c.txt"), "{}", desk.said);
}

#[test]
fn a_mark_goes_before_the_old_names_of_the_half_that_is_asked_for() {
    let mut desk = with_sheet();
    desk.ask(Reconcile, "Which are not in bank.csv?", &["next"], &[]);
    let plan = " any\nAction: rename\nName: PAID {old name}\nWhich: all";
    desk.ask(Move, "Put PAID before the names of the paid ones", &["next"], &[plan, "paid: keep | same"]);
    let post = Vec::from_iter(desk.files.keys().filter(|path| path.starts_with("Post/")));
    assert_eq!(post, ["Post/PAID b.pdf", "Post/a.pdf", "Post/c.txt", "Post/torn.pdf"], "{}", desk.said);
}

#[test]
fn the_same_for_another_folder_leaves_the_first_as_it_was_sorted() {
    let files = [
        ("Post/a.txt", "Holt"),
        ("Post/b.txt", "Vane"),
        ("Permits/c.txt", "Oban"),
        ("Permits/d.txt", "Wick"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let by =
        |field| format!(" any\nAction: sort\nFolder: {{{field}}}\nWhich: all\n{field} (text): the {field}");
    desk.ask(Classify, "File the post by firm", &[], &[&by("firm"), " Holt", " Vane"]);
    desk.ask(More, "the same for the permits, by town", &["correction"], &[&by("town"), " Oban", " Wick"]);
    let sorted = ["Permits/Oban/c.txt", "Permits/Wick/d.txt", "Post/Holt/a.txt", "Post/Vane/b.txt"];
    assert_eq!(Vec::from_iter(desk.files.keys()), sorted);
}

#[test]
fn no_file_is_marked_for_a_condition_that_was_not_understood() {
    let mut desk = with_sheet();
    let plan = " any\nAction: rename\nName: LATE {old name}\nWhich: some";
    let reply = desk.ask(Move, "Put LATE before the names of the late ones", &["next"], &[plan]);
    assert!(reply.starts_with("I did not understand which"), "{reply}");
}

#[test]
fn the_label_that_files_are_sorted_by_leaves_none_of_them_out() {
    let files = [
        ("Post/a.txt", "Holt\nBoat: Sula"),
        ("Post/b.txt", "Vane, of Tern"),
        ("Post/c.txt", "Weir, of Wren"),
    ];
    let mut desk = Desk::new(Scripted::default(), &files);
    let plan = " any\nAction: sort\nFolder: {boat}\nWhich: all\nboat (text): its name";
    let replies = [plan, r#""boat": keep | move the files"#, " Sula", " Tern", " Wren"];
    let reply = desk.ask(Classify, "File the post by boat", &["boat"], &replies);
    assert!(reply.starts_with("Moved 3 files"), "{reply}");
}

#[test]
fn the_documents_are_moved_by_their_name_though_their_sheet_has_it_too() {
    let mut desk = with_sheet();
    desk.ask(
        Move,
        "Put the bills in Done",
        &["next", "chat", "spreadsheet"],
        &[" any\nAction: sort\nFolder: Done\nWhich: all"],
    );
    assert!(desk.files.contains_key("Post/Done/a.pdf"), "{}", desk.said);
}

fn with_three_moved() -> Desk<Scripted> {
    let mut desk = crate::bills::with_sheet();
    let pattern = " those\nAction: sort\nFolder: Done\nWhich: all";
    desk.ask(Move, "put those in Done", &["next", "documents"], &[pattern]);
    desk
}

#[test]
fn only_the_file_that_is_spoken_of_goes_back() {
    let mut desk = with_three_moved();
    let reply = desk.ask(Undo, "put theirs back", &[], &[]);
    assert!(reply.starts_with("I could not tell which"), "{reply}");
    desk.ask(Undo, "Oban has cancelled, put theirs back", &[], &[]);
    let paths = Vec::from_iter(desk.files.keys().filter(|path| path.starts_with("Post/")));
    assert_eq!(paths, ["Post/Done/a.pdf", "Post/Done/b.pdf", "Post/c.txt", "Post/torn.pdf"]);
}

#[test]
fn one_name_for_all_the_files_is_their_folders() {
    let mut desk = with_three_moved();
    let replies =
        [" those\nAction: sort\nFolder: Done\nWhich: all", " those\nAction: rename\nName: Paid\nWhich: all"];
    desk.ask(Edit, "it should be called Paid", &["correction"], &replies);
    assert!(
        ["a.pdf", "b.pdf", "c.txt"].iter().all(|name| desk.files.contains_key(&format!("Post/Paid/{name}"))),
        "{}",
        desk.said
    );
}

#[test]
fn the_unpaid_ones_are_those_that_a_correction_has_left() {
    let mut desk = crate::bills::with_sheet();
    desk.ask(Reconcile, "which are not in bank.csv?", &["next"], &["unpaid: keep | list"]);
    desk.ask(More, "without Oban", &["correction"], &[r#""Oban": remove | same"#]);
    let replies = [" bill\nAction: sort\nFolder: Due\nWhich: all", "unpaid: keep | move the files"];
    desk.ask(Move, "move those into Due", &["next"], &replies);
    assert_eq!(Vec::from_iter(desk.files.keys().filter(|path| path.contains("Due"))), ["Post/Due/a.pdf"]);
}

#[test]
fn a_folder_is_spelt_as_the_user_wrote_it() {
    let mut desk = with_sheet();
    desk.ask(Move, "Put those in Receipts", &["next"], &[" any\nAction: sort\nFolder: Receipt\nWhich: all"]);
    assert!(desk.files.contains_key("Post/Receipts/a.pdf"), "{}", desk.said);
}

#[test]
fn a_word_that_the_user_never_said_picks_no_file() {
    let mut desk = with_sheet();
    desk.ask(Reconcile, "Which are not in bank.csv?", &["next"], &[]);
    let replies = [" any\nAction: sort\nFolder: Chase\nWhich: all", r#""Holt": keep | move the files"#];
    desk.ask(Move, "shift them to Chase", &["next"], &replies);
    let moved = Vec::from_iter(desk.files.keys().filter(|path| path.contains("Chase/")).map(String::as_str));
    assert_eq!(moved, ["Post/Chase/a.pdf", "Post/Chase/c.txt"]);
}

#[test]
fn the_columns_of_the_result_before_make_no_pattern_for_a_message_that_names_a_folder() {
    let mut desk = with_sheet();
    desk.ask(Calculate, "the dearest?", &["next"], &["no condition | row with highest sum"]);
    let replies = [" bill\nAction: rename\nName: {firm} {sum}\nWhich: all", "Query"];
    desk.ask(Move, "its bill goes in Query", &["next"], &replies);
    assert!(
        desk.files.contains_key("Post/Query/a.pdf") && desk.files.contains_key("Post/b.pdf"),
        "{}",
        desk.said
    );
}

#[test]
fn a_month_that_the_model_overlooks_picks_the_files_and_no_word_near_it() {
    let mut desk = with_sheet();
    let views = [r#""due": keep | move the files"#, "day in March: keep | move the files"];
    let replies = [&[" bill\nAction: sort\nFolder: Old\nWhich: some"][..], &views].concat();
    desk.ask(Move, "the bills due in March go in Old", &["next", "due"], &replies);
    let moved = Vec::from_iter(desk.files.keys().filter(|path| path.contains("Old/")).map(String::as_str));
    assert_eq!(moved, ["Post/Old/c.txt"]);
}

#[test]
fn a_folder_that_a_reason_happens_to_name_is_not_moved_for_them() {
    let mut desk = with_sheet();
    desk.files.extend(["Board/a.txt", "Board/b.txt"].map(|path| (path.to_owned(), "Agenda".to_owned())));
    desk.ask(
        Move,
        "before the board meets, move them to Read",
        &["next"],
        &[" any\nAction: sort\nFolder: Read\nWhich: all"],
    );
    assert!(
        desk.files.contains_key("Post/Read/a.pdf") && desk.files.contains_key("Board/a.txt"),
        "{}",
        desk.said
    );
}

#[test]
fn a_message_that_may_mean_the_files_or_their_table_is_asked_about_and_the_answer_moves_them() {
    let mut desk = with_sheet();
    desk.ask(Calculate, "the dearest?", &["next"], &["no condition | row with highest sum"]);
    let before = desk.files.clone();
    desk.may_be_move = true;
    assert!(
        desk.ask(Create, "Put that in a folder called Check", &["next", "file"], &[]).contains("Do you mean")
    );
    assert_eq!(desk.files, before);
    desk.ask(Move, "move it to Check", &["next"], &[" those\nAction: sort\nFolder: Check\nWhich: all"]);
    assert!(desk.files.contains_key("Post/Check/a.pdf"), "{}", desk.said);
}
