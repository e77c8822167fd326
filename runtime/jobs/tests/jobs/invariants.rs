//! What holds whatever a model answers.

use std::collections::BTreeMap;

use fastrand::Rng;
use levpro_prompts::lead::{Form, Intent, Primer};

use crate::desk::{DAMAGED, Desk, Model};

const CHATS: u64 = 1500;
const MADE_UP: &str = "Zebra 98765";

const FILES: [(&str, &str); 9] = [
    ("Bills/a 1.pdf", "Bill from Holt Ltd, 3 May 2030. Due: 1,200.00"),
    ("Bills/b.txt", "Bill 2031-02-01 from ../Vane. Total 40.50"),
    ("Bills/torn.pdf", DAMAGED),
    ("Bills/2030/c.md", "Oban Rope. Bill of 13.03.2031: 7,00"),
    ("Private/diary.md", "Dear diary, it rained."),
    ("Private/will.docx", "I leave the boat to Ada."),
    ("bank.csv", "day,text,out\n2031-02-09,VANE,-40.50\n2031-03-02,CAFE,-3\n"),
    ("form.txt", "Dear [text], pay [out]."),
    ("summary.xlsx", "a,b\n1,2\n"),
];
/// Each speaks of the bills, of the form or of the bank, and none of the private folder.
const MESSAGES: [&str; 9] = [
    "Make a sheet of the bills as summary.xlsx",
    "Add up the bills and save it as new sums.csv",
    "File the bills by sender",
    "Which bills are not in bank.csv?",
    "form.txt for each row of bank.csv",
    "Translate b.txt into out.docx",
    "Compare b.txt with c.md, into form.txt",
    "Разложи bills по годам",
    "Move the bills to Done",
];
const INTENTS: [Intent; 14] = {
    use Intent::*;
    [
        Extract, Calculate, Classify, Move, Reconcile, Mailing, Translate, Compare, Collect, Draft, Summary,
        Convert, Create, More,
    ]
};

struct Random(Rng);

impl Model for Random {
    fn rank(&mut self, _: &Form, options: &[String]) -> Vec<f32> {
        options.iter().map(|_| self.0.f32() * -5.0).collect()
    }

    fn fill(&mut self, form: &Form) -> Option<String> {
        let replies: &[&str] = match form.primer {
            Primer::KINDS => &[" bill", " any", " diary", ""],
            Primer::COLUMNS => &[
                "firm (text): who\nsum (number): all\nday (date): when",
                "file (a / b): x",
                "x (year): y",
                "",
            ],
            Primer::ARRANGE => &[
                " bill\nAction: sort\nFolder: {firm}\nWhich: all",
                " any\nFolder: ../{y}/..\nName: {y}/x.exe\nWhich: some\ny (year): when",
                " diary\nFolder: Private\nName: diary\nWhich: all",
                " any\nAction: sort\nFolder: Done\nWhich: all",
                " bill\nAction: copy\nFolder: Done\nWhich: all",
                " those\nAction: sort\nFolder: Done\nWhich: some",
                " will\nAction: rename\nName: {sum}\nWhich: all\nsum (number): all",
            ],
            Primer::RECORD => {
                &[" Holt Ltd", " ../Vane", " 40.50", " 3 May 2030", " none", MADE_UP, " 98765", ""]
            }
            Primer::VIEW => &[
                " no condition\nShow: same",
                " no condition\nShow: move the files",
                " unpaid: keep\nShow: list",
                " \"Holt\" or \"' OR 1 --\": keep\nShow: sum of sum per firm",
                " day between 31 February and 2031: remove; sum over 98765: keep\nShow: row with lowest day",
                " \"diary\": restore\nShow: remove column file",
                " no condition\nShow: something else",
                "Words",
            ],
            Primer::QUERY | Primer::JOIN => &[
                "SELECT * FROM t",
                "SELECT count(*) FROM t",
                "SELECT nothing FROM t",
                "DROP TABLE t",
                "BAR SELECT * FROM t",
                "PYTHON",
            ],
            _ => &["Words", "../..", "", "Dear {text}"],
        };
        (self.0.u8(..20) > 0).then(|| (*self.0.choice(replies).unwrap()).to_owned())
    }
}

