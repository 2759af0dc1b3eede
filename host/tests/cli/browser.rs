//! The reports in a real browser, wide and narrow.
//!
//! Run with `cargo test -p bayeslet --test cli -- --ignored browser`. It needs `chromium` on the
//! path, or a browser of that family in `CHROMIUM`.

use std::process::Command;

use crate::folder::Folder;
use crate::precision::studies;

/// A name that would run as a script, were it not escaped.
const NAME: &str = "<img src=x onerror=alert`1`>&amp;</svg>";

/// Lists what is wrong with the page in each frame.
const INSPECT: &str = r#"
const faults = [];
for (const frame of document.querySelectorAll("iframe")) {
  const page = frame.contentDocument;
  const fault = (what) => faults.push(`${frame.name} at ${frame.width}: ${what}`);
  const root = page.documentElement;
  if (root.scrollWidth > root.clientWidth) fault("scrolls sideways");
  if (page.querySelector("script, img, link, [href], [src]")) fault("loads or runs something");
  if (!page.body.innerText.includes(frame.dataset.text)) fault("lacks the user's text");
  if (page.querySelectorAll("svg").length != frame.dataset.figures) fault("lacks a figure");
  for (const svg of page.querySelectorAll("svg")) {
    const name = svg.parentNode.ariaLabel, box = svg.getBoundingClientRect();
    const marks = [...svg.querySelectorAll("path, polyline, circle")];
    if (box.width < 280 || !marks.some((mark) => mark.getBBox().width > 0)) fault(`${name} is empty`);
    if (/NaN|inf/.test(svg.outerHTML)) fault(`${name} has a number that is none`);
    const labels = [...svg.querySelectorAll("text")].filter((text) => text.textContent);
    const places = labels.map((label) => label.getBoundingClientRect());
    places.forEach((a, i) => {
      const text = labels[i].textContent;
      if (a.left < box.left - 1 || a.right > box.right + 1 || a.top < box.top - 1 || a.bottom > box.bottom + 1)
        fault(`${name} cuts off ${text}`);
      const meets = (b) => a.left + 2 < b.right && b.left + 2 < a.right && a.top + 4 < b.bottom && b.top + 4 < a.bottom;
      if (places.slice(i + 1).some(meets)) fault(`${name} writes over ${text}`);
    });
  }
}
document.body.textContent = `faults: [${faults.join("; ")}]`;
"#;

/// The document after its scripts have run.
fn render(folder: &Folder, name: &str) -> String {
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    browser.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    // Chromium refuses to start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.path(name).metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    let output = browser.arg(folder.path(name)).output().expect("chromium is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs a browser"]
fn every_report_fits_a_desk_and_a_phone() {
    let runs: String = (0..12).map(|i| format!("{NAME}{},{}\n", i / 4, 140 + i * i % 7)).collect();
    let folder = Folder::new()
        .with("named.csv", format!("{NAME} (<b>)\n4.0\n3.9\n4.0\n4.0\n4.7\n4.2"))
        .with("runs.csv", format!("run,value\n{runs}"))
        .with("panel.csv", studies::panel())
        .with("gauge.csv", studies::gauge())
        .with("levels.csv", studies::levels())
        .with(
            "log.csv",
            crate::noise::log(&crate::noise::lagged(3000, 0.9, |at| 1.0 + f64::from(at > 2000))),
        )
        .with("offset.txt", "10000000.2 10000000.1 10000000.3 10000000.25")
        .with("tiny.txt", "1.2e-12 1.5e-12 0.9e-12 1.1e-12")
        .with("censored.txt", "<5 12.1 16.9 <2 7.7 53.6 9.5 >100")
        .with("fleet.csv", crate::fleet::table(NAME))
        .with("matrix.csv", "1,0.1,0\n0.2,1,0.3\n0,0.1,1\n1,0.5,0");
    let reports = [
        ("precision named.csv --limit 0.3 --sigma-prior gamma:2,0.5", 5, NAME),
        ("precision runs.csv --run run --limit-cv 2", 6, NAME),
        ("precision panel.csv --by analyte --site site --run day --limit 0.5", 3, "FAIL"),
        ("precision gauge.csv --part part --operator operator", 4, "distinct categories"),
        ("precision levels.csv --specimen specimen --quantitation-cv 10", 3, "quantitation"),
        ("precision runs.csv --specimen run", 2, NAME),
        ("precision offset.txt --engine nuts", 5, "10000000.25"),
        ("precision tiny.txt", 5, "1.2e-12"),
        ("precision censored.txt --log", 5, "<5"),
        ("stability log.csv --rate 100", 2, "best to average"),
        ("selftest log.csv --limit 9", 1, "PASS"),
        ("monitor log.csv --limit 1.4", 1, "alarm"),
        ("fleet fleet.csv --limit 0.3", 3, NAME),
        ("crosscheck precision k.txt", 1, "AGREE"),
        ("deconvolve effects.csv", 4, "1,500"),
        ("deconvolve effects.csv --method npmle", 2, "1,500"),
        ("deconvolve --likelihoods matrix.csv", 3, "matrix.csv"),
    ];
    let attribute = |text: &str| text.replace('&', "&amp;").replace('"', "&quot;");
    let mut frames = String::new();
    for (command, figures, text) in reports {
        let output = folder.run(&format!("{command} --report report.html"));
        assert_eq!(output.status, 0, "{output:?}");
        let (page, text) = (attribute(&folder.read("report.html")), attribute(text));
        for width in [1200, 360] {
            frames += &format!(
                "<iframe name=\"{command}\" width={width} data-figures={figures} \
                 data-text=\"{text}\" srcdoc=\"{page}\"></iframe>"
            );
        }
    }
    let script = format!("<script>onload = () => {{{INSPECT}}}</script>");
    let folder = folder.with("all.html", format!("<meta charset=utf-8><body>{frames}{script}"));
    let document = render(&folder, "all.html");
    assert!(document.contains("<body>faults: []"), "{:.4000}", document.replace("; ", "\n"));
}
