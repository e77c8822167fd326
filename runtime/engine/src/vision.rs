//! Pictures as a model's input, through llama.cpp's mtmd.
//!
//! A picture fills positions that have no tokens. Each gets a negative one, made from the picture's mark, so that
//! the caches can compare prompts as ever.

#![allow(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::error::Error;
use std::ffi::{CStr, CString};
use std::io::Cursor;
use std::path::PathBuf;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::slice;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{DynamicImage, ImageDecoder, ImageReader, Rgb, RgbImage};
use llama_cpp_2::token::LlamaToken;
use llama_cpp_sys_2 as sys;
use sha2::{Digest, Sha256};

use crate::model::Model;
use crate::protocol::{EngineError, Picture};
use crate::{backend, machine};

/// Each prompt of a chat brings all its pictures again.
const KEPT_PICTURES: usize = 16;
/// Two tiles a side, each of which takes a CPU seconds.
const LONGEST_SIDE: u32 = 1100;
/// A thinner picture would be scaled to nothing.
const MOST_ELONGATION: u32 = 32;

pub(crate) struct Vision {
    path: PathBuf,
    projector: OnceCell<Result<Projector, String>>,
    /// By mark, the latest first.
    kept: RefCell<VecDeque<(String, Rc<CutPicture>)>>,
}

struct Projector(NonNull<sys::mtmd_context>);

/// A picture as its model wants it: in tiles, between tokens of text.
#[derive(Default)]
pub(crate) struct CutPicture {
    pub tokens: Vec<LlamaToken>,
    pub tiles: Vec<Tile>,
}

pub(crate) struct Tile {
    pub tokens: Vec<LlamaToken>,
    /// It lives as long as the model.
    projector: NonNull<sys::mtmd_context>,
    chunk: NonNull<sys::mtmd_input_chunk>,
}

pub(crate) fn is_of_picture(token: LlamaToken) -> bool {
    token.0 < 0
}

impl Vision {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, projector: OnceCell::new(), kept: RefCell::default() }
    }

    pub(crate) fn cut(&self, model: &Model, picture: &Picture) -> Result<Rc<CutPicture>, EngineError> {
        let mut kept = self.kept.borrow_mut();
        if let Some((_, cut)) = kept.iter().find(|(mark, _)| *mark == picture.mark) {
            return Ok(cut.clone());
        }
        let projector = self.projector.get_or_init(|| backend::explained(|| self.load(model)));
        let projector = projector.as_ref().map_err(|cause| {
            EngineError::Other(format!(
                "{} did not load: {cause}. Download it again or choose another model.",
                self.path.display()
            ))
        })?;
        // Another projector makes something else of the same picture.
        let seed =
            format!("{:?} {}", self.path.metadata().and_then(|file| file.modified()).ok(), picture.mark);
        let cut = pixels(&picture.base64)
            .map_err(|error| error.to_string())
            .and_then(|pixels| projector.cut(&pixels, &seed));
        let cut = Rc::new(cut.map_err(|cause| {
            EngineError::Other(format!(
                "A picture cannot be read: {cause}. Save it as PNG or JPEG, and attach it again."
            ))
        })?);
        kept.truncate(KEPT_PICTURES - 1);
        kept.push_front((picture.mark.clone(), cut.clone()));
        Ok(cut)
    }

    fn load(&self, model: &Model) -> Result<Projector, &'static str> {
        let path =
            CString::new(self.path.as_os_str().as_encoded_bytes()).map_err(|_| "its name is not valid")?;
        // SAFETY: the path outlives the call, and the model the projector.
        let raw = unsafe {
            let mut params = sys::mtmd_context_params_default();
            (params.use_gpu, params.n_threads) = (model.on_gpu(), machine::cores() as i32);
            (params.warmup, params.print_timings) = (false, false);
            if !model.on_gpu() {
                params.flash_attn_type = sys::LLAMA_FLASH_ATTN_TYPE_DISABLED;
            }
            sys::mtmd_init_from_file(path.as_ptr(), model.raw(), params)
        };
        NonNull::new(raw).map(Projector).ok_or("llama.cpp refused it")
    }
}

/// Upright, and on white where it is transparent.
fn pixels(base64: &str) -> Result<RgbImage, Box<dyn Error>> {
    let bytes = Cursor::new(BASE64_STANDARD.decode(base64)?);
    let mut decoder = ImageReader::new(bytes).with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    if image.width().max(image.height()) > LONGEST_SIDE {
        image = image.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    let least = image.width().max(image.height()).div_ceil(MOST_ELONGATION).max(2);
    Ok(RgbImage::from_fn(image.width().max(least), image.height().max(least), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel_checked(x, y).map_or([0; 4], |pixel| pixel.0);
        Rgb([red, green, blue].map(|value| (255 - u16::from(255 - value) * u16::from(alpha) / 255) as u8))
    }))
}

