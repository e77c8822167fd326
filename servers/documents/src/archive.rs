//! The ZIP archives of XML parts that office documents are.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::ReadError;

pub(crate) const SIGNATURE: &[u8] = b"PK\x03\x04";
const TEXT_PARTS: [&str; 6] = [".xml", ".rels", ".xhtml", ".html", ".htm", ".opf"];

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Each part's name and the size that it claims, in the archive's order.
    parts: Vec<(String, u64)>,
}

impl<'a> Archive<'a> {
    /// Refuses an archive whose text parts together pass the limit, before any is unpacked.
    pub(crate) fn open(bytes: &'a [u8], limit_mib: u64) -> Result<Self, ReadError> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut parts = Vec::new();
        for index in 0..zip.len() {
            let part = zip.by_index_raw(index).map_err(damaged)?;
            parts.push((part.name().map_err(damaged)?.into_owned(), part.size()));
        }
        let is_text = |name: &str| TEXT_PARTS.iter().any(|ending| name.ends_with(ending));
        let sizes = parts.iter().filter(|(name, _)| is_text(name)).map(|(_, size)| *size);
        if sizes.fold(0, u64::saturating_add) > limit_mib << 20 {
            return Err(ReadError::TooLarge { limit_mib });
        }
        Ok(Self { zip, parts })
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.parts.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Empty if there is no such part.
    pub(crate) fn xml(&mut self, name: &str) -> Result<String, ReadError> {
        let Some(index) = self.zip.index_for_name(name) else { return Ok(String::new()) };
        let mut bytes = Vec::new();
        let part = self.zip.by_index(index).map_err(damaged)?;
        let claimed = part.size();
        if part.take(claimed.saturating_add(1)).read_to_end(&mut bytes).map_err(damaged)? as u64 > claimed {
            return Err(damaged(format!("{name} is longer than it claims")));
        }
        levpro_workspace::decode_text(&bytes).ok_or_else(|| damaged(format!("{name} is not XML")))
    }

    /// A copy in which the chosen parts have passed through `change`.
    pub(crate) fn rewrite(
        &mut self,
        is_chosen: impl Fn(&str) -> bool,
        method: CompressionMethod,
        mut change: impl FnMut(&str) -> Result<String, quick_xml::Error>,
    ) -> Result<Vec<u8>, ReadError> {
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        for (index, name) in self.names().into_iter().enumerate() {
            if is_chosen(&name) {
                let xml = change(&self.xml(&name)?).map_err(damaged)?;
                copy.start_file(name, SimpleFileOptions::default().compression_method(method))
                    .map_err(damaged)?;
                copy.write_all(xml.as_bytes()).map_err(damaged)?;
            } else {
                copy.raw_copy_file(self.zip.by_index_raw(index).map_err(damaged)?).map_err(damaged)?;
            }
        }
        Ok(copy.finish().map_err(damaged)?.into_inner())
    }
}

pub(crate) fn damaged(reason: impl ToString) -> ReadError {
    ReadError::damaged("office", reason)
}
