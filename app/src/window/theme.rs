//! The window's look: colours by role, fonts, sizes and radii.

use std::sync::{Arc, LazyLock};

use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Margin, Shadow, Stroke, Style,
    TextFormat, TextStyle, Theme, Ui, vec2,
};

pub(crate) const CAPTION: f32 = 12.0;
pub(crate) const CONTROL: f32 = 13.0;
pub(crate) const PROSE: f32 = 15.0;
pub(crate) const PROSE_LINE: f32 = 23.0;
pub(crate) const CODE: f32 = 13.0;
pub(crate) const CODE_LINE: f32 = 20.0;
pub(crate) const SMALL_HEADING: f32 = 17.0;
pub(crate) const HEADING: f32 = 20.0;
pub(crate) const TITLE: f32 = 28.0;

pub(crate) const CONTROL_RADIUS: u8 = 6;
pub(crate) const CARD_RADIUS: u8 = 10;
pub(crate) const DIALOG_RADIUS: u8 = 14;

pub(crate) const CONTROL_HEIGHT: f32 = 28.0;
/// The widest that the transcript and the composer grow.
pub(crate) const COLUMN_WIDTH: f32 = 720.0;

pub(crate) struct Colors {
    pub canvas: Color32,
    pub sidebar: Color32,
    pub card: Color32,
    pub hover: Color32,
    pub border: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub accent: Color32,
    pub success: Color32,
    pub warning: Color32,
    pub danger: Color32,
    pub keyword: Color32,
    pub shadow: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

const DARK: Colors = Colors {
    canvas: rgb(0x18181b),
    sidebar: rgb(0x111113),
    card: rgb(0x232327),
    hover: rgb(0x2d2d32),
    border: rgb(0x34343a),
    text: rgb(0xe6e6e9),
    muted: rgb(0xa0a0a9),
    accent: rgb(0x8aa9ff),
    success: rgb(0x5cc98d),
    warning: rgb(0xe8b454),
    danger: rgb(0xff8a80),
    keyword: rgb(0xcfa2ff),
    shadow: Color32::from_black_alpha(120),
};

const LIGHT: Colors = Colors {
    canvas: rgb(0xffffff),
    sidebar: rgb(0xf6f6f7),
    card: rgb(0xf1f1f3),
    hover: rgb(0xe7e7ea),
    border: rgb(0xdcdce0),
    text: rgb(0x1c1c1f),
    muted: rgb(0x5f5f68),
    accent: rgb(0x2f55cf),
    success: rgb(0x146c3e),
    warning: rgb(0x855400),
    danger: rgb(0xb7261e),
    keyword: rgb(0x7a35c2),
    shadow: Color32::from_black_alpha(36),
};

pub(crate) fn colors(ui: &Ui) -> &'static Colors {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Colors {
    pub(crate) fn line(&self) -> Stroke {
        Stroke::new(1.0, self.border)
    }

    /// The canvas with a hint of `color`, to lie behind text.
    pub(crate) fn tint(&self, color: Color32) -> Color32 {
        self.canvas.lerp_to_gamma(color, 0.11)
    }
}

static SEMIBOLD: LazyLock<FontFamily> = LazyLock::new(|| FontFamily::Name("semibold".into()));
/// A family of its own, because Inter also has glyphs at the icons' code points.
static ICONS: LazyLock<FontFamily> = LazyLock::new(|| FontFamily::Name("icons".into()));

pub(crate) fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub(crate) fn semibold(size: f32) -> FontId {
    FontId::new(size, SEMIBOLD.clone())
}

pub(crate) fn icon_font(size: f32) -> FontId {
    FontId::new(size, ICONS.clone())
}

pub(crate) fn prose_format(color: Color32) -> TextFormat {
    TextFormat { line_height: Some(PROSE_LINE), ..TextFormat::simple(regular(PROSE), color) }
}

pub(crate) fn code_format(color: Color32) -> TextFormat {
    TextFormat { line_height: Some(CODE_LINE), ..TextFormat::simple(FontId::monospace(CODE), color) }
}

