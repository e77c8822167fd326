//! Looking at a project's files beside the chat.

use levpro::window::Request;
use levpro_tests::Reply;
use serde_json::json;

use crate::support::App;

#[test]
fn a_click_in_the_tree_shows_a_text_or_a_table_and_only_a_document_can_be_opened() {
    let mut app =
        App::in_project(&[("prices.csv", "item;price\n\"Tea; green\";4,50\n"), ("run.sh", "echo hello")]);
    app.click("Files");
    app.wait_for("run.sh");
    app.click("prices.csv");
    app.wait_for("Tea; green, ");
    app.click("Open in its own app");
    app.click("Show in folder");
    assert_eq!(app.requests, [Request::Open(app.path("shop/prices.csv")), Request::Open(app.path("shop"))]);

    app.click("run.sh");
    app.wait_for("echo hello");
    assert!(app.control("Open in its own app").is_none() && !app.shows("Tea; green"));
    app.click("Close the file");
    assert!(!app.shows("echo hello"));
}

#[test]
fn a_shown_file_follows_the_model_s_edit_and_its_undo() {
    let mut app = App::in_project(&[("hours.txt", "We open at seven.\n")]);
    app.click("Files");
    app.wait_until(|app| app.control("hours.txt").is_some());
    app.click("hours.txt");
    app.wait_for("We open at seven.");
    let edit = json!({ "path": "hours.txt", "edits": [{ "oldText": "seven", "newText": "nine" }] });
    app.model.reply(Reply::call("mcp_filesystem_edit_file", edit));
    app.click("Show or hide the sidebar");
    app.come_to_rest();
    app.click("Message");
    app.exchange("Open later", "Done.");
    app.wait_for("We open at nine.");
    app.click("Undo");
    app.wait_until(|app| !app.shows("We open at nine."));
}

#[test]
fn a_file_that_cannot_be_read_says_why_in_its_pane() {
    let mut app = App::in_project(&[("report.docx", "PK\u{3}\u{4} cut short")]);
    app.click("Files");
    app.wait_until(|app| app.control("report.docx").is_some());
    app.click("report.docx");
    app.wait_for("damaged");
    assert!(app.control("Close the file").is_some());
}

#[test]
fn suggestions_name_what_the_folder_holds() {
    let mut app = App::in_project(&[("sales.csv", "a,b\n1,2\n")]);
    app.wait_for("Draw a chart of sales.csv");
    assert!(!app.shows("Summarise"));
}
