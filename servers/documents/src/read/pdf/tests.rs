use lopdf::{Stream, dictionary};

use super::*;

/// A page for each content, all with the same annotations. A page can draw its own content as `/Self`.
fn pdf(contents: &[&str], annotations: Vec<Dictionary>) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let (pages, mut kids) = (document.new_object_id(), Vec::new());
    let annotations: Vec<Object> =
        annotations.into_iter().map(|one| document.add_object(one).into()).collect();
    let font = document
        .add_object(dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" });
    for content in contents {
        let content = document.add_object(Stream::new(dictionary! {}, content.as_bytes().to_vec()));
        kids.push(Object::from(document.add_object(dictionary! {
            "Type" => "Page", "Parent" => pages, "Contents" => content, "Annots" => annotations.clone(),
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Resources" => dictionary! { "Font" => dictionary! { "F" => font }, "XObject" => dictionary! { "Self" => content } },
        })));
    }
    document
        .set_object(pages, dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids });
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn at(pieces: &[(f32, f32, &str)]) -> String {
    pieces.iter().map(|(x, y, words)| format!("BT /F 12 Tf {x} {y} Td ({words}) Tj ET\n")).collect()
}

fn read(content: &str) -> String {
    crate::read::text("no extension", &pdf(&[content], Vec::new())).unwrap()
}

#[test]
fn a_table_drawn_by_columns_reads_by_rows_and_keeps_its_empty_cells() {
    let table = at(&[
        (50.0, 700.0, "Day"),
        (50.0, 685.0, "Monday"),
        (200.0, 700.0, "Paid"),
        (300.0, 700.0, "Owed"),
        (300.0, 685.0, "17"),
    ]);
    assert_eq!(read(&table), "Day\tPaid\tOwed\nMonday\t\t17\n");
}

#[test]
fn columns_of_prose_read_one_after_the_other() {
    let page = at(&[
        (50.0, 700.0, "The mill stood by"),
        (320.0, 700.0, "Nobody has lived in"),
        (50.0, 685.0, "the lower weir."),
        (320.0, 685.0, "it for years."),
    ]);
    assert_eq!(read(&page), "The mill stood by\nthe lower weir.\n\nNobody has lived in\nit for years.\n");
}

#[test]
fn overprinted_turned_and_invisible_text_each_read_once() {
    assert_eq!(read(&at(&[(50.0, 700.0, "Fee 110"), (50.3, 700.0, "Fee 110")])), "Fee 110\n");
    assert_eq!(read("BT /F 12 Tf 0 1 -1 0 100 50 Tm (Fee) Tj 0 -14 Td (110) Tj ET"), "Fee\n110\n");
    assert_eq!(read("BT 3 Tr /F 12 Tf 50 700 Td (Fee 110) Tj ET"), "Fee 110\n");
}

#[test]
fn what_was_filled_in_stands_beside_its_label() {
    let field = |kind: &str, y: i32, value: Object| {
        let rectangle = [110, y - 4, 300, y + 12].map(Object::from).to_vec();
        dictionary! { "Subtype" => "Widget", "FT" => kind, "V" => value, "Rect" => rectangle }
    };
    let fields = vec![field("Tx", 700, lopdf::text_string("Тверь")), field("Btn", 682, "Yes".into())];
    let form = pdf(&[&at(&[(50.0, 700.0, "Town:"), (50.0, 682.0, "Pets:")])], fields);
    assert_eq!(text(&form).unwrap(), "Town:\tТверь\nPets:\t☒\n");
}

#[test]
fn a_page_without_text_is_named_and_a_place_has_its_page() {
    let pages = [&*at(&[(50.0, 700.0, "One")]), "0 0 9 9 re f", &at(&[(50.0, 700.0, "Three")])];
    let read = text(&pdf(&pages, Vec::new())).unwrap();
    assert_eq!(read, "One\n\n[Page 2 has no text; it may be a scan.]\n\n[Page 3]\nThree\n");
    assert_eq!(["One", "[Page 3", "Three"].map(|words| page_at(&read, read.find(words).unwrap())), [1, 3, 3]);
}

#[test]
fn a_scan_and_a_broken_file_are_errors() {
    assert_eq!(text(&pdf(&["0 0 9 9 re f"], Vec::new())), Err(ReadError::Scan));
    assert!(text(&pdf(&["/Self Do"], Vec::new())).is_err());
    assert!(matches!(text(b"%PDF-1.5 cut short"), Err(ReadError::Damaged { .. })));
}