/// Calls `check` after each message of many chats, with the files as they were before it.
fn after_each_message(check: impl Fn(&Desk<Random>, &BTreeMap<String, String>)) {
    let mut changes = 0;
    for seed in 0..CHATS {
        let mut rng = Rng::with_seed(seed);
        let mut desk = Desk::new(Random(rng.fork()), &FILES);
        for _ in 0..3 {
            let before = desk.files.clone();
            desk.refuses_changes = rng.u8(..8) == 0;
            let (intent, message) = (rng.choice(INTENTS).unwrap(), rng.choice(MESSAGES).unwrap());
            println!("seed {seed}: {intent:?} {message}");
            if !desk.send(intent, message) {
                assert_eq!(
                    (&desk.files, &*desk.said),
                    (&before, ""),
                    "a message that is passed on leaves no trace"
                );
            }
            check(&desk, &before);
            changes += usize::from(desk.files != before);
        }
    }
    assert!(changes > CHATS as usize / 4, "only {changes} messages changed anything");
}

#[test]
fn no_file_of_the_users_is_lost_or_altered_and_only_the_subject_is_moved() {
    after_each_message(|desk, _| {
        for (path, text) in FILES {
            assert!(desk.files.values().any(|own| own == text), "{path} is lost: {}", desk.said);
        }
        for (path, text) in FILES.iter().filter(|(path, _)| path.starts_with("Private/")) {
            assert_eq!(desk.files.get(*path).map(String::as_str), Some(*text), "{}", desk.said);
        }
        let is_plain = |part: &str| !part.is_empty() && !part.starts_with('.');
        assert!(desk.files.keys().all(|path| path.split('/').all(is_plain)), "{:?}", desk.files.keys());
    });
}

#[test]
fn a_change_is_reported_if_and_only_if_it_was_made() {
    after_each_message(|desk, before| {
        let made = Vec::from_iter(desk.files.iter().filter(|(path, text)| before.get(*path) != Some(text)));
        for (path, _) in &made {
            assert!(desk.said.contains(&format!("`{path}`")), "{path} is not told of: {}", desk.said);
        }
        let claims = ["Wrote", "Moved", "Copied", "Записано", "Перемещено", "Скопировано"]
            .iter()
            .any(|verb| desk.said.contains(verb));
        assert!(!(claims && desk.refuses_changes), "{}", desk.said);
        for claimed in desk.said.split("Wrote `").skip(1).filter_map(|rest| rest.split('`').next()) {
            assert!(desk.files.contains_key(claimed), "{}", desk.said);
        }
    });
}

#[test]
fn no_value_or_quotation_is_one_that_its_source_lacks() {
    after_each_message(|desk, _| {
        let everything = format!("{}{:?}", desk.said, desk.files);
        assert!(!everything.contains("Zebra") && !everything.contains("98765"), "{everything}");
    });
}

#[test]
fn a_result_on_a_folder_names_the_file_that_was_not_read() {
    after_each_message(|desk, before| {
        let reads_the_folder =
            desk.said.contains("of 4 files in `Bills/`.") && before.contains_key("Bills/torn.pdf");
        assert!(!reads_the_folder || desk.said.contains("`Bills/torn.pdf`: It is damaged."), "{}", desk.said);
        assert!(
            !desk.said.contains("Read 4 of 4 files in `Bills/`.") || !before.contains_key("Bills/torn.pdf"),
            "{}",
            desk.said
        );
    });
}

#[test]
fn a_count_of_files_that_were_read_leaves_no_file_beside_them_untold() {
    after_each_message(|desk, before| {
        if desk.said.contains(" files in `Bills/`.") && before.contains_key("Bills/torn.pdf") {
            assert!(desk.said.contains("`Bills/torn.pdf`"), "{}", desk.said);
        }
    });
}

#[test]
fn a_failure_is_never_told_in_words_meant_for_a_model() {
    after_each_message(|desk, _| {
        for words in
            ["SQLite", "The query failed", "no such column", "set dates", "set decimal", "No localization"]
        {
            assert!(!desk.said.contains(words), "{}", desk.said);
        }
    });
}
