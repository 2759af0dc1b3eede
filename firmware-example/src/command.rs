//! The lines that the instrument understands. `docs/firmware.md` describes them.

use crate::error::{Error, Result};
use crate::number;
use bayeslet_core::precision::{self, Grouping, Limit, Prior, Scale, Side, Value};
use heapless::Vec;

pub enum Command {
    Nothing,
    Reading(Side, Value),
    New { grouping: Grouping, scale: Scale, step: Option<f32> },
    Next,
    MuPrior(Prior<'static>),
    SigmaPrior(Prior<'static>),
    Limit(Option<Limit>),
    Independent(bool),
    SelfTest { limit: f32, floor: Option<f32>, rails: Option<(Value, Value)> },
    Report,
    Stability,
    Id(u32),
    Send,
    Save,
    Bins { low: Value, high: Value, count: usize },
    Unit { estimate: Value, se: f32 },
    Deconvolve,
    Shrink { estimate: Value, se: f32 },
    SaveBatch,
    Exit,
}

impl Command {
    pub fn parse(line: &str) -> Result<Self> {
        let line = line.split('#').next().unwrap_or_default().trim();
        if let Some(limit) = line.strip_prefix('<') {
            return Ok(Self::Reading(Side::Below, value(limit.trim())?));
        } else if let Some(limit) = line.strip_prefix('>') {
            return Ok(Self::Reading(Side::Above, value(limit.trim())?));
        } else if line.starts_with(|first: char| !first.is_alphabetic()) {
            return Ok(Self::Reading(Side::At, value(line)?));
        }

        let mut words = Vec::<&str, 7>::new();
        for word in line.split_whitespace() {
            words.push(word).map_err(|_| UNKNOWN)?;
        }
        Ok(match *words {
            [] => Self::Nothing,
            ["new", ref options @ ..] => new_series(options)?,
            ["next"] => Self::Next,
            ["mu-prior", text] => Self::MuPrior(prior(text)?),
            ["sigma-prior", text] => Self::SigmaPrior(prior(text)?),
            ["limit", "none"] => Self::Limit(None),
            ["limit", sd] => Self::Limit(Some(Limit::Sd(positive(sd)?))),
            ["limit-cv", percent] => Self::Limit(Some(Limit::Cv(positive(percent)?))),
            ["noise", "auto"] => Self::Independent(false),
            ["noise", "independent"] => Self::Independent(true),
            ["selftest", limit, ref options @ ..] => self_test(positive(limit)?, options)?,
            ["stability"] => Self::Stability,
            ["report"] => Self::Report,
            ["id", id] => Self::Id(whole(id)?),
            ["send"] => Self::Send,
            ["save"] => Self::Save,
            ["bins", low, high, count] => {
                Self::Bins { low: value(low)?, high: value(high)?, count: whole(count)? }
            }
            ["unit", estimate, se] => Self::Unit { estimate: value(estimate)?, se: positive(se)? },
            ["deconvolve"] => Self::Deconvolve,
            ["shrink", estimate, se] => {
                Self::Shrink { estimate: value(estimate)?, se: positive(se)? }
            }
            ["save-batch"] => Self::SaveBatch,
            ["exit"] => Self::Exit,
            _ => return Err(UNKNOWN),
        })
    }
}

const UNKNOWN: Error = Error("this is neither a reading nor a command with its arguments");

fn new_series(options: &[&str]) -> Result<Command> {
    let (mut grouping, mut scale, mut step) = (Grouping::Repeats, Scale::Linear, None);
    let mut options = options.iter().copied();
    while let Some(option) = options.next() {
        match option {
            "specimens" => grouping = Grouping::Specimens,
            "runs" => grouping = Grouping::Runs,
            "log" => scale = Scale::Log,
            "step" => step = Some(positive(options.next().unwrap_or_default())?),
            _ => return Err(Error("`new` takes `specimens` or `runs`, `log`, and `step STEP`")),
        }
    }
    Ok(Command::New { grouping, scale, step })
}

fn self_test(limit: f32, mut options: &[&str]) -> Result<Command> {
    let (mut floor, mut rails) = (None, None);
    loop {
        options = match options {
            [] => return Ok(Command::SelfTest { limit, floor, rails }),
            ["floor", sd, rest @ ..] => {
                floor = Some(positive(sd)?);
                rest
            }
            ["rails", low, high, rest @ ..] => {
                rails = Some((value(low)?, value(high)?));
                rest
            }
            _ => return Err(Error("`selftest LIMIT` takes `floor SD` and `rails LOW HIGH`")),
        };
    }
}

fn prior(text: &str) -> Result<Prior<'static>> {
    let (family, parameters) = text.split_once(':').unwrap_or((text, ""));
    let prior = match (family, parameters.split_once(',')) {
        ("default", _) if parameters.is_empty() => Prior::Reference,
        ("normal", Some((mean, sd))) => Prior::Normal { mean: value(mean)?, sd: positive(sd)? },
        ("gamma", Some((shape, scale))) => Prior::gamma(positive(shape)?, positive(scale)?),
        ("lognormal", Some((median, sd))) => Prior::log_normal(positive(median)?, positive(sd)?),
        ("half-normal", None) => Prior::half_normal(positive(parameters)?),
        _ => {
            return Err(Error(
                "a prior is default, normal:MEAN,SD, gamma:SHAPE,SCALE, \
                 lognormal:MEDIAN,LOG_SD or half-normal:SCALE",
            ));
        }
    };
    prior.check()?;
    Ok(prior)
}

fn value(text: &str) -> Result<Value> {
    let value = number::parse(text).ok_or(Error("expected a number, such as 4.7 or 1.2e-5"))?;
    if value.to_f32().is_finite() { Ok(value) } else { Err(precision::Error::OutOfRange.into()) }
}

fn positive(text: &str) -> Result<f32> {
    let number = value(text)?.to_f32();
    if number > 0.0 { Ok(number) } else { Err(Error("expected a number above zero")) }
}

fn whole<T: core::str::FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| Error("expected a whole number below 2^32"))
}
