//! `bayeslet stability`, `selftest` and `monitor`.

use std::path::PathBuf;

use anyhow::Result;
use bayeslet::input::{self, Domain, Positive, Query, Readings, Record, Span};
use bayeslet::precision::{self, StabilityOptions, Value};
use bayeslet::report::{self, Account, Page};
use clap::Args;
use serde::Serialize;

use crate::common::{Common, Reply};
use crate::files::Outputs;
use crate::progress::Progress;

/// One series of readings.
#[derive(Debug, Args)]
struct Log {
    /// Readings of a steady input in the order that they were taken, or - for standard input
    file: PathBuf,
    /// The column of readings [default: the only one that can be]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
}

/// A series that has been read, and the page that may be written of it.
struct Opened<'a> {
    log: &'a Log,
    readings: Readings,
    record: Record,
    outputs: Outputs,
}

impl Log {
    fn open(&self, common: &Common, progress: &Progress) -> Result<Opened<'_>> {
        let outputs = Outputs::check(&[&self.file], [common.report()])?;
        progress.stage("Reading");
        let query = Query::new().readings(self.column.as_deref(), Domain::Reading);
        let (readings, record) =
            common.open(&self.file)?.read(|table| table.read(&query))?.into_readings();
        Ok(Opened { log: self, readings, record, outputs })
    }
}

impl Opened<'_> {
    fn reply(
        self,
        common: &Common,
        result: &impl Serialize,
        account: Account,
        page: impl FnOnce(&Readings) -> Page,
    ) -> Result<Reply> {
        let Self { log, readings, record, mut outputs } = self;
        common.write_report(&mut outputs, &log.file, || {
            let mut page = page(&readings);
            page.record("Lines", &record);
            Ok(page)
        })?;
        common.reply(result, &record, outputs, || Ok(account))
    }
}

/// Say how long to average, and how many bits the noise leaves
#[derive(Debug, Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:\n  bayeslet stability adc.csv --rate 100 --full-scale 65536 --report adc.html"
)]
pub struct Stability {
    #[command(flatten)]
    log: Log,
    /// The readings in a second
    #[arg(long, value_name = "HZ")]
    rate: Option<Positive>,
    /// The converter's whole range, in the readings' unit
    #[arg(long, value_name = "RANGE")]
    full_scale: Option<Positive>,
}

impl Stability {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let (opened, level) = (self.log.open(common, progress)?, common.level.0);
        let [rate, full_scale] = [self.rate, self.full_scale].map(|size| size.map(|size| size.0));
        let options = StabilityOptions { rate, full_scale, level };
        let mut stability = precision::stability(&opened.readings.values, &options)?;
        stability.flags.extend(input::flags(&opened.record));
        let stability = &stability;
        let account = report::Stability { readings: &opened.readings, level, stability }.account();
        opened.reply(common, stability, account, |readings| {
            report::Stability { readings, level, stability }.page()
        })
    }
}

/// The greatest acceptable noise.
#[derive(Debug, Args)]
struct Bound {
    /// The greatest acceptable SD
    #[arg(long, value_name = "SD")]
    limit: Positive,
    /// The step that readings are rounded to: 1 for a converter's counts
    #[arg(long, value_name = "STEP")]
    resolution: Option<Positive>,
}

/// Replay readings through the device's self-test, up to its first verdict
#[derive(Debug, Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:\n  bayeslet selftest adc.csv --limit 8 --floor 0.5 --rails 0:4095 --resolution 1"
)]
pub struct SelfTest {
    #[command(flatten)]
    log: Log,
    #[command(flatten)]
    bound: Bound,
    /// The least acceptable SD
    #[arg(long, value_name = "SD")]
    floor: Option<Positive>,
    /// A reading at or beyond either of these fails
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true)]
    rails: Option<Span>,
    /// With no verdict after so many readings, the test fails
    #[arg(long, value_name = "N", default_value_t = precision::SelfTest::MOST_READINGS)]
    most_readings: u32,
}

impl SelfTest {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let (limit, level) = (self.bound.limit.0, common.level.0);
        let mut test = precision::SelfTest::new(limit as f32)
            .with_level(level as f32)
            .with_most_readings(self.most_readings);
        test = self.bound.resolution.map_or(test, |step| test.with_step(step.0 as f32));
        test = self.floor.map_or(test, |floor| test.with_floor(floor.0 as f32));
        // An open end is a rail that nothing reaches.
        let rail = |end: f64| Value::from_f64(end.clamp(-1e38, 1e38));
        test = self.rails.map_or(test, |Span { low, high }| test.with_rails(rail(low), rail(high)));
        test.check()?;

        let opened = self.log.open(common, progress)?;
        let mut tested = precision::self_test(&opened.readings.values, test)?;
        tested.flags.extend(input::flags(&opened.record));
        let tested = &tested;
        let account =
            report::SelfTest { readings: &opened.readings, limit, level, tested }.account();
        opened.reply(common, tested, account, |readings| {
            report::SelfTest { readings, limit, level, tested }.page()
        })
    }
}

/// Replay readings through the device's monitor, and list its alarms
#[derive(Debug, Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:\n  bayeslet monitor day.csv --limit 8 --resolution 1"
)]
pub struct Monitor {
    #[command(flatten)]
    log: Log,
    #[command(flatten)]
    bound: Bound,
}

impl Monitor {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let (opened, limit) = (self.log.open(common, progress)?, self.bound.limit.0);
        let exact = precision::Monitor::new(limit as f32);
        let monitor = self.bound.resolution.map_or(exact, |step| exact.with_step(step.0 as f32));
        let mut monitored = precision::monitor(&opened.readings.values, monitor)?;
        monitored
            .alarms
            .iter_mut()
            .for_each(|alarm| alarm.line = opened.record.line_of(alarm.reading - 1));
        monitored.flags.extend(input::flags(&opened.record));
        let monitored = &monitored;
        let account = report::Monitor { readings: &opened.readings, limit, monitored }.account();
        opened.reply(common, monitored, account, |readings| {
            report::Monitor { readings, limit, monitored }.page()
        })
    }
}
