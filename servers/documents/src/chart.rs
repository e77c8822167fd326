//! Draws a query's result: the first column names the points, and each other column is a series.

use std::error::Error as StdError;
use std::io::Cursor;
use std::iter;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::table::Answer;
use crate::{Cell, Error, fonts};

const WIDTH: u32 = 1200;
const HEIGHT: u32 = 720;
const FONT: &str = "sans-serif";
const LABEL_SIZE: u32 = 22;
/// Of an average letter in a label.
const LETTER_WIDTH: u32 = 11;
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Paul Tol's schemes, which colour-blind readers can tell apart.
const COLORS: [RGBColor; 12] = [
    RGBColor(68, 119, 170),
    RGBColor(238, 102, 119),
    RGBColor(34, 136, 51),
    RGBColor(204, 187, 68),
    RGBColor(102, 204, 238),
    RGBColor(170, 51, 119),
    RGBColor(187, 187, 187),
    RGBColor(238, 119, 51),
    RGBColor(51, 34, 136),
    RGBColor(68, 170, 153),
    RGBColor(153, 153, 51),
    RGBColor(136, 34, 85),
];

type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn StdError>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChartKind {
    Bar,
    Line,
    Pie,
}

struct Data {
    labels: Vec<String>,
    series: Vec<(String, Vec<Option<f64>>)>,
}

/// A PNG image.
pub fn draw(answer: &Answer, kind: ChartKind, title: &str) -> Result<Vec<u8>, Error> {
    let data =
        Data::of(answer, kind).map_err(|reason| Error::Refused(format!("No chart was drawn: {reason}.")))?;
    render(&data, kind, title)
        .map_err(|error| Error::Refused(format!("The chart could not be drawn: {error}.")))
}

impl Data {
    fn of(answer: &Answer, kind: ChartKind) -> Result<Self, String> {
        let most = match kind {
            ChartKind::Bar => 100,
            ChartKind::Line => 10_000,
            ChartKind::Pie => COLORS.len(),
        };
        if answer.rows.is_empty() {
            return Err("the query gives no rows. Check its WHERE".into());
        } else if answer.rows.len() > most {
            return Err(format!(
                "{} rows are more than the {most} that fit. Use a line chart, or add GROUP BY or LIMIT",
                answer.rows.len()
            ));
        } else if !(2..=COLORS.len()).contains(&answer.columns.len()) {
            return Err("select a column of labels, and then up to 11 columns of numbers".into());
        }
        let mut series = Vec::new();
        for (at, name) in answer.columns.iter().enumerate().skip(1) {
            let cells = || answer.rows.iter().map(move |row| &row[at]);
            if cells()
                .any(|cell| !cell.is_empty() && !cell.number().is_some_and(|number| number.abs() < 1e100))
            {
                return Err(format!(
                    "{name} is not all numbers. Select the labels first, and then only numbers"
                ));
            }
            series.push((name.replace('"', ""), cells().map(Cell::number).collect()));
        }
        let data = Self { labels: answer.rows.iter().map(|row| row[0].to_string()).collect(), series };
        let (low, high) = data.range();
        if kind == ChartKind::Pie && (low < 0.0 || high == 0.0 || data.series.len() > 1) {
            return Err("a pie needs one column of positive numbers. Use a bar chart".into());
        }
        Ok(data)
    }

    /// It always holds zero, so that heights can be compared.
    fn range(&self) -> (f64, f64) {
        let values = self.series.iter().flat_map(|(_, values)| values.iter().flatten());
        values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)))
    }
}

fn render(data: &Data, kind: ChartKind, title: &str) -> Result<Vec<u8>, Box<dyn StdError>> {
    register_font(FONT, FontStyle::Normal, fonts::REGULAR).map_err(|_| "its font is damaged")?;
    let mut image = image::RgbImage::new(WIDTH, HEIGHT);
    {
        let page = BitMapBackend::with_buffer(&mut image, (WIDTH, HEIGHT)).into_drawing_area();
        page.fill(&WHITE)?;
        let names: Vec<&str> = data.series.iter().map(|(name, _)| name.as_str()).collect();
        let title = if title.is_empty() { &names.join(", ") } else { title };
        let area = page.margin(20, 10, 20, 40).titled(&shortened(title, 70), (FONT, 34))?;
        match kind {
            ChartKind::Pie => pie(&area, data)?,
            _ => with_axes(&area, data, kind)?,
        }
        page.present()?;
    }
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, image::ImageFormat::Png)?;
    Ok(png.into_inner())
}

