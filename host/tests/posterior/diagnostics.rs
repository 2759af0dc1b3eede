//! R-hat, ESS, MCSE and k-hat against ArviZ, on the draws that `arviz_values.py` stored.

use bayeslet::mcmc::{ImportanceWeights, Trace};
use serde_json::Value;

fn cases(kind: &str) -> Vec<Value> {
    let stored: Value = serde_json::from_str(include_str!("arviz.json")).unwrap();
    stored[kind].as_array().unwrap().clone()
}

fn assert_agrees(case: &Value, name: &str, ours: f64) {
    let theirs = case[name].as_f64().unwrap();
    assert!((ours / theirs - 1.0).abs() < 1e-8, "{}: {name} is {ours}, not {theirs}", case["name"]);
}

#[test]
fn rhat_ess_and_mcse_agree_with_arviz() {
    for case in cases("traces") {
        let values = serde_json::from_value(case["values"].clone()).unwrap();
        let trace = Trace::new(values, case["chains"].as_u64().unwrap() as usize).unwrap();
        assert_agrees(&case, "rhat", trace.rhat());
        assert_agrees(&case, "ess_bulk", trace.ess_bulk());
        assert_agrees(&case, "ess_tail", trace.ess_tail());
        assert_agrees(&case, "mcse_mean", trace.mcse_mean());
        if case["mcse_q10"] != 0.0 {
            assert_agrees(&case, "mcse_q10", trace.mcse_quantile(0.1));
        }
    }
}

#[test]
fn smoothed_weights_agree_with_arviz() {
    for case in cases("weights") {
        let ln_ratios: Vec<f64> = serde_json::from_value(case["ln_ratios"].clone()).unwrap();
        let smoothed = ImportanceWeights::smooth(&ln_ratios).unwrap();
        assert_agrees(&case, "k_hat", smoothed.k_hat);
        assert_agrees(&case, "ess", smoothed.ess());
    }
}

#[test]
fn a_constant_has_mixed_and_stuck_chains_have_not() {
    let constant = Trace::new(vec![0.1; 400], 4).unwrap();
    assert_eq!((constant.rhat(), constant.ess_bulk()), (1.0, 400.0));
    let stuck = Trace::new([[1.0; 5000], [2.0; 5000]].concat(), 2).unwrap();
    assert!(stuck.rhat() > 10.0 && stuck.rhat().is_finite());
    assert!(stuck.ess_bulk() < 3.0);
}

#[test]
fn ragged_chains_and_empty_ratios_are_refused() {
    assert_eq!(Trace::new(vec![0.0; 9], 2), None);
    assert_eq!(Trace::new(vec![0.0; 6], 2), None);
    assert_eq!(Trace::new(vec![0.0; 8], 0), None);
    assert_eq!(ImportanceWeights::smooth(&[f64::NAN, f64::NEG_INFINITY]), None);
}
