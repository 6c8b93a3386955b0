//! Reads the top level of a case file: its settings, names, target and figures.

use indexmap::IndexMap;

use super::data::{Data, Decimal};
use super::names::{COLUMN, CONSTANT, DERIVED, Namespace, VARIABLE};
use super::run::{self, RunBlock};
use super::toml_value::{self, TomlTable, Value};
use super::{Axis, Case, MOST_BINS, Run, keys, with_constant};
use crate::error::{self, Error, Faults, Result};
use crate::files::{Inputs, composed};
use crate::formula::{Definition, Definitions, Formula, Symbols};
use crate::model::{self, TargetSpec, VariableSpec};
use crate::words::title_from_name;

impl Case {
    /// Reads `cases/NAME.toml`, and reports all its faults together.
    pub fn read(inputs: &Inputs, name: &str) -> Result<Self> {
        let path = format!("cases/{name}.toml");
        let source = inputs.source(&path)?.ok_or_else(|| Error::new(format!("there is no file {path}")))?;
        let source = toml_value::with_plain_minus_signs(source);
        let parsed = toml_value::parse(&source)?;
        let mut faults = Faults::default();
        let case = Value::root(&source, &parsed).table(keys::TOP, &mut faults).and_then(|top| {
            let mut reader =
                Reader { inputs, faults: &mut faults, names: Namespace::default(), definitions: Definitions::new() };
            reader.case(name, &source, &top)
        });
        faults.finish()?;
        Ok(case.expect("a case without faults is whole"))
    }
}

struct Reader<'a> {
    inputs: &'a Inputs,
    faults: &'a mut Faults,
    names: Namespace,
    definitions: Definitions,
}