/// Gives a context the window's fonts and styles. Call it before the first frame.
pub fn install_theme(ctx: &Context) {
    ctx.set_fonts(fonts());
    ctx.style_mut_of(Theme::Dark, |style| restyle(style, &DARK));
    ctx.style_mut_of(Theme::Light, |style| restyle(style, &LIGHT));
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
}

fn fonts() -> FontDefinitions {
    let files: [(&str, &'static [u8]); 4] = [
        ("regular", levpro_documents::fonts::REGULAR),
        ("semibold", levpro_documents::fonts::SEMIBOLD),
        ("mono", levpro_documents::fonts::MONO),
        ("icons", lucide_icons::LUCIDE_FONT_BYTES),
    ];
    let families: [(FontFamily, &[&str]); 4] = [
        (FontFamily::Proportional, &["regular", "mono"]),
        (SEMIBOLD.clone(), &["semibold", "mono"]),
        (FontFamily::Monospace, &["mono", "regular"]),
        (ICONS.clone(), &["icons"]),
    ];
    let data = |name, bytes| {
        // Lowered to the middle of the small letters beside them.
        let y_offset_factor = if name == "icons" { 0.05 } else { 0.0 };
        Arc::new(
            FontData::from_static(bytes).tweak(egui::FontTweak { y_offset_factor, ..Default::default() }),
        )
    };
    FontDefinitions {
        font_data: files.map(|(name, bytes)| (name.to_owned(), data(name, bytes))).into(),
        families: families
            .map(|(family, names)| (family, names.iter().map(|&name| name.into()).collect()))
            .into(),
    }
}

fn restyle(style: &mut Style, colors: &Colors) {
    style.text_styles = [
        (TextStyle::Small, regular(CAPTION)),
        (TextStyle::Body, regular(CONTROL)),
        (TextStyle::Button, regular(CONTROL)),
        (TextStyle::Monospace, FontId::monospace(CODE)),
        (TextStyle::Heading, semibold(SMALL_HEADING)),
    ]
    .into();
    style.interaction.selectable_labels = false;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(8.0, 8.0);
    spacing.button_padding = vec2(8.0, 4.0);
    spacing.interact_size.y = CONTROL_HEIGHT;
    spacing.menu_margin = Margin::same(6);
    spacing.extra_text_line_spacing = 2.0;
    spacing.tooltip_width = 360.0;
    spacing.scroll.bar_width = 8.0;
    spacing.scroll.floating_width = 4.0;
    spacing.scroll.dormant_handle_opacity = 0.25;
    spacing.scroll.active_handle_opacity = 0.35;
    spacing.scroll.interact_handle_opacity = 0.6;
    spacing.scroll.active_background_opacity = 0.0;
    spacing.scroll.fade.strength = 0.0;

    let visuals = &mut style.visuals;
    let shadow = Shadow { offset: [0, 6], blur: 24, spread: 0, color: colors.shadow };
    visuals.panel_fill = colors.canvas;
    visuals.window_fill = colors.canvas;
    visuals.window_stroke = colors.line();
    visuals.window_shadow = shadow;
    visuals.popup_shadow = shadow;
    visuals.menu_corner_radius = CARD_RADIUS.into();
    visuals.extreme_bg_color = colors.canvas;
    visuals.weak_text_color = Some(colors.muted);
    visuals.selection.bg_fill = colors.canvas.lerp_to_gamma(colors.accent, 0.3);
    visuals.selection.stroke = Stroke::new(1.0, colors.text);
    visuals.text_cursor.stroke = Stroke::new(1.5, colors.accent);
    // A blinking cursor would redraw an idle window twice a second.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    for (state, fill) in [
        (&mut widgets.noninteractive, colors.canvas),
        (&mut widgets.inactive, Color32::TRANSPARENT),
        (&mut widgets.hovered, colors.hover),
        (&mut widgets.active, colors.hover),
        (&mut widgets.open, colors.hover),
    ] {
        state.bg_fill = colors.hover;
        state.weak_bg_fill = fill;
        state.bg_stroke = colors.line();
        state.fg_stroke = Stroke::new(1.0, colors.text);
        state.corner_radius = CONTROL_RADIUS.into();
        state.expansion = 0.0;
    }
}
