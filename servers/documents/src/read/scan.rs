//! Scanned and photographed pages as pictures in grey.

use std::io::Cursor;

use hayro::hayro_syntax::Pdf;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache};
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

/// About 250 dots an inch on A4.
const LONGEST_SIDE: u32 = 2900;
/// Nothing smaller holds print that can be read.
const SHORTEST_SIDE: u32 = 100;
/// Enough of a picture's pixels to judge it by.
const SAMPLES: u32 = 40_000;

pub fn is_picture(bytes: &[u8]) -> bool {
    matches!(image::guess_format(bytes), Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP))
}

/// A PDF's page, or with no number the file's own picture, as PNG. `None` unless it looks like print on paper.
pub(crate) fn page(bytes: &[u8], number: Option<u32>) -> Option<Vec<u8>> {
    let picture =
        number.map_or_else(|| photograph(bytes), |number| drawn(bytes, number)).filter(looks_printed)?;
    let grey: GrayImage = image::imageops::grayscale(&on_white(picture));
    let mut png = Cursor::new(Vec::new());
    grey.write_to(&mut png, ImageFormat::Png).ok()?;
    Some(png.into_inner())
}

fn photograph(bytes: &[u8]) -> Option<RgbaImage> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()?;
    image::Limits::default().reserve(decoder.total_bytes()).ok()?;
    let orientation = decoder.orientation().ok()?;
    let mut picture = DynamicImage::from_decoder(decoder).ok()?;
    picture.apply_orientation(orientation);
    Some(picture.into_rgba8())
}

fn drawn(bytes: &[u8], number: u32) -> Option<RgbaImage> {
    let pdf = Pdf::new(bytes.to_vec()).ok()?;
    let page = pdf.pages().get(number.checked_sub(1)? as usize)?;
    let (width, height) = page.render_dimensions();
    let scale = LONGEST_SIDE as f32 / width.max(height);
    let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let drawing =
        hayro::render(page, &RenderCache::new(), &Default::default(), &Default::default(), &settings);
    RgbaImage::from_raw(drawing.width().into(), drawing.height().into(), drawing.data_as_u8_slice().to_vec())
}

fn on_white(mut picture: RgbaImage) -> RgbaImage {
    for pixel in picture.as_chunks_mut::<4>().0 {
        if pixel[3] < 128 {
            *pixel = [255; 4];
        }
    }
    picture
}

/// Much of it is pale and of little colour, and some is far darker. This spares holiday photographs seconds each.
fn looks_printed(picture: &RgbaImage) -> bool {
    let step = (picture.len() / 4 / SAMPLES as usize) | 1;
    let (mut all, mut paper, mut darkest, mut lightest) = (0, 0, u8::MAX, 0);
    for &[red, green, blue, alpha] in picture.as_chunks::<4>().0.iter().step_by(step) {
        let (least, most) =
            if alpha < 128 { (255, 255) } else { (red.min(green).min(blue), red.max(green).max(blue)) };
        all += 1;
        paper += u32::from(least > 110 && most - least < 60);
        (darkest, lightest) = (darkest.min(least), lightest.max(most));
    }
    picture.width().min(picture.height()) >= SHORTEST_SIDE
        && paper * 5 > all * 2
        && lightest.saturating_sub(darkest) > 60
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn print_on_yellowed_paper_is_a_page_and_a_blank_or_a_sunset_is_not() {
        let lined = |paper: [u8; 4], ink: [u8; 4]| {
            RgbaImage::from_fn(400, 400, |_, y| if y % 20 < 2 { ink } else { paper }.into())
        };
        assert!(looks_printed(&lined([200, 190, 160, 255], [40, 40, 40, 255])));
        assert!(!looks_printed(&lined([250, 250, 250, 255], [240, 240, 240, 255])));
        assert!(!looks_printed(&lined([240, 120, 40, 255], [20, 20, 60, 255])));
    }
}
