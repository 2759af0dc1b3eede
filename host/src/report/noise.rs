//! A series' stability, self-test and monitor, for people.

use super::account::Grid;
use super::chart::{Axis, BLUE, Chart, GREY, Mark, ORANGE, thinned};
use super::digits::{self, Rounded, count, given, significant};
use super::precision::verdict_word;
use super::{Account, Figure, Page};
use crate::input::Readings;
use crate::precision::{self, Average, Monitored, Tested, Verdict};

/// The most alarms that the words list.
const MOST_LISTED: usize = 50;

/// What averaging does for a series.
#[derive(Clone, Copy, Debug)]
pub struct Stability<'a> {
    /// The readings.
    pub readings: &'a Readings,
    /// The probability in each interval.
    pub level: f64,
    /// The answer.
    pub stability: &'a precision::Stability,
}

impl Stability<'_> {
    /// The answer in words.
    pub fn account(&self) -> Account {
        let precision::Stability { averages, best_readings, sd, .. } = self.stability;
        let (mut account, unit) = (Account::new(&self.stability.flags, true), unit(self.readings));
        let best = &averages[best_readings.ilog2() as usize];
        let time = best.seconds.map(|seconds| format!(" ({} s)", significant(seconds, 3)));
        // White noise would go on falling as the root of the length.
        let has_floor = averages[best_readings.ilog2() as usize..].iter().any(|longer| {
            let white =
                best.classical * (f64::from(best.readings) / f64::from(longer.readings)).sqrt();
            longer.allan.is_some_and(|allan| allan.lower > 1.3 * white)
        });
        account.answer.push(format!(
            "It is best to average {}{}. Successive means then scatter by {}{unit} (Allan deviation), where \
             single readings have an SD of {}{unit}. {}",
            count(best.readings as usize, "reading"),
            time.unwrap_or_default(),
            significant(best.classical, 2),
            significant(*sd, 2),
            if has_floor {
                "Longer averages gain little or lose, since the readings wander or drift."
            } else {
                "Longer averages may be better still, but this series is too short to show it."
            },
        ));
        if let Some((effective, still)) =
            self.stability.effective_bits.zip(self.stability.noise_free_bits)
        {
            account.answer.push(format!("One reading has {effective:.1} effective bits, of which {still:.1} are free of noise."));
        }
        let row = |average: &Average| {
            let (rounded, optional) =
                (average.allan.as_ref().map(Rounded::positive), Option::unwrap_or_default);
            [
                average.readings.to_string(),
                optional(average.seconds.map(|seconds| significant(seconds, 3))),
                significant(average.classical, 3),
                optional(rounded.map(|allan| allan.interval())),
                optional(average.effective_bits.map(|bits| format!("{bits:.1}"))),
            ]
        };
        let interval = format!("{} interval", digits::level(self.level));
        let head = ["Readings", "seconds", "Allan deviation", &interval, "effective bits"];
        account.tables.push(Grid::new(head, averages.iter().map(row)).without_empty_columns());
        account
    }

    /// The answer with the Allan deviation and the readings.
    pub fn page(&self) -> Page {
        let mut page = page("How long should I average?", self.account(), self.readings, &[]);
        page.figures.insert(0, self.allan());
        page.record("Level", digits::level(self.level));
        page
    }

    fn allan(&self) -> Figure {
        let averages = || self.stability.averages.iter().filter(|average| average.classical > 0.0);
        let length = |average: &Average| average.seconds.unwrap_or(average.readings.into());
        let is_timed = self.stability.best_seconds.is_some();
        let x = Axis::ratios(
            if is_timed { "Averaging time (s)" } else { "Readings in each mean" },
            averages().map(length),
        );
        // The last few upper ends are far out, and would flatten the rest.
        let heights =
            averages().flat_map(|average| [0.5, 2.0].map(|factor| factor * average.classical));
        let mut chart =
            Chart::new(x, Axis::ratios(label("Allan deviation", self.readings), heights));
        let band = averages().filter_map(|average| {
            average.allan.map(|allan| (length(average), allan.lower, allan.upper))
        });
        chart.band(
            &Mark::Area(0.15).styled(BLUE, format!("{} interval", digits::level(self.level))),
            band,
        );
        let first = self.stability.averages[0].classical;
        let white =
            averages().map(|average| (length(average), first / f64::from(average.readings).sqrt()));
        chart.draw(&Mark::Dashes.styled(GREY, "independent readings"), white);
        let points = averages().map(|average| (length(average), average.classical));
        chart.draw(&Mark::Dots(3.5).styled(BLUE, "Allan deviation"), points);
        let best = self.stability.best_seconds.unwrap_or(self.stability.best_readings.into());
        chart.vertical(&Mark::Dashes.styled(ORANGE, "best length"), [best]);
        let caption = "Independent readings follow the dashed slope. A filter holds the left end down, and \
                       wander or drift lifts the right.";
        Figure::new("The scatter of averages", chart, caption)
    }
}

