//! The options that would settle an error.

use anyhow::anyhow;
use bayeslet::precision::Error::Model;
use bayeslet::precision::study::{Design, Error};
use bayeslet_core::precision::Error::IdenticalReadings;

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
            let (with, name) = (with_factor(design, name, *depth), word(name));
            format!(
                "Use {with}--by {name} for an answer at each of its levels, or --pool to ignore it."
            )
        }
        Error::Inseparable { inner, .. } if is_nested => {
            format!("Name the factors outermost first, or leave out {}.", word(inner))
        }
        Error::OneLevel(name) | Error::NoReplicates(name) if is_nested => {
            format!("Leave out {}.", word(name))
        }
        Error::NoReplicates(_) => "Each operator must measure each part at least twice.".into(),
        Error::NotCrossed { part, operator } => format!(
            "If each operator has parts of their own, use --run {}.",
            word(&format!("{operator},{part}"))
        ),
        Error::Censored => {
            let factors: Vec<&str> = design.factors().into_iter().map(String::as_str).collect();
            format!("--specimen {} gives the repeatability.", word(&factors.join(",")))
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
        word(&factors.join(","))
    };
    match design {
        Design::Repeats => {
            format!(
                "--run {0} if it labels runs of one material, --specimen {0} if it labels different ones, ",
                word(name)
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

/// A name as a shell takes it.
fn word(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || ",._-".contains(c));
    if is_plain { name.into() } else { format!("{name:?}") }
}