fn with_axes(area: &Area, data: &Data, kind: ChartKind) -> Drawn {
    let labels: Vec<String> = data.labels.iter().map(|label| shortened(label, 20)).collect();
    let label_width =
        LETTER_WIDTH * labels.iter().map(|label| label.chars().count() as u32 + 2).max().unwrap_or(1);
    let (count, room) = (labels.len() as u32, WIDTH - 200);
    // Every bar needs its name, so those turn. A line's are thinned.
    let is_turned = kind == ChartKind::Bar && label_width * count > room;
    let step = (count * if is_turned { LABEL_SIZE } else { label_width }).div_ceil(room) as usize;

    let (low, high) = data.range();
    // The legend must hide nothing.
    let headroom = if data.series.len() > 1 { 0.08 + 0.08 * data.series.len() as f64 } else { 0.06 };
    let top = if low == high { 1.0 } else { high + (high - low) * headroom };
    let mut chart = ChartBuilder::on(area)
        .margin_top(20)
        .x_label_area_size(if is_turned { label_width + 10 } else { 50 })
        .y_label_area_size(120)
        .build_cartesian_2d(-0.5..f64::from(count) - 0.5, low * 1.06..top)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .x_labels(0)
        .bold_line_style(GRID)
        .light_line_style(TRANSPARENT)
        .label_style((FONT, LABEL_SIZE))
        .y_label_formatter(&|value| tick(*value))
        .draw()?;

    let style = TextStyle::from((FONT, LABEL_SIZE));
    let style = if is_turned {
        style.transform(FontTransform::Rotate270).pos(Pos::new(HPos::Right, VPos::Center))
    } else {
        style.pos(Pos::new(HPos::Center, VPos::Top))
    };
    let (left, above) = area.get_base_pixel();
    for (at, label) in labels.iter().enumerate().step_by(step.max(1)) {
        let (x, y) = chart.backend_coord(&(at as f64, low * 1.06));
        area.draw_text(label, &style, (x - left, y - above + 12))?;
    }

    let bar_width = 0.8 / data.series.len() as f64;
    for (place, ((name, values), color)) in data.series.iter().zip(COLORS).enumerate() {
        let points = values.iter().enumerate().filter_map(|(at, value)| Some((at as f64, (*value)?)));
        let drawn = if kind == ChartKind::Line {
            chart.draw_series(
                LineSeries::new(points, color.filled().stroke_width(3)).point_size(if count > 60 {
                    0
                } else {
                    4
                }),
            )?
        } else {
            let start = place as f64 * bar_width - 0.4;
            let bar = |(x, y): (f64, f64)| {
                Rectangle::new([(x + start, 0.0), (x + start + bar_width, y)], color.filled())
            };
            chart.draw_series(points.map(bar))?
        };
        drawn
            .label(shortened(name, 30))
            .legend(move |(x, y)| Rectangle::new([(x, y - 8), (x + 16, y + 8)], color.filled()));
    }
    if data.series.len() > 1 {
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperRight)
            .background_style(WHITE.mix(0.85))
            .label_font((FONT, LABEL_SIZE))
            .draw()?;
    }
    Ok(())
}

/// The names stand in a list, since those of thin slices would overlap beside them.
fn pie(area: &Area, data: &Data) -> Drawn {
    let sizes: Vec<f64> =
        data.series.iter().flat_map(|(_, values)| values).map(|value| value.unwrap_or(0.0)).collect();
    let no_labels: Vec<&str> = iter::repeat_n("", sizes.len()).collect();
    let mut pie = Pie::new(&(350, 385), &285.0, &sizes, &COLORS, &no_labels);
    pie.start_angle(-90.0);
    area.draw(&pie)?;
    let total: f64 = sizes.iter().sum();
    let style = TextStyle::from((FONT, LABEL_SIZE + 2)).pos(Pos::new(HPos::Left, VPos::Center));
    for (at, ((label, size), color)) in data.labels.iter().zip(&sizes).zip(COLORS).enumerate() {
        let y = 335 + 44 * at as i32 - 22 * sizes.len() as i32;
        area.draw(&Rectangle::new([(680, y - 11), (702, y + 11)], color.filled()))?;
        area.draw_text(&format!("{}  {:.1}%", shortened(label, 28), 100.0 * size / total), &style, (716, y))?;
    }
    Ok(())
}

fn tick(value: f64) -> String {
    match value.abs() {
        1e9.. => format!("{}B", Cell::Number(value / 1e9)),
        1e6.. => format!("{}M", Cell::Number(value / 1e6)),
        _ => Cell::Number((value * 1e9).round() / 1e9).to_string(),
    }
}

fn shortened(text: &str, letters: usize) -> String {
    let text = text.replace(char::is_control, " ");
    if text.chars().count() <= letters { text } else { format!("{text:.0$}…", letters - 1) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Options, Table};

    fn drawn(csv: &str, kind: ChartKind) -> Result<Vec<u8>, Error> {
        draw(
            &Table::from_text(csv, &Options::default()).unwrap().query("SELECT * FROM t").unwrap(),
            kind,
            "Costs",
        )
    }

    #[test]
    fn slices_are_as_large_as_their_shares() {
        let image =
            image::load_from_memory(&drawn("item,cost\nPaint,30\nГвозди,10\n", ChartKind::Pie).unwrap())
                .unwrap();
        let area =
            |RGBColor(r, g, b)| image.to_rgb8().pixels().filter(|pixel| pixel.0 == [r, g, b]).count() as f64;
        assert!((area(COLORS[0]) / area(COLORS[1]) - 3.0).abs() < 0.1);
    }

    #[test]
    fn flat_and_lone_values_are_drawn_and_what_cannot_be_is_explained() {
        for csv in ["item,cost\na,0\nb,0\n", "item,cost\na,-5\n"] {
            assert!(drawn(csv, ChartKind::Bar).is_ok() && drawn(csv, ChartKind::Line).is_ok());
            assert!(drawn(csv, ChartKind::Pie).unwrap_err().to_string().contains("positive"));
        }
        assert!(drawn("cost,item\n1,a\n", ChartKind::Bar).unwrap_err().to_string().contains("labels first"));
    }
}
