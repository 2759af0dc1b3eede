//! Charts, drawn by `kuva`.
//!
//! Data reach it in units of one tick from the axis's start, so that readings near 1e-12, or
//! ones that differ only in their ninth digit, are drawn as well as any others.

use std::sync::Arc;

use kuva::prelude::{
    BandPlot, ContourPlot, Layout, LinePlot, MarkerShape, Plot, ScatterPlot, SvgBackend, Theme,
    TickFormat, render_multiple,
};

use super::account::printable;
use super::digits::{Place, significant};

pub(super) const BLUE: &str = "#1f5fa8";
pub(super) const ORANGE: &str = "#c8550a";
pub(super) const GREY: &str = "#767676";

pub(super) const WIDTH: f64 = 480.0;
pub(super) const HEIGHT: f64 = 310.0;

/// The range of an axis, and the way from data to its coordinates.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    label: String,
    pub low: f64,
    pub high: f64,
    origin: f64,
    unit: f64,
    ticks: Ticks,
    /// The names that stand for 1, 2, 3 and so on, if any do.
    names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ticks {
    Linear,
    Log,
    Hidden,
}

fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 1.0))
}

impl Axis {
    /// From the least to the greatest of `values`.
    pub fn exactly(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high) = extent(values);
        if high - low <= 1e-13 * high.abs() {
            let margin = if high == 0.0 { 1.0 } else { 0.05 * high.abs() };
            (low, high) = (low - margin, high + margin);
        }
        // Long numbers leave room for fewer ticks.
        let digits = (low.abs().max(high.abs()) / (high - low)).log10();
        let is_long = digits > 3.0 || !(1e-2..1e5).contains(&(high - low));
        let least = (high - low)
            / if digits > 6.0 {
                3.0
            } else if is_long {
                5.0
            } else {
                7.0
            };
        let power = 10f64.powf(least.log10().floor());
        let unit = [1.0, 2.0, 5.0].map(|m| m * power).into_iter().find(|&step| step >= least);
        let unit = unit.unwrap_or(10.0 * power);
        let origin = (low / unit).floor() * unit;
        Self {
            label: label.into(),
            low,
            high,
            origin,
            unit,
            ticks: Ticks::Linear,
            names: Vec::new(),
        }
    }

    /// The same with a margin, so that no point lies on the frame.
    pub fn around(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values);
        let margin = 0.05 * (high - low);
        Self::exactly(label, [low - margin, high + margin])
    }

    /// For positive values: logarithmic if they span a decade or so.
    pub fn ratios(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values.into_iter().filter(|&value| value > 0.0));
        if low <= 0.0 || high < 8.0 * low {
            return Self::around(label, [low, high]);
        }
        let (low, high, unit) = (low / 1.15, high * 1.15, 10f64.powf(low.log10().floor()));
        Self {
            label: label.into(),
            low,
            high,
            origin: 0.0,
            unit,
            ticks: Ticks::Log,
            names: Vec::new(),
        }
    }

    /// From 1 to `count`, with ticks at whole numbers.
    pub fn counting(label: &str, count: usize) -> Self {
        let margin = (0.02 * count as f64).max(0.5);
        let axis = Self::exactly(label, [1.0 - margin, count as f64 + margin]);
        Self { unit: axis.unit.max(1.0), origin: axis.origin.floor(), ..axis }
    }

    /// With a name at 1, 2, 3 and so on, or at as many of them as have room.
    pub fn named(label: &str, names: &[String]) -> Self {
        const LETTERS: usize = 40;
        let room = (LETTERS / names.len().max(1)).clamp(7, 14);
        let short = |name: &String| match name.char_indices().nth(room - 1) {
            Some((end, _)) if name.chars().count() > room => printable(&name[..end]) + "…",
            _ => printable(name),
        };
        let names: Vec<String> = names.iter().map(short).collect();
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let unit = (names.len() * (longest + 1)).div_ceil(LETTERS + 6).max(1) as f64;
        let axis = Self::counting(label, names.len());
        Self { unit, origin: 1.0, names, ..axis }
    }

    /// From 0 to a little above the greatest of `values`.
    pub fn from_zero(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::exactly(label, [0.0, 1.08 * extent(values).1])
    }

    /// Without numbers, for a density whose scale would only distract.
    pub fn unnumbered(self) -> Self {
        Self { ticks: Ticks::Hidden, ..self }
    }

    /// `count` points from one end to the other, evenly spaced as drawn.
    pub fn points(&self, count: usize) -> Vec<f64> {
        let at = |share: f64| match self.ticks {
            Ticks::Log => self.low * (self.high / self.low).powf(share),
            _ => self.low + share * (self.high - self.low),
        };
        (0..count).map(|point| at(point as f64 / (count - 1) as f64)).collect()
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The coordinate of a value. One far outside is brought nearer, where it is still clipped.
    fn place(&self, value: f64) -> f64 {
        let reach = 100.0 * (self.high - self.low);
        (value.max(self.low - reach).min(self.high + reach) - self.origin) / self.unit
    }

    fn tick_format(&self) -> TickFormat {
        let Self { origin, unit, ticks, low, high, .. } = *self;
        let names = self.names.clone();
        // Of many decades, only every few are numbered.
        let stride = ((high / low).log10() / 4.5).ceil();
        let is_skipped = move |value: f64| stride > 1.0 && value.log10().round() % stride != 0.0;
        TickFormat::Custom(Arc::new(move |tick| match ticks {
            _ if !names.is_empty() => names
                .get((tick * unit).round() as usize)
                .filter(|_| tick > -0.5)
                .cloned()
                .unwrap_or_default(),
            Ticks::Linear => Place::of(unit * 1.001, 1).write(origin + tick * unit),
            Ticks::Log if !is_skipped(tick * unit) => significant(tick * unit * 1.001, 1),
            Ticks::Log | Ticks::Hidden => String::new(),
        }))
    }
}

