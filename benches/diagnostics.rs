//! Seconds for R-hat, ESS and MCSE of four chains of a million draws.

use std::hint::black_box;
use std::time::Instant;

use mhreport::diagnostics::summarise;
use mhreport::error::Result;
use mhreport::internals::case::Case;
use mhreport::internals::sampler::Chain;
use mhreport::project;

fn main() -> Result<()> {
    let case = Case::read(&project::load(env!("CARGO_MANIFEST_DIR").as_ref())?, "asymmetric")?;
    let run = &case.runs[0];
    let draw = |index: usize| {
        let mut chain = Chain::new(&run.model, index, case.stream(run, index))?;
        (0..1_000_000).map(|_| chain.step().map(|_| chain.position.state()[0])).collect()
    };
    let chains: Vec<Vec<f64>> = (0..4).map(draw).collect::<Result<_>>()?;
    let chains: Vec<&[f64]> = chains.iter().map(Vec::as_slice).collect();
    let mut seconds = [0.0; 5].map(|_| {
        let began = Instant::now();
        black_box(summarise(&chains));
        began.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    println!("diagnostics\t{:.3}", seconds[2]);
    Ok(())
}
