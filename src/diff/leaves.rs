//! Two JSON objects, compared value by value. This needs no knowledge of the results, so it also shows the fields that
//! another version wrote or that an editor damaged.

use indexmap::IndexMap;
use serde_json::Value;

const RUNS: &str = "runs";

/// A JSON value's numbers and texts by their dotted paths.
type Leaves<'a> = IndexMap<String, &'a Value>;

/// A value that is not the same in both versions.
pub struct ChangedLeaf<'a> {
    pub path: String,
    old: Option<&'a Value>,
    new: Option<&'a Value>,
}

impl ChangedLeaf<'_> {
    /// The old value and the new, if both are numbers.
    pub fn numbers(&self) -> Option<(f64, f64)> {
        Some((self.old?.as_f64()?, self.new?.as_f64()?))
    }

    /// Such as "seed: 1 → 7".
    pub fn line(&self) -> String {
        let [from, to] = [self.old, self.new].map(|value| value.map_or("(absent)".into(), show));
        format!("{}: {from} → {to}", self.path)
    }
}

/// Those of two runs, or of two cases outside their runs. The new version's come first, in its order.
pub fn changed_leaves<'a>(old: &'a Value, new: &'a Value) -> Vec<ChangedLeaf<'a>> {
    let (old, new) = (leaves(old), leaves(new));
    let paths = new.keys().chain(old.keys().filter(|path| !new.contains_key(*path)));
    let leaf =
        |path: &String| ChangedLeaf { path: path.clone(), old: old.get(path).copied(), new: new.get(path).copied() };
    paths.filter(|path| old.get(*path) != new.get(*path)).map(leaf).collect()
}

/// A case's runs by name.
pub fn runs(results: &Value) -> IndexMap<String, &Value> {
    results[RUNS].as_array().into_iter().flatten().map(|run| (show(&run["name"]), run)).collect()
}

/// The leaves of a run, or those of a case that lie outside its runs.
fn leaves(value: &Value) -> Leaves<'_> {
    fn gather<'a>(path: String, value: &'a Value, leaves: &mut Leaves<'a>) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(key, field)| gather(format!("{path}.{key}"), field, leaves))
            }
            Value::Array(items) => (1..).zip(items).for_each(|(n, item)| gather(format!("{path}[{n}]"), item, leaves)),
            _ => _ = leaves.insert(path, value),
        }
    }
    let mut leaves = Leaves::new();
    for (key, field) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != RUNS) {
        gather(key.clone(), field, &mut leaves);
    }
    leaves
}

fn show(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