/// How a layer is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Line,
    Dashes,
    /// A thin line, this opaque.
    Thread(f64),
    /// A filled area, this opaque.
    Area(f64),
    /// Circles of this radius.
    Dots(f64),
    Up,
    Down,
}

/// A layer's entry in the key.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Style {
    pub mark: Mark,
    pub colour: &'static str,
    pub label: String,
}

impl Mark {
    /// With an empty label, the layer stays out of the key.
    pub fn styled(self, colour: &'static str, label: impl Into<String>) -> Style {
        Style { mark: self, colour, label: label.into() }
    }
}

pub(super) struct Chart {
    pub x: Axis,
    pub y: Axis,
    plots: Vec<Plot>,
    key: Vec<Style>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, plots: Vec::new(), key: Vec::new() }
    }

    /// Draws points, or the line through them, or the area below that line.
    pub fn draw(&mut self, style: &Style, points: impl IntoIterator<Item = (f64, f64)>) {
        let place = |(x, y)| (self.x.place(x), self.y.place(y));
        let points: Vec<(f64, f64)> = points.into_iter().map(place).collect();
        if points.is_empty() {
            return;
        }
        let line = |width| {
            let line = LinePlot::new().with_data(points.clone()).with_color(style.colour);
            line.with_stroke_width(width)
        };
        let dots = |shape, size| {
            let dots = ScatterPlot::new().with_data(points.clone()).with_color(style.colour);
            Plot::Scatter(dots.with_marker(shape).with_size(size))
        };
        self.add(
            style,
            match style.mark {
                Mark::Line => Plot::Line(line(2.0)),
                Mark::Dashes => Plot::Line(line(1.5).with_dashed()),
                Mark::Thread(opacity) => {
                    let alpha = (255.0 * opacity) as u8;
                    Plot::Line(line(1.0).with_color(format!("{}{alpha:02x}", style.colour)))
                }
                Mark::Area(opacity) => Plot::Line(line(0.0).with_fill().with_fill_opacity(opacity)),
                Mark::Dots(radius) => dots(MarkerShape::Circle, radius),
                Mark::Up => dots(MarkerShape::Triangle, 4.5),
                Mark::Down => dots(MarkerShape::TriangleDown, 4.5),
            },
        );
    }

    /// Fills between a lower and an upper curve, given as (x, lower, upper).
    pub fn band(&mut self, style: &Style, points: impl IntoIterator<Item = (f64, f64, f64)>) {
        let place = |(x, lower, upper)| (self.x.place(x), self.y.place(lower), self.y.place(upper));
        let (x, lower, upper): (Vec<_>, Vec<_>, Vec<_>) = points.into_iter().map(place).collect();
        let opacity = if let Mark::Area(opacity) = style.mark { opacity } else { 1.0 };
        let band = BandPlot::new(x, lower, upper).with_color(style.colour).with_opacity(opacity);
        self.add(style, Plot::Band(band));
    }

    /// Draws a line across the chart at each `x` that is in it.
    pub fn vertical(&mut self, style: &Style, x: impl IntoIterator<Item = f64>) {
        for x in x {
            if self.x.contains(x) {
                self.draw(style, [(x, self.y.low), (x, self.y.high)]);
            }
        }
    }

    pub fn horizontal(&mut self, style: &Style, y: impl IntoIterator<Item = f64>) {
        for y in y {
            if self.y.contains(y) {
                self.draw(style, [(self.x.low, y), (self.x.high, y)]);
            }
        }
    }

    /// Draws y = x, which is a curve if only one axis is logarithmic.
    pub fn diagonal(&mut self, style: &Style) {
        let (low, high) = (self.x.low.max(self.y.low), self.x.high.min(self.y.high));
        if low < high {
            let points = Axis { low, high, ..self.x.clone() }.points(30);
            self.draw(style, points.into_iter().map(|value| (value, value)));
        }
    }

    /// Draws the contours of `heights`, which has a row for each of the y axis's `points`.
    pub fn contours(&mut self, style: &Style, heights: Vec<Vec<f64>>, levels: &[f64]) {
        let places =
            |axis: &Axis, count| axis.points(count).iter().map(|&v| axis.place(v)).collect();
        let (x, y) = (places(&self.x, heights[0].len()), places(&self.y, heights.len()));
        let contours = ContourPlot::new().with_grid(heights, x, y).with_levels(levels);
        self.add(style, Plot::Contour(contours.with_line_color(style.colour).with_line_width(1.5)));
    }

    fn add(&mut self, style: &Style, plot: Plot) {
        self.plots.push(plot);
        if !style.label.is_empty() && !self.key.contains(style) {
            self.key.push(style.clone());
        }
    }

    /// The SVG, which scales with its container, and the key to print beside it.
    pub fn render(self) -> (String, Vec<Style>) {
        let Self { x, y, plots, key } = self;
        let [left, right] = [x.low, x.high].map(|end| x.place(end));
        let [bottom, top] = [y.low, y.high].map(|end| y.place(end));
        let theme = Theme {
            grid_color: "#e8e8e8".into(),
            axis_color: "#555".into(),
            tick_color: "#555".into(),
            text_color: "#222".into(),
            ..Theme::light()
        };
        let mut layout = Layout::new((left, right), (bottom, top))
            .with_theme(theme)
            .with_font_family("system-ui, sans-serif")
            .with_width(WIDTH)
            .with_height(HEIGHT)
            .with_label_size(14)
            .with_tick_size(13)
            .with_x_axis_min(left)
            .with_x_axis_max(right)
            .with_y_axis_min(bottom)
            .with_y_axis_max(top)
            .with_x_tick_format(x.tick_format())
            .with_y_tick_format(y.tick_format())
            .with_x_label(printable(&x.label))
            .with_y_label(printable(&y.label));
        layout =
            if x.ticks == Ticks::Log { layout.with_log_x() } else { layout.with_x_tick_step(1.0) };
        layout =
            if y.ticks == Ticks::Log { layout.with_log_y() } else { layout.with_y_tick_step(1.0) };
        let svg = SvgBackend::new().render_scene(&render_multiple(plots, layout));
        (svg.replacen("<svg ", &format!("<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" "), 1), key)
    }
}

/// At most about `most` evenly spaced indices below `count`.
pub(super) fn thinned(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let shown = count.min(most);
    (0..shown).map(move |at| (at as u64 * (count as u64 - 1) / (shown as u64 - 1).max(1)) as usize)
}
