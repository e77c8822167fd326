use levpro_catalog::{Catalog, Choices, DataFolder};
use levpro_workspace::Workspace;
use serde_json::Value;

use super::choices::Sources;
use super::clues::Clues;
use super::plan::best_steps;

fn clues(request: &str) -> Clues {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("old/node_modules")).unwrap();
    for (path, text) in [
        ("notes.txt", "The boiler is serviced in May."),
        ("old/notes.txt", "The car is serviced in June."),
        ("my-notes.txt", ""),
        ("old/Car_Insurance.pdf", ""),
        ("old/node_modules/boiler.js", "boiler"),
        ("дом.md", "Ключи лежат у соседки."),
    ] {
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    Clues::gather(request, &["добав".to_owned()], &Workspace::open(folder.path(), None).unwrap())
}

#[track_caller]
fn check(choices: Choices, request: &str, previous_result: &str, expected: &[&str]) {
    let list = Sources { clues: &clues(request), previous_result }.list(&choices);
    assert_eq!(Value::from(list), Value::from(expected));
}

/// The last tool of the plan, when the router gives these shares.
fn last_tool(request: &str, shares: &[(&str, f32)]) -> Option<String> {
    last_tool_for(&clues(request), shares)
}

fn last_tool_for(clues: &Clues, shares: &[(&str, f32)]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let catalog = Catalog::sync(&DataFolder::open(folder.path()).unwrap()).unwrap();
    let shares = shares.iter().map(|(label, share)| ((*label).to_owned(), *share)).collect();
    let steps = best_steps(&shares, &Vec::from_iter(catalog.servers()), clues);
    steps.last().map(|step| step.tools[0].clone())
}

#[test]
fn files_are_named_in_any_case_and_with_or_without_the_extension() {
    check(Choices::NamedFiles, "Open My-Notes.txt.", "", &["my-notes.txt"]);
    check(Choices::NamedFiles, "Where is the car insurance?", "", &["old/Car_Insurance.pdf"]);
    check(Choices::NamedFiles, "Compare old/notes.txt with дом.md", "", &["old/notes.txt", "дом.md"]);
    check(Choices::NamedFiles, "Read notes.txt", "", &["notes.txt"]);
}

#[test]
fn a_name_that_does_not_exist_is_not_taken_for_a_similar_one() {
    check(Choices::LikelyFiles, "Create notes.md about the boiler", "", &[]);
    check(Choices::NewFiles, "Create Notes.md in old, for a@b.com", "", &["old/Notes.md"]);
    assert!(!clues("What is 3.14 times 2, e.g. rounded?").has_file_name());
}

#[test]
fn with_no_name_the_rarest_words_pick_the_file() {
    check(Choices::NamedFiles, "When is the boiler serviced?", "", &["notes.txt"]);
    check(Choices::LikelyFiles, "Что у соседей?", "", &["дом.md"]);
    check(Choices::NamedFiles, "Что у соседей?", "", &[]);
    check(Choices::LikelyFiles, "What is the capital of Peru?", "", &[]);
}

#[test]
fn a_move_keeps_the_name_and_a_rename_keeps_the_folder() {
    check(Choices::Destinations, "Move дом.md to old", "", &["old/дом.md"]);
    check(Choices::Destinations, "Rename Car_Insurance.pdf to car.pdf", "", &["old/car.pdf"]);
    check(Choices::Destinations, "Move дом.md to new/home.md", "", &["new/home.md"]);
    check(Choices::Destinations, "Move дом.md to a new folder", "", &[]);
}

#[test]
fn searches_and_symbols_come_from_the_request() {
    check(Choices::Patterns, "Any PDFs or Markdown here?", "", &["*.md", "*.pdf"]);
    check(
        Choices::Identifiers,
        "Who calls `run` or parse_line in TcpStream?",
        "",
        &["run", "parse_line", "TcpStream"],
    );
    check(Choices::Identifiers, "Where is main?", "", &["Where", "is", "main"]);
}

#[test]
fn an_edit_quotes_a_line_or_a_value_and_an_addition_quotes_a_unique_end() {
    let text = "colour = red\nsize = 3\n";
    check(Choices::Quotes, "Make the colour blue, not red", text, &["colour = red", "red"]);
    check(Choices::Ending, "", text, &["size = 3"]);
    check(Choices::Ending, "", "a\nend\nb\nend\n\n", &["b\nend"]);
    check(Choices::LongerEnding, "Добавь 2 сыра в дом.md", "a", &["a\n2", "a\nсыра", "a\n2 сыра"]);
    check(Choices::LongerEnding, "Add cheese", "a", &[]);
    check(Choices::Ending, "", "", &[]);
}

#[test]
fn clues_tip_a_doubtful_label_and_leave_a_sure_one() {
    let doubtful = [("explain", 0.6), ("create file", 0.3), ("read file", 0.08), ("move file", 0.02)];
    assert_eq!(last_tool("What is love?", &doubtful), None);
    assert_eq!(last_tool("When is the boiler serviced?", &doubtful).unwrap(), "read_text_file");
    assert_eq!(last_tool("Переименуй дом.md в home.md", &doubtful).unwrap(), "move_file");
    assert_eq!(last_tool("How is a boiler serviced?", &[("explain", 0.999), ("read file", 0.001)]), None);
}

#[test]
fn clues_alone_never_lead_to_a_change() {
    let shares = [("advise", 0.6), ("edit file", 0.39), ("read file", 0.01)];
    assert_eq!(last_tool("Ключи у соседки?", &shares).unwrap(), "read_text_file");
    assert_eq!(last_tool("Can you fix notes.txt?", &shares).unwrap(), "edit_file");
    assert_eq!(last_tool("notes.txt", &[("greet", 0.9), ("edit file", 0.1)]), None);
}

#[test]
fn a_question_beside_an_attachment_is_answered_from_it_unless_work_is_asked_for() {
    let shares = [("calculate", 0.8), ("explain", 0.2)];
    let attached = |request| Clues { has_attachment: true, ..clues(request) };
    assert_eq!(last_tool("How long is the lease?", &shares).unwrap(), "execute");
    assert_eq!(last_tool_for(&attached("How long is the lease?"), &shares), None);
    assert_eq!(last_tool_for(&attached("Calculate the rent for a year"), &shares).unwrap(), "execute");
}

#[test]
fn a_start_goes_by_the_type_of_the_named_file() {
    let starts = Choices::StartsByFile(
        [("txt".into(), "open({file})".into()), (String::new(), "other".into())].into(),
    );
    let start = |request| Sources { clues: &clues(request), previous_result: "" }.start(&starts).unwrap();
    assert_eq!(
        ["Plot my-notes.txt", "Plot дом.md", "Plot a sine"].map(start),
        [r#"open("my-notes.txt")"#, "other", "other"]
    );
}

#[test]
fn a_named_agent_gets_the_request_word_for_word_and_a_mere_mention_gets_nothing() {
    let request = "Ask opencode to tidy notes.txt";
    assert_eq!(last_tool(request, &[("delegate work", 0.1), ("edit file", 0.6)]).as_deref(), Some("run"));
    check(Choices::Request, request, "", &[request]);
    let shares = [("delegate work", 0.02), ("edit file", 0.6)];
    assert_eq!(last_tool("Change the user agent in notes.txt", &shares).as_deref(), Some("edit_file"));
}
