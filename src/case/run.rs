//! Reads the `[[run]]` blocks of a case, and expands them into compiled runs.

use std::sync::Arc;

use super::names::{CONSTANT, Namespace};
use super::toml_value::Value;
use super::{BurnIn, Run, Sweep, Verdict, keys, with_constant};
use crate::error::{self, Error, Faults, Place, Result};
use crate::formula::{Definition, Definitions, Formula, names_reached};
use crate::model::{Model, PerVariable, Rule, SamplerSpec, TargetSpec, VariableSpec};
use crate::numerals::count;

/// The most numbers that a case may draw: steps × chains × quantities, over all its runs.
const MOST_DRAWS: usize = 100_000_000;
const MOST_CHAINS: usize = 1_000;
const MOST_RUNS: usize = 500;

/// One `[[run]]` block.
pub struct RunBlock {
    name: String,
    name_place: Place,
    steps_place: Place,
    sampler: Arc<SamplerSpec>,
    steps: usize,
    burn_in: BurnIn,
    thin: usize,
    chains: usize,
    stream: Option<String>,
    pub sweep: Option<(String, Vec<f64>, Place)>,
    expect: Vec<Verdict>,
}

impl RunBlock {
    /// `variables` is absent where the target is at fault.
    pub fn read(
        block: &Value,
        variables: Option<&[VariableSpec]>,
        names: &Namespace,
        definitions: &Definitions,
        faults: &mut Faults,
    ) -> Option<Self> {
        let table = block.table(keys::RUN, faults)?;
        let name = table.required("name", "name = \"walk\"", faults, |value| Ok((value.line()?, value.place.clone())));
        let proposal = table
            .required("proposal", "proposal = \"normal(x, sd = 1)\"", faults, |value| per_variable(value, variables));
        let starts = table.required("start", "start = 0", faults, |value| match value.one_or_more() {
            starts if (1..=MOST_CHAINS).contains(&starts.len()) => {
                error::all(starts.iter().map(|start| per_variable(start, variables)))
            }
            _ => Err(value.fault(format!("a list of starts needs 1 to {MOST_CHAINS} entries, one for each chain"))),
        });
        let steps = table.required("steps", "steps = 10_000", faults, |value| {
            Ok((value.count(2, MOST_DRAWS)?, value.place.clone()))
        });
        let length = steps.as_ref().map_or(MOST_DRAWS, |steps| steps.0);
        let burn_in = table.optional("burn_in", faults, |value| burn_in(value, length)).unwrap_or(BurnIn::States(0));
        let thin = table.optional("thin", faults, |value| value.count(1, length)).unwrap_or(1);
        let listed = starts.as_ref().map_or(1, Vec::len);
        let chains = table.optional("chains", faults, |value| match value.count(1, MOST_CHAINS)? {
            chains if listed == 1 || chains == listed => Ok(chains),
            chains => Err(value
                .fault(format!("there are {listed} starts for {chains} chains"))
                .hint("give one start, or one for each chain")),
        });
        let rule = table.optional("acceptance", faults, |value| rule(value, definitions)).unwrap_or(Rule::Hastings);
        let one_at_a_time =
            table.optional("update", faults, |value| value.word(&[("joint", false), ("each", true)])).unwrap_or(false);
        let stream = table.optional("stream", faults, Value::line);
        let report = table.optional("report", faults, |value| report(value, definitions)).unwrap_or_default();
        let sweep = table.get("sweep").map(|value| faults.keep(sweep(value, names, definitions)));
        let swept = sweep.as_ref().map_or(Some(1), |sweep| sweep.as_ref().map(|sweep| sweep.1.len()));
        let expect = table.optional("expect", faults, |value| match value.one_or_more() {
            items if items.len() == 1 || swept.is_none_or(|count| count == items.len()) => {
                error::all(items.iter().map(|item| item.word(&Verdict::ALL.map(|verdict| (verdict.name(), verdict)))))
            }
            _ => Err(value.fault("give one verdict, or one for each value of the sweep")),
        });
        swept?;
        // Stand-ins for faulty settings let the formulas be checked.
        let (name, name_place) = name.unwrap_or_else(|| (String::new(), block.place.clone()));
        let (steps, steps_place) = steps.unwrap_or_else(|| (2, block.place.clone()));
        let sampler = Arc::new(SamplerSpec {
            proposal: proposal?,
            rule,
            one_at_a_time,
            starts: starts.unwrap_or_default(),
            report,
        });
        let (chains, sweep, expect) = (chains.unwrap_or(listed), sweep.flatten(), expect.unwrap_or_default());
        Some(Self { name, name_place, steps_place, sampler, steps, burn_in, thin, chains, stream, sweep, expect })
    }

