//! Images. They come as bytes, so showing one never reads a file or opens a connection.

use std::io::Cursor;
use std::sync::Arc;
use std::task::Poll;

use base64::Engine;
use egui::{
    ColorImage, CursorIcon, Id, Image, Role, Sense, TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, vec2,
};
use image::DynamicImage;
use image::imageops::FilterType;

use super::{caption, mark_focus, spinner};
use crate::window::APP_ICON;
use crate::window::background::BackgroundTask;
use crate::window::theme::{CARD_RADIUS, colors};

/// Twice the column's width, for dense screens.
const LONGEST_SIDE: u32 = 1440;

pub(crate) enum Picture {
    Decoding(BackgroundTask<Option<ColorImage>>),
    Ready(TextureHandle),
    Unreadable,
}

impl Picture {
    pub(crate) fn from_base64(base64: Arc<str>) -> Self {
        Self::Decoding(BackgroundTask::start(move || {
            decode(&base64::prelude::BASE64_STANDARD.decode(&*base64).ok()?)
        }))
    }

    /// Returns the image when it is clicked, to be shown larger.
    pub(crate) fn show(&mut self, ui: &mut Ui, name: &str, max_height: f32) -> Option<TextureHandle> {
        if let Self::Decoding(job) = self
            && let Poll::Ready(image) = job.poll(ui)
        {
            let upload = |image| Self::Ready(ui.load_texture("picture", image, TextureOptions::LINEAR));
            *self = image.flatten().map_or(Self::Unreadable, upload);
        }
        match self {
            Self::Decoding(_) => spinner(ui),
            Self::Ready(texture) => {
                let image = Image::new(&*texture).max_size(vec2(ui.available_width(), max_height));
                let shown = ui.add(image.corner_radius(CARD_RADIUS).alt_text(name));
                ui.painter().rect_stroke(
                    shown.rect,
                    CARD_RADIUS,
                    colors(ui).line(),
                    egui::StrokeKind::Inside,
                );
                let control = ui.interact(shown.rect, shown.id.with("enlarge"), Sense::click());
                control.widget_info(|| WidgetInfo::labeled(Role::Button, true, t!("enlarge")));
                mark_focus(ui, &control);
                return control.on_hover_cursor(CursorIcon::ZoomIn).clicked().then(|| texture.clone());
            }
            Self::Unreadable => drop(caption(ui, t!("image-unreadable"))),
        }
        None
    }
}

fn decode(bytes: &[u8]) -> Option<ColorImage> {
    let mut image = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.decode().ok()?;
    if image.width().max(image.height()) > LONGEST_SIDE {
        image = image.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    Some(color_image(image))
}

fn color_image(image: DynamicImage) -> ColorImage {
    let size = [image.width() as usize, image.height() as usize];
    ColorImage::from_rgba_unmultiplied(size, &image.into_rgba8())
}

/// Scaled here: mipmaps cost a software renderer two more shaders, which doubled the time to the first frame.
pub(crate) fn logo(ui: &mut Ui, size: f32) {
    let pixels = (size * ui.pixels_per_point()).round() as u32;
    let id = Id::unique(("logo", pixels));
    let texture = ui.data(|data| data.get_temp::<TextureHandle>(id)).unwrap_or_else(|| {
        let icon = image::load_from_memory(APP_ICON).expect("the icon is a PNG");
        let scaled = icon.resize(pixels, pixels, FilterType::Triangle);
        let texture = ui.load_texture("logo", color_image(scaled), TextureOptions::LINEAR);
        ui.data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    });
    ui.add(Image::new(&texture).fit_to_exact_size(Vec2::splat(size)));
}
