//! A model's second file, by which it sees pictures.

use std::path::{Path, PathBuf};

use super::{InstalledModel, gguf_name, installed, list};
use crate::DataFolder;
use crate::folder::{children, file_name};

/// After a model's id, it names that model's projector.
pub const PROJECTOR_SUFFIX: &str = ":mmproj";

/// The name of a projector that belongs to one file.
pub(super) fn name_for(model_file: &str) -> String {
    format!("mmproj-{model_file}")
}

pub(super) fn is_projector(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    name.contains("mmproj") && name.ends_with(".gguf")
}

/// The one that is named after the model, or else any in a folder that holds only editions of that model.
pub fn projector_of(model: &Path) -> Option<PathBuf> {
    let own = model.with_file_name(name_for(&file_name(model)));
    if own.is_file() {
        return Some(own);
    }
    let names = Vec::from_iter(children(model.parent()?).iter().map(|path| file_name(path)));
    let is_taken = |name: &str| list().iter().any(|listed| name_for(listed.file) == name);
    let found = names.iter().find(|name| is_projector(name) && !is_taken(name))?;
    let wanted = family(&file_name(model));
    names
        .iter()
        .map(|name| family(name))
        .all(|other| other.is_none() || other == wanted)
        .then(|| model.with_file_name(found))
}

/// The installed models that have a projector, the smallest first.
pub fn seeing(folder: &DataFolder) -> Vec<InstalledModel> {
    let mut models = installed(folder);
    models.retain(|model| projector_of(&model.path).is_some());
    models.sort_by_key(|model| model.bytes);
    models
}

/// A model's name up to its quantisation.
fn family(file: &str) -> Option<String> {
    let stem = gguf_name::model_stem(file)?.to_ascii_uppercase();
    let end = gguf_name::quantisation(file).and_then(|label| stem.rfind(&label)).unwrap_or(stem.len());
    Some(stem[..end].trim_end_matches("UD-").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projector_is_not_lent_to_a_stranger_in_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| {
            std::fs::write(folder.path().join(name), "").unwrap();
            folder.path().join(name)
        };
        let (model, _, shared) = (file("eye-Q4_0.gguf"), file("eye-Q8_0.gguf"), file("mmproj-F16.gguf"));
        assert_eq!(projector_of(&model), Some(shared));
        let stranger = file("blind-Q4_0.gguf");
        assert_eq!((projector_of(&model), projector_of(&stranger)), (None, None));
        let own = file("mmproj-eye-Q4_0.gguf");
        assert_eq!((projector_of(&model), projector_of(&stranger)), (Some(own), None));
    }
}
