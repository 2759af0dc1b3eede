//! Every case of `tests/reference/precision.json`, whose answers come from 2-D quadrature.

use approx::assert_relative_eq;
use bayeslet::precision::{self, Engine, Limit, Options, Prior, Sample};
use serde_json::Value;

use crate::{common, exact};

fn assert_cases(engine: Engine, share: f64) {
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(common::reference("precision.json")).unwrap())
            .unwrap();
    for case in cases {
        let (given, expected, name) = (&case["options"], &case["expected"], &case["name"]);
        let prior =
            |key: &str| given[key].as_str().map_or(Prior::Reference, |text| text.parse().unwrap());
        let options = Options {
            mu_prior: prior("mu_prior"),
            sigma_prior: prior("sigma_prior"),
            log: given["log"] == true,
            resolution: given["resolution"].as_f64(),
            limit: given["limit"].as_f64().map(Limit::Sd),
            engine,
            ..Options::default()
        };
        let readings =
            exact(&serde_json::from_value::<Vec<f64>>(case["readings"].clone()).unwrap());
        let analysis = precision::analyse(&Sample::repeats(&readings), &options).unwrap();
        assert!(analysis.converged(), "{name}");
        let found = serde_json::to_value(analysis).unwrap();
        assert_eq!(found["n"], expected["n"]);
        for key in ["sigma", "mu", "next"] {
            let scaled = |summary: &Value, part: &str| {
                let value = summary[key][part].as_f64().unwrap();
                if key == "sigma" { value.ln() } else { value }
            };
            for part in ["lower", "median", "upper"] {
                let miss = (scaled(&found, part) - scaled(expected, part))
                    / (scaled(expected, "upper") - scaled(expected, "lower"));
                assert!(
                    miss.abs() <= share,
                    "{name}: {key}.{part} is off by {:.2}% of the width",
                    100.0 * miss
                );
            }
        }
        for pointer in ["/sigma/mean", "/p_within_limit"] {
            match expected.pointer(pointer).and_then(Value::as_f64) {
                Some(value) => assert_relative_eq!(
                    found.pointer(pointer).unwrap().as_f64().unwrap(),
                    value,
                    max_relative = share
                ),
                None => {
                    assert!(found.pointer(pointer).is_none_or(Value::is_null), "{name}: {pointer}")
                }
            }
        }
    }
}

#[test]
fn by_the_core() {
    assert_cases(Engine::Core, 0.005);
}

/// The tolerance is Monte Carlo error, which is greatest in the tails of the Cauchy that two readings give.
#[test]
fn by_nuts() {
    assert_cases(Engine::Nuts, 0.06);
}
