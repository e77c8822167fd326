//! Converts a model of the SmolLM2, SmolLM3 or SmolVLM family, or the embedder, from safetensors to GGUF.

mod metadata;
mod modern_bert;
mod projector;
mod weights;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use safetensors::SafeTensors;
use tempfile::NamedTempFile;

use crate::gguf;
use metadata::{Config, Settings};
use weights::Layouts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantisation {
    /// About 4.5 bits a weight. The embedding, which is also the output layer, keeps 6 or 8.
    Q4_0,
    /// About 8.5 bits a weight.
    Q8_0,
}

#[derive(Debug, thiserror::Error)]
pub enum ConvertError {
    #[error("{} cannot be read: {source}. Download the model again.", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{} is damaged: {reason}. Download the model again.", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error(
        "Only models like SmolLM2 and SmolLM3 can be converted, and this one {0}. Choose a GGUF build of it."
    )]
    Unsupported(String),
    #[error("{} cannot be written: {source}. Check the folder's free space and permissions.", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("The conversion was cancelled.")]
    Cancelled,
}

impl ConvertError {
    fn read(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read { path: path.to_owned(), source }
    }

    fn damaged(path: &Path, reason: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }
}

/// Writes `target` from the config.json, tokenizer.json, tokenizer_config.json and *.safetensors in
/// `source_dir`, and SmolLM3's chat_template.jinja. The target appears whole or not at all. A model that
/// sees also gets its projector, beside the target and with `mmproj-` before its name.
///
/// `progress` gets the bytes of weights written and their total, and cancels by returning false.
pub fn convert(
    source_dir: &Path,
    target: &Path,
    quantisation: Quantisation,
    progress: &mut dyn FnMut(u64, u64) -> bool,
) -> Result<(), ConvertError> {
    let name = target.file_stem().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(&format!("-{quantisation:?}"));
    let (metadata, layout) = match modern_bert::Config::read(source_dir)? {
        Some(config) => (config.settings(source_dir)?, config.layout()),
        None => {
            let config = Config::read(source_dir)?;
            if config.sees {
                let eyes = projector::Config::read(source_dir)?;
                let file = format!("mmproj-{}", target.file_name().unwrap_or_default().to_string_lossy());
                write(
                    source_dir,
                    &target.with_file_name(file),
                    &eyes.settings(),
                    eyes.layout(),
                    Quantisation::Q8_0,
                    progress,
                )?;
            }
            (metadata::describe(source_dir, name, &config, quantisation)?, weights::smollm_layout(&config))
        }
    };
    write(source_dir, target, &metadata, layout, quantisation, progress)
}

fn write(
    source_dir: &Path,
    target: &Path,
    metadata: &Settings,
    layout: Layouts,
    quantisation: Quantisation,
    progress: &mut dyn FnMut(u64, u64) -> bool,
) -> Result<(), ConvertError> {
    let files = map_safetensors(source_dir)?;
    let shards = files
        .iter()
        .map(|(path, bytes)| {
            SafeTensors::deserialize(bytes).map_err(|error| ConvertError::damaged(path, error))
        })
        .collect::<Result<Vec<_>, _>>()?;
    let weights = weights::plan(source_dir, layout, &shards, quantisation)?;

    let failed = |source| ConvertError::Write { path: target.to_owned(), source };
    let folder = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut out = start_output(folder).map_err(failed)?;
    out.write_all(&gguf::write_header(metadata, weights.iter().map(|weight| &weight.tensor)))
        .map_err(failed)?;

    let total = weights.iter().map(|weight| weight.tensor.size).sum();
    let mut written = 0;
    for weight in &weights {
        for slab in weight.slabs() {
            let Some(slab) = slab else {
                let reason = format!("{} holds values that are not numbers", weight.tensor.name);
                return Err(ConvertError::damaged(source_dir, reason));
            };
            out.write_all(&slab).map_err(failed)?;
            written += slab.len() as u64;
            if !progress(written, total) {
                return Err(ConvertError::Cancelled);
            }
        }
        out.write_all(&gguf::padding(weight.tensor.size)).map_err(failed)?;
    }
    out.as_file().sync_all().map_err(failed)?;
    out.persist(target).map_err(|error| failed(error.error))?;
    Ok(())
}

/// Makes a locked temporary file, and deletes those that killed conversions left unlocked.
fn start_output(folder: &Path) -> io::Result<NamedTempFile> {
    const PREFIX: &str = ".converting-";
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    let out = NamedTempFile::with_prefix_in(PREFIX, folder)?;
    // Where files cannot be locked, nothing is deleted either.
    let _ = out.as_file().try_lock();
    Ok(out)
}

#[allow(unsafe_code)]
fn map_safetensors(folder: &Path) -> Result<Vec<(PathBuf, Mmap)>, ConvertError> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(ConvertError::read(folder))? {
        let path = entry.map_err(ConvertError::read(folder))?.path();
        if path.extension().is_some_and(|extension| extension == "safetensors") {
            let file = File::open(&path).map_err(ConvertError::read(&path))?;
            // SAFETY: a download is renamed into place when it is complete, and never changed after.
            let bytes = unsafe { Mmap::map(&file) }.map_err(ConvertError::read(&path))?;
            files.push((path, bytes));
        }
    }
    if files.is_empty() {
        return Err(ConvertError::read(&folder.join("model.safetensors"))(io::ErrorKind::NotFound.into()));
    }
    Ok(files)
}
