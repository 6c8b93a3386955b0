//! A run's states as CSV, written as they are drawn.

use std::fmt::NumBuffer;
use std::io::{self, Write};

use crate::build::{Options, read_cases};
use crate::case::{Case, Run};
use crate::error::Result;
use crate::files::Inputs;
use crate::sampler::Chain;

/// Writes every state of each chain of a run. The outer error is a fault in the case, and the inner one is `out`'s.
pub fn write_csv(
    inputs: &Inputs,
    case: &str,
    run: &str,
    options: &Options,
    out: &mut impl Write,
) -> Result<io::Result<()>> {
    let case = read_cases(inputs, &[case.into()], options.seed)?.remove(0);
    let run = &case.runs[case.run_position(run)?];
    let names: Vec<&str> = run.model.target.coordinates.iter().map(|coordinate| coordinate.name.as_str()).collect();
    // No variable's name starts with a point.
    let accepted = if names.contains(&"accepted") { ".accepted" } else { "accepted" };
    let mut text = format!(".chain,.iteration,{},{accepted}\n", names.join(",")).into_bytes();
    for chain in 0..run.chains {
        let mut rows = Rows::new(&case, run, chain)?;
        while rows.iteration < run.steps {
            rows.add_block(&mut text)?;
            if let Err(error) = out.write_all(&text) {
                return Ok(Err(error));
            }
            text.clear();
            (options.progress)((chain * run.steps + rows.iteration) as f64 / (run.chains * run.steps) as f64);
        }
    }
    Ok(out.flush())
}

/// One chain, and how many of its rows are written.
struct Rows<'a> {
    run: &'a Run,
    chain: Chain<'a>,
    number: usize,
    iteration: usize,
    /// The state's cells, which a rejected step repeats.
    cells: Vec<u8>,
    /// The last cell for each count of accepted updates.
    shares: Vec<Vec<u8>>,
}

impl<'a> Rows<'a> {
    fn new(case: &Case, run: &'a Run, index: usize) -> Result<Self> {
        let chain = Chain::new(&run.model, index, case.stream(run, index))?;
        let updates = run.model.moves.len();
        let mut shares = vec![Vec::new(); updates + 1];
        shares.iter_mut().enumerate().for_each(|(count, text)| cell(text, count as f64 / updates as f64, b'\n'));
        Ok(Self { run, chain, number: index + 1, iteration: 0, cells: Vec::new(), shares })
    }

    fn add_block(&mut self, text: &mut Vec<u8>) -> Result<()> {
        let rows = self.run.steps_between_reports().min(4_096 / self.run.model.dimension());
        for _ in 0..rows.min(self.run.steps - self.iteration) {
            let accepted = if self.iteration == 0 { None } else { Some(self.chain.step()?) };
            self.iteration += 1;
            if accepted != Some(0) {
                self.cells.clear();
                self.chain.position.state().iter().for_each(|&x| cell(&mut self.cells, x, b','));
            }
            for count in [self.number, self.iteration] {
                text.extend_from_slice(count.format_into(&mut NumBuffer::new()).as_bytes());
                text.push(b',');
            }
            text.extend_from_slice(&self.cells);
            match accepted {
                Some(count) => text.extend_from_slice(&self.shares[count]),
                None => text.push(b'\n'),
            }
        }
        Ok(())
    }
}

/// The shortest text that reads back as the same number.
fn cell(text: &mut Vec<u8>, value: f64, end: u8) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(value);
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    text.push(end);
}
