//! How a message is labelled and split, whatever small talk it has.

use levpro_prompts::lead::{Evidence, Form, Intent};

use crate::desk::{Desk, Model};

/// It takes whatever has "thanks" for small talk, and always sees a second job.
struct Swayed;

impl Model for Swayed {
    fn rank(&mut self, form: &Form, options: &[String]) -> Vec<f32> {
        let request = form.request();
        let message = request.rsplit("\n\n").next().unwrap();
        let labels = [
            ("thanks", " chat"),
            ("spreadsheet", " tabulate"),
            ("csv", " tabulate"),
            ("переименуй", " classify"),
            ("", " chat"),
        ];
        let (_, label) = labels.into_iter().find(|(word, _)| message.contains(word)).unwrap();
        options.iter().map(|option| if option == label || option == " then" { 0.0 } else { -20.0 }).collect()
    }

    fn fill(&mut self, form: &Form) -> Option<String> {
        let request = form.request();
        let message = request.rsplit("\n\n").next()?.split('"').nth(1)?;
        Some(message.split(". Many thanks").next()?.to_owned())
    }
}

/// With how many forms the model had to fill.
fn parts(message: &str) -> (Vec<(Intent, String)>, usize) {
    let (mut desk, evidence) = (Desk::new(Swayed, &[]), Evidence { is_first: true, is_on_tables: false });
    let parts = futures::executor::block_on(levpro_jobs::split(&mut desk, message, evidence)).unwrap();
    (parts.into_iter().map(|part| (part.verdict.intent, part.text)).collect(), desk.asked.len())
}

#[test]
fn a_request_is_labelled_without_its_small_talk_and_keeps_all_its_words() {
    let message = "make a spreadsheet of the permits. Many thanks";
    assert_eq!(parts(message).0, [(Intent::Extract, message.to_owned())]);
}

#[test]
fn mere_small_talk_is_not_copied_out() {
    assert_eq!(parts("Good morning, thanks!"), (vec![(Intent::Chat, "Good morning, thanks!".to_owned())], 0));
}

#[test]
fn a_closing_remark_does_not_hide_the_second_job() {
    let (parts, _) = parts("Сделай csv по анкетам, а потом переименуй их по фамилии, а то не найти ничего");
    assert_eq!(Vec::from_iter(parts.iter().map(|(intent, _)| *intent)), [Intent::Extract, Intent::Classify]);
}
