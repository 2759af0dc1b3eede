//! One self-contained HTML page.

use std::fmt;

use super::account::{Account, Grid, kind_name, printable};
use super::chart::{Chart, HEIGHT, Mark, Style, WIDTH};

/// A table of no more rows is kept in one piece.
const SHORT_TABLE: usize = 16;

/// A result with its figures, and a record of how it was obtained.
///
/// `Display` writes it as one HTML page, which has no scripts and loads nothing.
#[derive(Clone, Debug)]
pub struct Page {
    pub(super) title: &'static str,
    pub(super) account: Account,
    pub(super) figures: Vec<Figure>,
    /// Tables too long for a terminal, each under its heading.
    pub(super) appendix: Vec<(String, Grid)>,
    pub(super) record: Vec<(String, String)>,
    /// The answers of a batch's groups, each under its heading.
    pub(super) parts: Vec<(String, Page)>,
    notes: Vec<(String, String)>,
}

impl Page {
    pub(super) fn new(title: &'static str, account: Account) -> Self {
        let (figures, appendix, record, parts, notes) = Default::default();
        Self { title, account, figures, appendix, record, parts, notes }
    }

    /// Adds a line to the record, such as the name of the input file.
    pub fn record(&mut self, what: &str, value: impl fmt::Display) {
        self.record.push((what.to_owned(), value.to_string()));
    }

    /// Adds a field under the title, such as the operator or the instrument.
    pub fn note(&mut self, what: &str, value: impl fmt::Display) {
        self.notes.push((what.to_owned(), value.to_string()));
    }

    /// The page's figures.
    pub fn figures(&self) -> &[Figure] {
        &self.figures
    }
}

/// One plot, with its heading and its caption.
#[derive(Clone, Debug)]
pub struct Figure {
    heading: String,
    caption: String,
    svg: String,
    key: Vec<Style>,
}

impl Figure {
    pub(super) fn new(
        heading: impl Into<String>,
        chart: Chart,
        caption: impl Into<String>,
    ) -> Self {
        let (svg, key) = chart.render();
        Self { heading: heading.into(), caption: caption.into(), svg, key }
    }

    /// The plot with its heading and its key, as an SVG file of its own.
    pub fn to_svg(&self) -> String {
        let entry = |Style { mark, colour, label }: &Style| {
            let sign = match mark {
                Mark::Dashes => "╌╌",
                Mark::Area(_) => "▒",
                _ => "━",
            };
            format!("<tspan dx=\"12\" fill=\"{colour}\">{sign} {}</tspan>", Text(label))
        };
        let key: String = self.key.iter().map(entry).collect();
        let (middle, height) = (WIDTH / 2.0, HEIGHT + 56.0);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             font-family=\"system-ui, sans-serif\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <g transform=\"translate(0 26)\">{}</g>\n<g text-anchor=\"middle\" font-size=\"14\">\n\
             <text x=\"{middle}\" y=\"24\" font-weight=\"bold\">{}</text>\n\
             <text x=\"{middle}\" y=\"{}\">{key}</text>\n</g>\n</svg>\n",
            self.svg,
            Text(&self.heading),
            height - 12.0,
        )
    }
}

/// Text that stays text in HTML.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            _ => write!(f, "{character}"),
        })
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, record, parts, notes, .. } = self;
        writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
        writeln!(f, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(f, "<title>{title}</title>\n<style>\n{}</style>", include_str!("page.css"))?;
        writeln!(f, "</head>\n<body>\n<h1>{title}</h1>")?;
        if !notes.is_empty() {
            write_fields(f, notes)?;
        }
        self.write_answer(f)?;
        writeln!(f, "<section class=\"record\">\n<h2>Record</h2>")?;
        let version = ("Version".into(), format!("bayeslet {}", env!("CARGO_PKG_VERSION")));
        write_fields(f, &[&record[..], &[version]].concat())?;
        writeln!(f, "</section>")?;
        self.write_appendix(f)?;
        for (heading, part) in parts {
            writeln!(f, "<section class=\"part\">\n<h1>{}</h1>", Text(heading))?;
            part.write_answer(f)?;
            part.write_appendix(f)?;
            writeln!(f, "</section>")?;
        }
        writeln!(f, "</body>\n</html>")
    }
}

