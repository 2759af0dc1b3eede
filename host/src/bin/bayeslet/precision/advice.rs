//! The options that would settle an error.

use anyhow::anyhow;
use bayeslet::input;
use bayeslet::precision::Error::Model;
use bayeslet::precision::study::{Design, Error};
use bayeslet_core::precision::Error::IdenticalReadings;

use crate::common::quoted;

/// The error of a study of this design, with its remedy.
pub fn explain(error: &Error, design: &Design<String>) -> anyhow::Error {
    anyhow!(
        "{error}{}",
        remedy(error, design).map(|remedy| format!("\n{remedy}")).unwrap_or_default()
    )
}

pub fn remedy(error: &Error, design: &Design<String>) -> Option<String> {
    let is_nested = matches!(design, Design::Nested { .. });
    Some(match error {
        Error::Precision(Model(IdenticalReadings)) => {
            "For a display with one decimal, that is --resolution 0.1.".into()
        }
        Error::Forgotten { name, depth, .. } => {
            let (with, name) = (with_factor(design, name, *depth), quoted(name));
            format!(
                "Use {with}--by {name} for an answer at each of its levels, or --pool to ignore it."
            )
        }
        Error::Inseparable { inner, .. } if is_nested => {
            format!("Name the factors outermost first, or leave out {}.", quoted(inner))
        }
        Error::OneLevel(name) | Error::NoReplicates(name) if is_nested => {
            format!("Leave out {}.", quoted(name))
        }
        Error::NoReplicates(_) => "Each operator must measure each part at least twice.".into(),
        Error::NotCrossed { part, operator } => format!(
            "If each operator has parts of their own, use --run {}.",
            quoted(&format!("{operator},{part}"))
        ),
        Error::Censored => {
            let factors: Vec<&str> = design.factors().into_iter().map(String::as_str).collect();
            format!("--specimen {} gives the repeatability.", quoted(&factors.join(",")))
        }
        Error::CoarseStep => {
            "Leave out --resolution, for the precision of the readings as displayed.".into()
        }
        _ => return None,
    })
}

/// The options that would make `name` a factor, at this depth of the design.
fn with_factor(design: &Design<String>, name: &str, depth: usize) -> String {
    let among = |factors: &[String], at: usize| {
        let mut factors = factors.to_vec();
        factors.insert(at.min(factors.len()), name.into());
        quoted(&factors.join(","))
    };
    match design {
        Design::Repeats => {
            format!(
                "--run {0} if it labels runs of one material, --specimen {0} if it labels different ones, ",
                quoted(name)
            )
        }
        Design::Specimens(factors) => {
            format!("--specimen {} for the scatter within it, ", among(factors, depth))
        }
        Design::Nested { site, runs } => format!(
            "--run {} if it is a factor of the study (outermost first), ",
            among(runs, depth.saturating_sub(usize::from(site.is_some())))
        ),
        _ => String::new(),
    }
}

/// The other ways to read a table that has no one column of readings.
pub fn other_layouts(error: &input::Error) -> Option<&'static str> {
    match error {
        input::Error::SeveralLabels(_) => Some("--by label gives an answer for each."),
        input::Error::SeveralColumns(_) => Some(
            "Several --column get an answer each, and --stack A,B,C takes columns side by side as one study.",
        ),
        _ => None,
    }
}