impl Reader<'_> {
    fn case(&mut self, name: &str, source: &std::sync::Arc<error::Source>, top: &TomlTable) -> Option<Case> {
        let title = top.optional("title", self.faults, Value::line).unwrap_or_else(|| title_from_name(name));
        let order = top.optional("order", self.faults, Value::number);
        let seed = top.optional("seed", self.faults, |value| value.whole(0, u64::MAX)).unwrap_or(1);
        let target = top
            .required("target", "[target]", self.faults, |value| Ok(value.clone()))
            .and_then(|value| self.target(&value));
        self.define(top, "constants", CONSTANT, Definition::Constant);
        self.define(top, "define", DERIVED, Definition::Derived);
        let data = top.get("data").map(|value| self.data(value));
        let blocks = top.required("run", "[[run]]", self.faults, |value| match value.one_or_more() {
            blocks if blocks.is_empty() => Err(value.fault("a case needs at least one run")),
            blocks => Ok(blocks),
        });
        let variables = target.as_ref().map(|target| &target.variables[..]);
        let blocks = blocks.unwrap_or_default();
        let settings: Vec<RunBlock> = blocks
            .iter()
            .filter_map(|block| RunBlock::read(block, variables, &self.names, &self.definitions, self.faults))
            .collect();
        // Without its data or its target, every formula would seem to be at fault.
        let data = data.map_or(Some(None), |path| path.map(Some))?;
        let target = target?;

        let mut all_names = self.definitions.clone();
        for (constant, values, place) in settings.iter().filter_map(|settings| settings.sweep.as_ref()) {
            if !all_names.contains_key(constant) {
                all_names = with_constant(&all_names, constant, values[0], place);
            }
        }
        if settings.len() == blocks.len() {
            self.faults.keep(model::check_definitions(&all_names, &target));
        }
        let (runs, sweeps) = run::compile(&settings, &self.definitions, &target, self.faults);
        let mut shown: Vec<String> = target.variables.iter().map(|variable| variable.name.clone()).collect();
        shown.extend(
            all_names
                .iter()
                .filter(|(_, definition)| matches!(definition, Definition::Derived(_)))
                .map(|(name, _)| name.clone()),
        );
        shown.extend(sweeps.iter().map(|sweep| sweep.constant.clone()));
        shown.extend(
            runs.iter().flat_map(|run| &run.model.target.coordinates).map(|coordinate| coordinate.name.clone()),
        );
        let axes = self.axes(top, &shown.into_iter().collect());
        let symbols = symbols(&all_names, &target, &runs);
        let definitions = std::mem::take(&mut self.definitions);
        Some(Case {
            name: name.into(),
            title,
            order,
            seed,
            source: source.clone(),
            data,
            definitions,
            target,
            axes,
            symbols,
            runs,
            sweeps,
        })
    }

    fn target(&mut self, value: &Value) -> Option<TargetSpec> {
        let table = value.table(keys::TARGET, self.faults)?;
        let is_log = table.get("log_density").is_some();
        if let (Some(density), true) = (table.get("density"), is_log) {
            self.faults.push(Error::new("give `density` or `log_density`, not both").at(&density.key_place));
        }
        let key = if is_log { "log_density" } else { "density" };
        let formula = table.required(key, "density = \"exp(-x^2 / 2)\"", self.faults, Value::formula);
        let example = "support = { x = [-inf, inf] }";
        let support = table.required("support", example, self.faults, |value| match value.entries() {
            Ok(entries) if !entries.is_empty() => Ok(entries),
            _ => Err(value
                .fault("`support` must name the variables and give their ends")
                .hint(format!("write `{example}`"))),
        })?;
        let variables = support.iter().map(|entry| {
            self.names.declare(entry.key, VARIABLE, &entry.key_place)?;
            let [low, high] = entry.pair()?;
            Ok(VariableSpec {
                name: entry.key.into(),
                low: low.formula()?,
                high: high.formula()?,
                integer: false,
                size: None,
            })
        });
        let variables = error::all(variables);
        let mut variables = self.faults.keep(variables)?;
        let position = |name: &str, place: &error::Place| {
            let unknown = || {
                Error::new(format!("`{name}` is not in `support`"))
                    .at(place)
                    .suggest(name, support.iter().map(|entry| entry.key))
            };
            support.iter().position(|entry| entry.key == name).ok_or_else(unknown)
        };
        let integers =
            error::all(table.get("integer").map(Value::one_or_more).unwrap_or_default().iter().map(|item| {
                variables[position(item.text()?, &item.place)?].integer = true;
                Ok(())
            }));
        let sizes = table.get("size").map_or(Ok(Vec::new()), Value::entries).and_then(|entries| {
            error::all(entries.iter().map(|entry| {
                variables[position(entry.key, &entry.key_place)?].size = Some(entry.formula()?);
                Ok(())
            }))
        });
        self.faults.keep(integers).and(self.faults.keep(sizes))?;
        // A constant in the faulty formula's place lets the runs be checked.
        let formula = formula.unwrap_or_else(|| Formula::number(1.0, &value.place));
        Some(TargetSpec { formula, is_log, variables })
    }

    fn define(&mut self, top: &TomlTable, key: &str, kind: &'static str, definition: fn(Formula) -> Definition) {
        for entry in top.optional(key, self.faults, Value::entries).unwrap_or_default() {
            let formula = entry.formula().inspect_err(|error| self.faults.push(error.clone()));
            if self.faults.keep(self.names.declare(entry.key, kind, &entry.key_place)).is_some() {
                // Each use of a faulty formula repeats its one error, which is reported once.
                self.definitions
                    .insert(entry.key.into(), formula.map_or_else(|error| Definition::Column(Err(error)), definition));
            }
        }
    }

    /// Adds the columns of the data file, and gives its path.
    fn data(&mut self, value: &Value) -> Option<String> {
        let (file, decimal) = if value.is_table() {
            let table = value.table(keys::DATA, self.faults)?;
            let file = table.required("file", "file = \"doses.csv\"", self.faults, |file| Ok(file.clone()));
            let marks = Decimal::ALL.map(|decimal| (decimal.mark(), decimal));
            let decimal = table.get("decimal").map(|decimal| decimal.word(&marks)).transpose();
            let decimal = self.faults.keep(decimal)?;
            (file?, decimal)
        } else {
            (value.clone(), None)
        };
        let path = self.columns(&file, decimal);
        self.faults.keep(path)
    }

    fn columns(&mut self, value: &Value, decimal: Option<Decimal>) -> Result<String> {
        let given = composed(value.text()?).replace('\\', "/");
        let path = format!("cases/{}", given.trim_start_matches("./"));
        let Some(source) = self.inputs.source(&path)? else {
            let beside = self
                .inputs
                .files
                .keys()
                .filter_map(|path| path.strip_prefix("cases/"))
                .filter(|file| !file.ends_with(".toml"));
            let error = value.fault(format!("there is no file `{given}` in `cases/`")).suggest(&given, beside);
            return Err(error.hint("put the data beside the case file, or in a folder under `cases/`"));
        };
        for (name, column) in Data::read(&source, decimal)?.columns() {
            // A column of text, or one that no formula could name, does not clash with another use of its name.
            match self.names.kind(name) {
                Some(_) if column.is_err() => continue,
                Some(_) => _ = self.faults.keep(self.names.declare(name, COLUMN, &value.place)),
                None => _ = self.names.declare(name, COLUMN, &value.place),
            }
            self.definitions.entry(name.into()).or_insert_with(|| Definition::Column(column.clone()));
        }
        Ok(path)
    }

    fn axes(&mut self, top: &TomlTable, shown: &indexmap::IndexSet<String>) -> IndexMap<String, Axis> {
        let mut axes = IndexMap::new();
        for entry in top.optional("figures", self.faults, Value::entries).unwrap_or_default() {
            if !shown.contains(entry.key) && (self.faults.is_empty() || !entry.key.contains('[')) {
                self.faults.push(
                    Error::new(format!("there is no variable `{}` to draw", entry.key))
                        .at(&entry.key_place)
                        .suggest(entry.key, shown),
                );
            }
            let Some(table) = entry.table(keys::AXIS, self.faults) else { continue };
            let range =
                table.optional("range", self.faults, |value| match value.constant_numbers(&self.definitions)?[..] {
                    [low, high] if low < high && (high - low).is_finite() => Ok([low, high]),
                    _ => Err(value.fault("`range` needs two finite numbers, the lower first")),
                });
            let bins = table.optional("bins", self.faults, |value| value.count(1, MOST_BINS));
            axes.insert(
                entry.key.into(),
                Axis { range, bins, label: table.optional("label", self.faults, Value::line) },
            );
        }
        axes
    }
}

/// The symbols for all that a chapter may name.
fn symbols(definitions: &Definitions, target: &TargetSpec, runs: &[Run]) -> Symbols {
    let defined = definitions.values().filter_map(|definition| match definition {
        Definition::Constant(formula) | Definition::Derived(formula) => Some(formula),
        Definition::Column(_) => None,
    });
    let formulas = defined.chain(target.formulas()).chain(runs.iter().flat_map(|run| run.sampler.formulas()));
    let indexed: Vec<String> = formulas.flat_map(Formula::elements).collect();
    let coordinates = runs.iter().flat_map(|run| &run.model.target.coordinates).map(|coordinate| &coordinate.name);
    let names = definitions.keys().chain(target.variables.iter().map(|variable| &variable.name));
    let reported = runs.iter().flat_map(|run| &run.model.derived);
    Symbols::new(names.chain(coordinates).chain(reported).chain(&indexed).map(String::as_str))
}