impl Page {
    fn write_answer(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { account, figures, .. } = self;
        writeln!(f, "<section class=\"answer\">")?;
        for paragraph in &account.answer {
            writeln!(f, "<p>{}</p>", Text(paragraph))?;
        }
        writeln!(f, "</section>")?;
        account.tables.iter().try_for_each(|table| write_table(f, table))?;
        for note in &account.notes {
            writeln!(f, "<p class=\"note\">{}</p>", Text(note))?;
        }
        for flag in &account.flags {
            let (kind, message) = (kind_name(flag), Text(&flag.message));
            writeln!(f, "<p class=\"flag\"><strong>Check ({kind}):</strong> {message}</p>")?;
        }

        writeln!(f, "<section class=\"figures\">")?;
        figures.iter().try_for_each(|figure| write_figure(f, figure))?;
        writeln!(f, "</section>")
    }

    /// Long and narrow tables flow in several columns.
    fn write_appendix(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (heading, table) in &self.appendix {
            let letters = |row: &Vec<String>| row.iter().map(|cell| cell.chars().count() + 3).sum();
            let widest =
                table.rows.iter().chain([&table.head]).map(letters).max().unwrap_or(0usize);
            let width = if table.rows.len() > SHORT_TABLE { widest + 3 } else { 999 };
            writeln!(
                f,
                "<h2>{}</h2>\n<div class=\"appendix\" style=\"columns:{width}ch\">",
                Text(heading)
            )?;
            write_table(f, table)?;
            writeln!(f, "</div>")?;
        }
        Ok(())
    }
}

fn write_fields(f: &mut fmt::Formatter<'_>, fields: &[(String, String)]) -> fmt::Result {
    writeln!(f, "<dl>")?;
    for (what, value) in fields {
        writeln!(f, "<dt>{}</dt><dd>{}</dd>", Text(what), Text(value))?;
    }
    writeln!(f, "</dl>")
}

fn write_table(f: &mut fmt::Formatter<'_>, table: &Grid) -> fmt::Result {
    let length = if table.rows.len() > SHORT_TABLE { "long" } else { "short" };
    write!(f, "<div class=\"table {length}\"><table>\n<thead><tr>")?;
    table.head.iter().try_for_each(|cell| write!(f, "<th scope=\"col\">{}</th>", Text(cell)))?;
    writeln!(f, "</tr></thead>")?;
    for row in &table.rows {
        write!(f, "<tr><th scope=\"row\">{}</th>", Text(&row[0]))?;
        row[1..].iter().try_for_each(|cell| write!(f, "<td>{}</td>", Text(cell)))?;
        writeln!(f, "</tr>")?;
    }
    writeln!(f, "</table></div>")
}

fn write_figure(f: &mut fmt::Formatter<'_>, figure: &Figure) -> fmt::Result {
    let Figure { heading, caption, svg, key } = figure;
    let heading = Text(heading);
    writeln!(f, "<figure>\n<h2>{heading}</h2>")?;
    writeln!(f, "<div role=\"img\" aria-label=\"{heading}\">{svg}</div>\n<ul class=\"key\">")?;
    for Style { mark, colour, label } in key {
        let (class, opacity) = match *mark {
            Mark::Line => ("line", 1.0),
            Mark::Dashes => ("dashes", 1.0),
            Mark::Thread(opacity) => ("line", opacity),
            Mark::Area(opacity) => ("area", opacity),
            Mark::Dots(_) => ("dot", 1.0),
            Mark::Up => ("up", 1.0),
            Mark::Down => ("down", 1.0),
        };
        let swatch =
            format!("<i class=\"{class}\" style=\"color:{colour};opacity:{opacity}\"></i>");
        writeln!(f, "<li>{swatch}{}</li>", Text(label))?;
    }
    writeln!(f, "</ul>\n<figcaption>{}</figcaption>\n</figure>", Text(caption))
}