impl Projector {
    fn cut(&self, pixels: &RgbImage, seed: &str) -> Result<CutPicture, String> {
        // SAFETY: the pixels are copied, and each pointer is used only between its making and its freeing here.
        backend::explained(|| unsafe {
            let bitmap = sys::mtmd_bitmap_init(pixels.width(), pixels.height(), pixels.as_ptr());
            let (chunks, marker) = (sys::mtmd_input_chunks_init(), sys::mtmd_default_marker());
            let text_len = CStr::from_ptr(marker).count_bytes();
            let text =
                sys::mtmd_input_text { text: marker, text_len, add_special: false, parse_special: true };
            let status = sys::mtmd_tokenize(self.0.as_ptr(), chunks, &text, &bitmap.cast_const(), 1);
            let mut cut = CutPicture::default();
            for index in 0..sys::mtmd_input_chunks_size(chunks) {
                self.add_chunk(&mut cut, sys::mtmd_input_chunks_get(chunks, index), seed);
            }
            sys::mtmd_input_chunks_free(chunks);
            sys::mtmd_bitmap_free(bitmap);
            if status == 0 { Ok(cut) } else { Err(format!("status {status}")) }
        })
    }

    /// `chunk` must be alive.
    unsafe fn add_chunk(&self, cut: &mut CutPicture, chunk: *const sys::mtmd_input_chunk, seed: &str) {
        let mut length = 0;
        // SAFETY: a chunk of text has that many tokens, and any other gives null.
        let (text, positions) = unsafe {
            (
                sys::mtmd_input_chunk_get_tokens_text(chunk, &mut length),
                sys::mtmd_input_chunk_get_n_tokens(chunk),
            )
        };
        if !text.is_null() {
            // SAFETY: as above.
            cut.tokens.extend(unsafe { slice::from_raw_parts(text, length) }.iter().copied().map(LlamaToken));
            return;
        }
        let stand_in = |position: usize| {
            let digest = Sha256::new().chain_update(seed).chain_update(position.to_le_bytes()).finalize();
            LlamaToken(i32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]) | i32::MIN)
        };
        let tokens = Vec::from_iter((cut.tokens.len()..).take(positions).map(stand_in));
        // SAFETY: the chunk is alive.
        if let Some(chunk) = NonNull::new(unsafe { sys::mtmd_input_chunk_copy(chunk) }) {
            cut.tokens.extend(&tokens);
            cut.tiles.push(Tile { tokens, projector: self.0, chunk });
        }
    }
}

impl Tile {
    /// Encodes the tile, and has a context of its model read it at `position`, in one batch. Gives llama.cpp's status.
    pub(crate) fn read_into(&self, context: NonNull<sys::llama_context>, position: usize) -> i32 {
        let (projector, chunk, batch) =
            (self.projector.as_ptr(), self.chunk.as_ptr(), self.tokens.len() as i32);
        // SAFETY: the model is borrowed by whoever has a context of it, and the chunk is our own.
        unsafe {
            sys::mtmd_helper_eval_chunk_single(
                projector,
                context.as_ptr(),
                chunk,
                position as i32,
                0,
                batch,
                false,
                ptr::from_mut(&mut 0),
            )
        }
    }
}

impl Drop for Tile {
    fn drop(&mut self) {
        // SAFETY: nothing else has the pointer.
        unsafe { sys::mtmd_input_chunk_free(self.chunk.as_ptr()) };
    }
}

impl Drop for Projector {
    fn drop(&mut self) {
        // SAFETY: it goes with its model, when no context is left to read a tile.
        unsafe { sys::mtmd_free(self.0.as_ptr()) };
    }
}

#[cfg(test)]
mod tests {
    use image::{ImageFormat, RgbaImage};

    use super::*;

    #[test]
    fn what_is_transparent_is_white_and_a_sliver_is_padded() {
        let mut png = Cursor::new(Vec::new());
        RgbaImage::from_fn(320, 1, |x, _| [0, 0, 0, if x == 0 { 255 } else { 0 }].into())
            .write_to(&mut png, ImageFormat::Png)
            .unwrap();
        let seen = pixels(&BASE64_STANDARD.encode(png.into_inner())).unwrap();
        assert_eq!((seen.dimensions(), seen[(0, 0)].0, seen[(1, 0)].0), ((320, 10), [0; 3], [255; 3]));
        assert!(pixels("iVBORw0KGgo=").is_err());
    }
}