    /// The run for value number `index` of the sweep, or the block's only run.
    fn run(&self, index: usize, definitions: &Definitions, target: &TargetSpec) -> Result<Run> {
        let parameter = self.sweep.as_ref().map(|(constant, values, _)| (constant.clone(), values[index]));
        let (name, model) = match &parameter {
            Some((constant, value)) => {
                let definitions = with_constant(definitions, constant, *value, &self.name_place);
                (format!("{}_{}", self.name, index + 1), Model::compile(&definitions, target, &self.sampler)?)
            }
            None => (self.name.clone(), Model::compile(definitions, target, &self.sampler)?),
        };
        Ok(Run {
            name,
            sampler: Arc::clone(&self.sampler),
            model: Arc::new(model),
            steps: self.steps,
            burn_in: self.burn_in,
            thin: self.thin,
            chains: self.chains,
            stream: self.stream.as_ref().unwrap_or(&self.name).clone(),
            parameter,
            expect: self.expect.get(index).or(self.expect.first()).copied(),
            place: self.name_place.clone(),
        })
    }

    fn run_count(&self) -> usize {
        self.sweep.as_ref().map_or(1, |(_, values, _)| values.len())
    }
}

/// The runs and sweeps of all the blocks that have no fault.
pub fn compile(
    blocks: &[RunBlock],
    definitions: &Definitions,
    target: &TargetSpec,
    faults: &mut Faults,
) -> (Vec<Run>, Vec<Sweep>) {
    let (mut runs, mut sweeps) = (Vec::<Run>::new(), Vec::new());
    let (mut names, mut draws) = (Vec::<String>::new(), 0_usize);
    for block in blocks {
        if runs.len() + block.run_count() > MOST_RUNS {
            faults.push(Error::new(format!("a case may have at most {MOST_RUNS} runs")).at(&block.name_place));
            break;
        }
        let compiled = error::all((0..block.run_count()).map(|index| block.run(index, definitions, target)));
        let compiled = faults.keep(compiled).unwrap_or_default();
        for name in
            [&block.name].into_iter().chain(compiled.iter().filter(|run| run.parameter.is_some()).map(|run| &run.name))
        {
            if let Some(other) = names.iter().find(|other| other.to_lowercase() == name.to_lowercase())
                && !block.name.is_empty()
            {
                let message = if other == name {
                    format!("two runs are named `{name}`")
                } else {
                    format!("the runs `{other}` and `{name}` differ only by letter case")
                };
                faults.push(Error::new(message).at(&block.name_place).hint("rename one of them"));
                break;
            }
            names.push(name.clone());
        }
        let before = draws;
        let size = |run: &Run| (run.steps * run.chains).saturating_mul(run.model.dimension() + run.model.derived.len());
        draws = compiled.iter().map(size).fold(draws, usize::saturating_add);
        if draws > MOST_DRAWS && before <= MOST_DRAWS {
            let [draws, limit] = [draws, MOST_DRAWS].map(count);
            let error = Error::new(format!("this case would draw {draws} numbers or more, and the limit is {limit}"));
            faults.push(error.at(&block.steps_place).hint("the count is steps × chains × variables, over all runs"));
        }
        if let Some((constant, values, place)) = &block.sweep {
            // A formula that could not be read may be the one that uses it.
            if faults.is_empty() && !block.mentions(constant, definitions, target) {
                faults.push(Error::new(format!("`{constant}` is swept, but this run does not use it")).at(place));
            }
            let positions = runs.len()..runs.len() + compiled.len();
            sweeps.push(Sweep {
                name: block.name.clone(),
                constant: constant.clone(),
                values: values.clone(),
                runs: positions,
            });
        }
        runs.extend(compiled);
    }
    (runs, sweeps)
}

impl RunBlock {
    /// Whether any formula that the run reads, however indirectly, has this name in it.
    fn mentions(&self, name: &str, definitions: &Definitions, target: &TargetSpec) -> bool {
        names_reached([self.sampler.formulas(), target.formulas()].concat(), definitions).contains(name)
    }
}

