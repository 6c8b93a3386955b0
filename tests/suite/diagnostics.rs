//! The diagnostics against R's `posterior`, and on draws that have none.

use std::collections::BTreeMap;

use mhreport::diagnostics::{
    Summary, autocorrelation, correlations, mcse_mean, mcse_quantile, quantile, rhat, summarise,
};
use mhreport::error::OrReason;

type Row = BTreeMap<String, String>;

/// The chain that `posterior.R` makes from the same settings.
fn chain(index: i64, row: &Row) -> Vec<f64> {
    let setting = |name: &str| row[name].parse::<f64>().unwrap() as i64;
    let [steps, memory, moves, apart, grain, centre, exponent] =
        ["steps", "memory", "moves", "apart", "grain", "centre", "exponent"].map(setting);
    let (mut random, mut state) = (12345 * index, 0);
    let draws = (0..steps).map(|_| {
        random = random * 48271 % 2_147_483_647;
        if random % 100 < moves {
            state = state * memory / 1000 + random / 100 % 200_001 - 100_000;
        }
        centre as f64 + libm::scalbn(((state + index * apart) / grain) as f64, exponent as i32)
    });
    draws.collect()
}

fn slices(chains: &[Vec<f64>]) -> Vec<&[f64]> {
    chains.iter().map(Vec::as_slice).collect()
}

fn estimates(summary: Summary) -> [OrReason<f64>; 6] {
    [summary.rhat, summary.ess_bulk, summary.ess_tail, summary.mcse_mean, summary.mcse_sd, summary.mcse_median]
}

#[test]
fn every_statistic_equals_posteriors() {
    let fixture = include_str!("../fixtures/diagnostics/posterior.csv");
    let rows: Vec<Row> = csv::Reader::from_reader(fixture.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 11);
    for row in rows {
        let draws: Vec<Vec<f64>> = (1..=row["chains"].parse().unwrap()).map(|index| chain(index, &row)).collect();
        let reversed: Vec<Vec<f64>> = draws.iter().rev().map(|chain| chain.iter().rev().copied().collect()).collect();
        let chains = slices(&draws);
        let summary = summarise(&chains);
        let statistics = [
            ("mean", Ok(summary.mean)),
            ("sd", summary.sd),
            ("q2.5", Ok(quantile(&summary.sorted, 0.025))),
            ("rhat", summary.rhat),
            ("rhat", rhat(&chains)),
            ("ess_bulk", summary.ess_bulk),
            ("ess_tail", summary.ess_tail),
            ("mcse_mean", summary.mcse_mean),
            ("mcse_mean", mcse_mean(&chains)),
            ("mcse_sd", summary.mcse_sd),
            ("mcse_median", summary.mcse_median),
            ("mcse_q2.5", mcse_quantile(&chains, &summary.sorted, 0.025)),
            ("acf3", autocorrelation(&chains, 3).map(|correlations| correlations[3])),
            ("reversed_correlation", correlations(&[chains.clone(), slices(&reversed)])[0][1].clone()),
        ];
        for (name, ours) in statistics {
            let agree = match (&ours, row[name].parse::<f64>()) {
                (Ok(ours), Ok(theirs)) => (ours - theirs).abs() <= 1e-8 * theirs.abs(),
                (ours, theirs) => ours.is_err() && theirs.is_err(),
            };
            assert!(agree, "{name} of {}: {ours:?}, but R has {}", row["name"], row[name]);
        }
    }
}

#[test]
fn draws_that_say_nothing_give_reasons() {
    let cases: [(&[&[f64]], &str); 8] = [
        (&[], "too few draws"),
        (&[&[]], "too few draws"),
        (&[&[1.0]], "too few draws"),
        (&[&[1.0, 2.0]], "too few draws"),
        (&[&[1.0, 2.0, 4.0], &[0.0, 3.0, 5.0]], "too few draws"),
        (&[&[0.1; 50]], "the chain never moved"),
        (&[&[0.1; 50], &[0.7; 50]], "no chain ever moved"),
        (&[&[1.0, 2.0, f64::NAN, 4.0, f64::INFINITY, 6.0]], "some draws are not finite numbers"),
    ];
    for (chains, reason) in cases {
        for estimate in estimates(summarise(chains)) {
            assert_eq!(estimate.unwrap_err(), reason);
        }
        assert_eq!(rhat(chains).unwrap_err(), reason);
        assert_eq!(autocorrelation(chains, 3).unwrap_err(), reason);
    }
    let stuck = summarise(&[&[0.1; 50]]);
    assert_eq!((stuck.mean, stuck.sd), (0.1, Ok(0.0)));
}

#[test]
fn every_short_chain_of_three_values_gives_finite_numbers_or_reasons() {
    for length in 4..=7 {
        for code in 0..3_u32.pow(length) {
            let draws: Vec<f64> = (0..length).map(|place| f64::from(code / 3_u32.pow(place) % 3) / 10.0).collect();
            for estimate in estimates(summarise(&[&draws])).into_iter().flatten() {
                assert!(estimate.is_finite() && estimate >= 0.0, "{estimate} for {draws:?}");
            }
        }
    }
}

#[test]
fn huge_and_tiny_draws_scale_their_errors() {
    let draws: Vec<f64> = (0..500).map(|step| f64::from(step * step % 1009)).collect();
    let plain = summarise(&[&draws]);
    for exponent in [-900, 900] {
        let scale = |x: f64| libm::scalbn(x, exponent);
        let scaled = summarise(&[&draws.iter().copied().map(scale).collect::<Vec<_>>()]);
        assert_eq!(scaled.sd, plain.sd.clone().map(scale));
        assert_eq!(scaled.mcse_mean, plain.mcse_mean.clone().map(scale));
        assert_eq!(scaled.mcse_sd, plain.mcse_sd.clone().map(scale));
    }
}
