//! E-mail, as EML or as Outlook's MSG: the headers that people read, the body, and the attachments' names.

use mail_parser::{Address, MessageParser, MimeHeaders, PartType};
use msg_parser::{Outlook, Person};

use super::html_text;
use crate::ReadError;

pub(super) fn eml(bytes: &[u8]) -> Result<String, ReadError> {
    let message = MessageParser::default().parse(bytes);
    eml_text(&message.ok_or_else(|| ReadError::damaged("EML", "it has no headers"))?)
}

fn eml_text(message: &mail_parser::Message) -> Result<String, ReadError> {
    let people = |address: Option<&Address>| {
        let all = address.into_iter().flat_map(Address::iter);
        list(all.map(|one| person(one.name().unwrap_or_default(), one.address().unwrap_or_default())))
    };
    let mut parts = Vec::new();
    for part in message.text_bodies() {
        match &part.body {
            PartType::Html(html) => parts.push(html_text(html)?),
            PartType::Text(text) => parts.push(text.to_string()),
            _ => {}
        }
    }
    for forwarded in message.attachments().filter_map(|part| part.message()) {
        parts.push(eml_text(forwarded)?);
    }
    let names = message.attachments().filter_map(|part| part.attachment_name()).map(str::to_owned);
    let headers = [
        people(message.from()),
        people(message.to()),
        people(message.cc()),
        message.date().map(|date| date.to_rfc3339()).unwrap_or_default(),
        message.subject().unwrap_or_default().to_owned(),
        list(names),
    ];
    Ok(letter(headers, &parts.join("\n\n")))
}

pub(super) fn msg(bytes: &[u8]) -> Result<String, ReadError> {
    let message = Outlook::from_slice(bytes).map_err(|error| ReadError::damaged("MSG", error))?;
    let people = |all: &[Person]| list(all.iter().map(|one| person(&one.name, &one.email)));
    let body = if !message.body.trim().is_empty() {
        message.body.clone()
    } else if !message.html.is_empty() {
        html_text(&message.html)?
    } else if let Some(html) = message.html_from_rtf() {
        html_text(&html)?
    } else {
        message.rtf_decompressed().map_or(Ok(String::new()), |rtf| super::text("", &rtf))?
    };
    let headers = [
        person(&message.sender.name, &message.sender.email),
        people(&message.to),
        people(&message.cc),
        message.client_submit_time.clone(),
        message.subject.clone(),
        list(message.attachments.iter().map(|file| file.long_file_name.clone())),
    ];
    Ok(letter(headers, &body))
}

fn letter(headers: [String; 6], body: &str) -> String {
    let labels = ["From", "To", "Cc", "Date", "Subject", "Attachments (not read)"];
    let filled = labels.into_iter().zip(headers).filter(|(_, value)| !value.is_empty());
    let headers: String = filled.map(|(label, value)| format!("{label}: {value}\n")).collect();
    format!("{headers}\n{}\n", body.replace("\r\n", "\n").replace('\0', "").trim())
}

fn person(name: &str, address: &str) -> String {
    if name.is_empty() || address.is_empty() {
        format!("{name}{address}")
    } else {
        format!("{name} <{address}>")
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_and_body_are_decoded_and_attachments_named() {
        let mail = "From: a@shop.example\r\nSubject: =?utf-8?B?0KHRh9GR0YI=?=\r\n\
            Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: text/html; charset=windows-1252\r\n\
            Content-Transfer-Encoding: quoted-printable\r\n\r\n<style>p{}</style><p>Pay =8020</p>\r\n--b\r\n\
            Content-Type: application/pdf\r\nContent-Disposition: attachment; filename=bill.pdf\r\n\r\nAAAA\r\n--b--";
        let expected = "From: a@shop.example\nSubject: Счёт\nAttachments (not read): bill.pdf\n\nPay €20\n";
        assert_eq!(eml(mail.as_bytes()).unwrap(), expected);
    }
}