/// Where a self-test ended.
#[derive(Clone, Copy, Debug)]
pub struct SelfTest<'a> {
    /// The readings.
    pub readings: &'a Readings,
    /// The greatest acceptable SD.
    pub limit: f64,
    /// The level of the test.
    pub level: f64,
    /// The answer.
    pub tested: &'a Tested,
}

impl SelfTest<'_> {
    /// The answer in words.
    pub fn account(&self) -> Account {
        let (Tested { verdict, reason, n, sd, flags, .. }, unit) =
            (self.tested, unit(self.readings));
        let word = verdict_word(*verdict);
        let sd = sd.map(|sd| format!(" Their SD is {}{unit}.", significant(sd, 3)));
        let mut account = Account::new(flags, true);
        account.answer.push(format!(
            "{word} after {}: {reason}. The limit is an SD of {}{unit}.{}",
            count(*n, "reading"),
            given(self.limit),
            sd.unwrap_or_default(),
        ));
        account.notes.push(format!(
            "The test stops at its first verdict. A wrong pass, or a wrong fail for noise, has a probability of at most {}.",
            digits::level(1.0 - self.level)
        ));
        account
    }

    /// The answer with the readings.
    pub fn page(&self) -> Page {
        let end = (self.tested.verdict != Verdict::Undecided).then_some(("verdict", self.tested.n));
        page("Does this input pass its self-test?", self.account(), self.readings, end.as_slice())
    }
}

/// What a monitor raised.
#[derive(Clone, Copy, Debug)]
pub struct Monitor<'a> {
    /// The readings.
    pub readings: &'a Readings,
    /// The greatest acceptable SD.
    pub limit: f64,
    /// The answer.
    pub monitored: &'a Monitored,
}

impl Monitor<'_> {
    /// The answer in words.
    pub fn account(&self) -> Account {
        let Monitored { n, alarms, flags } = self.monitored;
        let mut account = Account::new(flags, true);
        let raised =
            if alarms.is_empty() { "No alarm".into() } else { count(alarms.len(), "alarm") };
        let (readings, limit) = (count(*n, "reading"), given(self.limit) + &unit(self.readings));
        account.answer.push(format!("{raised} in {readings}, with a limit of {limit} on the SD."));
        let rows = alarms.iter().take(MOST_LISTED).map(|alarm| {
            let until = alarm.until.map_or("the end".into(), |reading| reading.to_string());
            [alarm.kind.message().into(), alarm.reading.to_string(), alarm.line.to_string(), until]
        });
        account.tables.extend(
            (!alarms.is_empty())
                .then(|| Grid::new(["Alarm", "from reading", "on line", "until"], rows)),
        );
        account
            .notes
            .extend((alarms.len() > MOST_LISTED).then(|| "The JSON lists them all.".into()));
        account
    }

    /// The answer with the readings.
    pub fn page(&self) -> Page {
        let alarms = self.monitored.alarms.iter().take(MOST_LISTED);
        let marks: Vec<_> = alarms.map(|alarm| ("alarm", alarm.reading)).collect();
        page("Did this input stay within its limit?", self.account(), self.readings, &marks)
    }
}

fn unit(readings: &Readings) -> String {
    readings.unit().map_or_else(String::new, |unit| format!(" {unit}"))
}

fn label(name: &str, readings: &Readings) -> String {
    readings.unit().map_or_else(|| name.to_owned(), |unit| format!("{name} ({unit})"))
}

/// A page that shows the readings in their order, with a line at each of `marks`.
fn page(
    title: &'static str,
    account: Account,
    readings: &Readings,
    marks: &[(&str, usize)],
) -> Page {
    const SHOWN: usize = 2000;
    let values = &readings.values;
    let points = thinned(values.len(), SHOWN).map(|at| ((at + 1) as f64, values[at].number()));
    let y = Axis::around(label("Reading", readings), points.clone().map(|point| point.1));
    let mut chart = Chart::new(Axis::counting("Order", values.len()), y);
    chart.draw(
        &Mark::Dots(if values.len() < 150 { 3.5 } else { 1.7 }).styled(BLUE, "readings"),
        points,
    );
    for &(name, reading) in marks {
        chart.vertical(&Mark::Dashes.styled(ORANGE, name), [reading as f64]);
    }
    let thinning = format!(" Shown: {}, evenly spaced.", count(SHOWN, "reading"));
    let caption = "Look for a trend, a step, or a change in the scatter.".to_owned()
        + if values.len() > SHOWN { &thinning } else { "" };
    let mut page = Page::new(title, account);
    page.figures.push(Figure::new("The readings, in order", chart, caption));
    page.record("Data", count(values.len(), "reading"));
    page.record("Engine", "the f32 core");
    page
}
