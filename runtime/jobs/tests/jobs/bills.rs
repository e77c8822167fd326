//! The folders of bills on which several kinds of job are tried.

use levpro_prompts::lead::Intent::Extract;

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

pub(crate) fn bills() -> Desk<Scripted> {
    let files = [
        ("Post/a.pdf", "Bill from Holt Ltd, 3 May 2030. Due: £1,200.00"),
        ("Post/b.pdf", "HOLT LTD.\nBill 2031-02-01\nTotal 40.50"),
        ("Post/c.txt", "Oban Rope. Bill of 13.03.2031: 7,00 GBP"),
        ("Post/torn.pdf", DAMAGED),
        ("bank.csv", "day,text,out\n2031-02-09,DD HOLT,-40.50\n2031-03-02,CAFE,-3\n"),
    ];
    Desk::new(Scripted::default(), &files)
}

pub(crate) fn with_sheet() -> Desk<Scripted> {
    let mut desk = bills();
    let replies = [&PLAN[..], &VALUES].concat();
    desk.ask(Extract, "A sheet of the post, as Spring bills.xlsx", &["Post/", "Spring bills.xlsx"], &replies);
    desk
}

pub(crate) fn sheet_of(files: &[(&str, &str)], preferred: &[&str], replies: &[&str]) -> Desk<Scripted> {
    let mut desk = Desk::new(Scripted::default(), files);
    let preferred = [preferred, &["Post/", "all.xlsx"]].concat();
    desk.ask(Extract, "A sheet of the bills in Post, as all.xlsx", &preferred, replies);
    desk
}