fn per_variable(value: &Value, variables: Option<&[VariableSpec]>) -> Result<PerVariable> {
    if !value.is_table() {
        return value.formula().map(PerVariable::Whole);
    }
    let entries = value.entries()?;
    let names: Vec<&str> = match variables {
        Some(variables) => variables.iter().map(|variable| variable.name.as_str()).collect(),
        None => entries.iter().map(|entry| entry.key).collect(),
    };
    error::all(entries.iter().filter(|entry| !names.contains(&entry.key)).map(|entry| {
        Err::<(), _>(
            Error::new(format!("the target has no variable `{}`", entry.key))
                .at(&entry.key_place)
                .suggest(entry.key, &names),
        )
    }))?;
    let formulas = names.iter().map(|&name| match entries.iter().find(|entry| entry.key == name) {
        Some(entry) => Ok((name.to_string(), entry.formula()?)),
        None => Err(value.fault(format!("`{}` has no entry for the variable `{name}`", value.key))),
    });
    Ok(PerVariable::Each(error::all(formulas)?.into_iter().collect(), value.place.clone()))
}

fn burn_in(value: &Value, steps: usize) -> Result<BurnIn> {
    if value.text().is_ok_and(|text| text.parse::<f64>().is_err()) {
        return value.word(&[("auto", BurnIn::Auto)]);
    }
    let states = value
        .count(0, usize::MAX)
        .map_err(|_| value.fault("`burn_in` must be a whole number of states, or \"auto\""))?;
    if states + 1 >= steps {
        return Err(value
            .fault(format!("a burn-in of {states} states leaves no move of a chain of {steps}"))
            .hint("lower `burn_in`, or raise `steps`"));
    }
    Ok(BurnIn::States(states))
}

fn rule(value: &Value, definitions: &Definitions) -> Result<Rule> {
    let text = value.text().unwrap_or_default().trim();
    match text {
        _ if let Some(rule) = Rule::NAMED.into_iter().find(|rule| rule.text() == text) => Ok(rule),
        _ if !text.is_empty()
            && text.chars().all(|character| character.is_alphabetic() || " -".contains(character))
            && !definitions.contains_key(text) =>
        {
            let error = value.fault(format!("unknown acceptance rule \"{text}\""));
            Err(match error::nearest(text, Rule::NAMED.iter().map(Rule::text)) {
                Some(meant) => error.hint(format!("did you mean `{meant}`?")),
                None => {
                    error.hint("write \"hastings\", \"metropolis\", or a formula such as \"p_new / (p_new + p_old)\"")
                }
            })
        }
        _ => value.formula().map(Rule::Formula),
    }
}

fn report(value: &Value, definitions: &Definitions) -> Result<Vec<Formula>> {
    let mut seen = std::collections::HashSet::new();
    error::all(value.one_or_more().iter().map(|item| match (item.text()?, definitions.get(item.text()?)) {
        (name, _) if !seen.insert(name) => Err(item.fault(format!("`{name}` is reported twice"))),
        (_, Some(Definition::Derived(_))) => item.formula(),
        (_, Some(Definition::Column(Err(error)))) => Err(error.clone()),
        (name, _) => {
            let defined = definitions.iter().filter(|(_, definition)| matches!(definition, Definition::Derived(_)));
            Err(item
                .fault(format!("`{name}` is not a name under [define]"))
                .suggest(name, defined.map(|(name, _)| name))
                .hint("the variables are always reported; give any other quantity a name under [define]"))
        }
    }))
}

fn sweep(value: &Value, names: &Namespace, definitions: &Definitions) -> Result<(String, Vec<f64>, Place)> {
    let entries = value.entries().unwrap_or_default();
    let [entry] = &entries[..] else {
        return Err(value
            .fault("`sweep` takes one constant and its values")
            .hint("write `sweep = { step = [0.1, 1, 10] }`"));
    };
    match names.kind(entry.key) {
        Some(CONSTANT) => {}
        Some(kind) => {
            return Err(
                Error::new(format!("only a constant can be swept, and `{}` is {kind}", entry.key)).at(&entry.key_place)
            );
        }
        None => Namespace::default().declare(entry.key, CONSTANT, &entry.key_place)?,
    }
    Ok((entry.key.into(), entry.constant_numbers(definitions)?, entry.key_place.clone()))
}
