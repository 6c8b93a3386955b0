//! The TeX parser, and what it knows of each command.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

/// MathML Core has no element for a box. `\boxed` sets this colour, which is then swapped for a border.
pub const BOX_COLOUR: &str = "color:#010203;";

/// Everyday commands that math-core lacks.
const MACROS: [(&str, &str); 3] = [
    ("boxed", r"{{\color[RGB]{1,2,3} #1}}"),
    ("textcolor", r"{\color{#1} #2}"),
    ("substack", r"\begin{subarray}{c} #1 \end{subarray}"),
];

pub static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(|| {
    let macros = MACROS.iter().map(|&(name, body)| (name.to_owned(), body.to_owned())).collect();
    LatexToMathML::new(MathCoreConfig::default(), macros).expect("the macros are valid TeX")
});

/// Commands that math-core lacks, and what is set in their place.
pub fn synonym(command: &str) -> &str {
    match command {
        r"\cr" | r"\newline" => r"\\",
        r"\mbox" | r"\hbox" => r"\text",
        r"\mathbbm" | r"\mathds" => r"\mathbb",
        r"\widetilde" => r"\tilde",
        r"\pmb" => r"\boldsymbol",
        r"\dotsc" => r"\ldots",
        r"\dotsb" => r"\cdots",
        _ => command,
    }
}

/// Whether the parser knows a command.
pub fn is_known_command(command: &str) -> bool {
    matches!(command, r"\left" | r"\right" | r"\begin" | r"\end") || argument_count(command).is_some()
}

/// How many arguments a command takes: the fewest with which the parser accepts it. `None` for one that it does not
/// know, or that needs something else after it, as `\left` does.
pub fn argument_count(command: &str) -> Option<usize> {
    // A word that is also a colour suits every kind of argument.
    let with = |count: usize| format!("{}{}", synonym(command), "{red}".repeat(count));
    match command {
        r"\tag" => Some(1),
        _ => (0..=2).find(|&count| CONVERTER.convert_with_local_state(&with(count), MathDisplay::Block).is_ok()),
    }
}
