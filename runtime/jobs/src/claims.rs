//! Keeps a model's word that it has changed a file from the user. Only the host can know that, and it says so itself.

use std::sync::LazyLock;

use regex::RegexSet;

use crate::Language;

const ENDS: [char; 4] = ['\n', '。', '！', '？'];

/// A claim has both: a change that is told as just done, and a word for a file.
static SIGNS: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
    let done = "saved|wrote|written|created|moved|renamed|copied|filed|converted|exported|added|appended|edited|updated|\
                changed|replaced|deleted|removed|sorted|stored|put|made|translated|merged|generated";
    let change = [
        format!(r"(^\W*|\bi(['’]ve| have)?( \w+ly| now| also| just)? )({done})\b"),
        format!(r"\bi(['’]ve| have)? (\w+ed|read|took|found)\b.*\b(and|then) ({done})\b"),
        format!(r"\b(ha(s|ve)( now)? been|(is|are)( now)?)( \w+ly)? ({done})\b"),
        // Nothing comes of a promise either, since the turn ends with it.
        r"\bi(['’]ll| will)( now)? (save|move|rename|copy|convert|delete|remove|put)\b".into(),
        r"(^\W*|\bя (\w+ )?|\bя .* и )(сохранил|записал|создал|переместил|перен[её]сл?|переименовал|разложил|скопировал|изменил|добавил|обновил|удалил)а?\b".into(),
        r"\b(сохран[её]н|записан|создан|перемещ[её]н|переименован|скопирован|обновл[её]н|добавлен|удал[её]н)[аоы]?\b".into(),
        r"\b(ich habe|wurden?)\b.*\b(gespeichert|erstellt|verschoben|umbenannt|geändert|gelöscht|hinzugefügt)\b".into(),
        r"\b(he|se han?) (guardado|creado|movido|renombrado|añadido|actualizado|eliminado)\b".into(),
        "已经?.{0,20}(保存|创建|移动|重命名|写入|添加|更新|删除)".into(),
    ];
    let file = r"\w\.[a-z]{2,4}\b|\b(files?|folders?|(spread)?sheets?|workbook|documents?|table)\b|файл|папк|таблиц|документ|datei|ordner|tabelle|archivo|carpeta|hoja|文件|表格|^\W*(i\S* )?(have )?\w+( it| them| that)?\W*$";
    RegexSet::new([format!("(?i){}", change.join("|")), format!("(?i){file}")]).ok()
});

/// Passes a reply on sentence by sentence, in a turn that has changed nothing.
#[derive(Default)]
pub struct ClaimFilter {
    sentence: String,
    has_passed: bool,
    has_dropped: bool,
}

impl ClaimFilter {
    /// What may be shown now.
    pub fn push(&mut self, text: &str) -> String {
        let mut shown = String::new();
        for letter in text.chars() {
            if self.sentence.ends_with(ENDS)
                || (letter.is_whitespace() && self.sentence.ends_with(['.', '!', '?']))
            {
                shown += &self.end_sentence();
            }
            self.sentence.push(letter);
        }
        shown
    }

    /// The rest, and the host's own word in place of any claim.
    pub fn finish(mut self, language: Language) -> String {
        let mut shown = self.end_sentence();
        if self.has_dropped {
            shown += if self.has_passed { "\n\n" } else { "" };
            shown += &t!(language, "changed-nothing");
        }
        shown
    }

    fn end_sentence(&mut self) -> String {
        let sentence = std::mem::take(&mut self.sentence);
        if SIGNS.as_ref().is_some_and(|signs| signs.matches(sentence.trim()).matched_all()) {
            self.has_dropped = true;
            return String::new();
        }
        self.has_passed |= !sentence.trim().is_empty();
        sentence
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLAIMS: [&str; 12] = [
        "I'll move the guides into the Handover folder.",
        "I checked the figures, and saved them as `costs.xlsx`.",
        "Я перевёл письмо и сохранил его в файл.",
        "I've saved it in the spreadsheet.",
        "I have now added the row to costs.xlsx.",
        "The file has been successfully renamed!",
        "Saved.",
        "I moved them.",
        "Я уже сохранил это в файл.",
        "Таблица обновлена.",
        "Ich habe die Datei gespeichert.",
        "已将结果保存到文件。",
    ];
    const FACTS: [&str; 5] = [
        "The meeting has been moved to 9.30 on Friday.",
        "It is in notes/plan.md.",
        "I did not find that in your files.",
        "Завод создан в 1961 году.",
        "Ada wrote the document.",
    ];

    #[test]
    fn no_claim_is_shown_and_every_fact_is_however_the_reply_is_cut_into_pieces() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let all = [&CLAIMS[..], &FACTS].concat();
            let sentences = Vec::from_iter((0..rng.usize(1..5)).map(|_| *rng.choice(&all).unwrap()));
            let letters = Vec::from_iter(sentences.join(if rng.bool() { " " } else { "\n" }).chars());
            let mut filter = ClaimFilter::default();
            let pieces = letters.chunks(rng.usize(1..9)).map(|piece| filter.push(&String::from_iter(piece)));
            let shown = String::from_iter(pieces) + &filter.finish(Language::English);
            for sentence in &sentences {
                assert_eq!(shown.contains(sentence), FACTS.contains(sentence), "{sentence} in {shown}");
            }
            assert_eq!(shown.contains("changed no file"), sentences.iter().any(|it| CLAIMS.contains(it)));
        }
    }
}
