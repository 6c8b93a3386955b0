//! Translates math-core's MathML into Typst, so that one TeX parser serves both formats.
//!
//! Typst spaces symbols by their class as TeX does, so MathML's own spacing is mostly ignored.

use roxmltree::Node;

use super::syntax::{array, sequence, string};
use crate::document::tree::{APPLY_FUNCTION, Formula};
use crate::error::{Error, Result};
use crate::handout::mathml::{children, pieces, text};

/// The formula as an array of pieces between which a line may break, and the tag to set at the margin.
pub fn translate(formula: &Formula) -> Result<String> {
    let refusal = |cause: String| Error::new(format!("cannot typeset `{}`: {cause}", formula.origin.text));
    let document = roxmltree::Document::parse(&formula.mathml).map_err(|error| refusal(error.to_string()))?;
    let root = document.root_element();
    if let [table] = children(root)[..]
        && let [row] = children(table)[..]
        && let [_, cell, tag] = children(row)[..]
        && is_tagged(table)
    {
        return Ok(format!("({},),tag:{}", all(&children(cell)).map_err(refusal)?, string(&text(tag))));
    }
    let pieces: std::result::Result<Vec<_>, _> = pieces(root).iter().map(|piece| all(piece)).collect();
    Ok(array(pieces.map_err(refusal)?))
}

/// A table as wide as the page has an empty first column, and its tags in the last.
fn is_tagged(table: Node) -> bool {
    style(table, "width").is_some()
}

type Code = std::result::Result<String, String>;

/// What stands for the missing side of `\left. … \right|`.
const NO_DELIMITER: &str = "\u{2063}";

/// A property in the `style` attribute.
fn style<'a>(node: Node<'a, '_>, property: &str) -> Option<&'a str> {
    let declarations = node.attribute("style")?.split(';').filter_map(|declaration| declaration.split_once(':'));
    declarations.filter(|(name, _)| name.trim() == property).map(|(_, value)| value.trim()).next_back()
}

fn all(nodes: &[Node]) -> Code {
    Ok(sequence(nodes.iter().map(|&node| element(node)).collect::<std::result::Result<Vec<_>, _>>()?))
}

fn element(node: Node) -> Code {
    let parts = children(node);
    let code = match (node.tag_name().name(), &parts[..]) {
        ("mi", _) if is_applied(node) => format!("math.op({})", string(&text(node))),
        // Typst puts its own thin space before a function's name.
        ("mspace", _)
            if node.attribute("width") == Some("0.1667em") && node.next_sibling().is_some_and(is_application) =>
        {
            "[]".into()
        }
        ("mi", _) => identifier(node),
        ("mn", _) => format!("[#{}]", string(&text(node))),
        ("mo", _) => operator(node),
        ("mtext", _) => words(node),
        ("mspace", _) => node.attribute("width").or_else(|| style(node, "margin-left")).map_or("[]".into(), space),
        ("mrow", _) => row(node, &parts)?,
        ("mfrac", &[over, under]) if node.attribute("linethickness") == Some("0") => {
            format!("atop({},{})", element(over)?, element(under)?)
        }
        ("mfrac", &[over, under]) => format!("math.frac({},{})", element(over)?, element(under)?),
        ("msqrt", _) => format!("math.sqrt({})", all(&parts)?),
        ("mroot", &[radicand, index]) => format!("math.root({},{})", element(index)?, element(radicand)?),
        ("msub", &[base, below]) => scripts(base, Some(below), None)?,
        ("msup", &[base, above]) => scripts(base, None, Some(above))?,
        ("msubsup", &[base, below, above]) => scripts(base, Some(below), Some(above))?,
        ("mover" | "munder", &[base, mark]) if node.has_attribute("accent") || node.has_attribute("accentunder") => {
            accent(&element(base)?, mark, node.has_tag_name("mover"))
        }
        ("munder", &[base, below]) => limits(base, Some(below), None)?,
        ("mover", &[base, above]) => limits(base, None, Some(above))?,
        ("munderover", &[base, below, above]) => limits(base, Some(below), Some(above))?,
        ("mmultiscripts", &[base, ..]) => multiscripts(base, &parts[1..])?,
        ("mtable", _) => table(node, &parts)?,
        ("mphantom", _) => format!("hide({})", all(&parts)?),
        ("mpadded", _) if node.has_attribute("width") => format!("box(width:0pt,math.equation({}))", all(&parts)?),
        ("mpadded", _) => all(&parts)?,
        ("menclose", _) => {
            let notation = node.attribute("notation").unwrap_or_default();
            let (rises, falls) = (notation.contains("up"), notation.contains("down"));
            format!("math.cancel(inverted:{falls},cross:{},{})", rises && falls, all(&parts)?)
        }
        (name, _) => return Err(format!("the PDF has no form for MathML's `{name}`")),
    };
    let size = match (node.attribute("displaystyle"), node.attribute("scriptlevel")) {
        _ if node.has_tag_name("mtable") => return Ok(code),
        (Some("true"), _) => "display",
        (_, Some("1")) => "script",
        (_, Some("2")) => "sscript",
        (Some(_), _) => "inline",
        (None, _) => return Ok(code),
    };
    Ok(format!("math.{size}({code})"))
}

/// Whether a node is a function's name with its argument.
fn is_application(node: Node) -> bool {
    children(node).get(1).is_some_and(|&sign| sign.has_tag_name("mo") && text(sign).starts_with(APPLY_FUNCTION))
}

/// Whether an identifier is the name in an application, perhaps with scripts.
fn is_applied(name: Node) -> bool {
    let is_first = |node: &Node| node.prev_siblings().skip(1).all(|before| before.has_tag_name("mspace"));
    name.ancestors().take_while(is_first).take(3).filter_map(|node| node.parent()).any(is_application)
}

fn symbol(text: &str) -> String {
    // The first variation selector asks for the calligraphic letters, which are the font's default.
    format!("sign({})", string(&text.replace('\u{fe00}', "")))
}

fn identifier(node: Node) -> String {
    let name = text(node);
    if name.chars().filter(|c| !matches!(c, '\u{fe00}' | '\u{fe01}' | '\u{338}')).count() != 1 {
        format!("[#{}]", string(&name))
    } else if node.has_attribute("mathvariant") {
        format!("math.upright({})", symbol(&name))
    } else if name.starts_with(char::is_alphabetic) {
        symbol(&name)
    } else {
        format!(r#"math.class("normal",{})"#, symbol(&name))
    }
}

fn operator(node: Node) -> String {
    let name = text(node);
    if name.chars().all(|sign| matches!(sign, APPLY_FUNCTION..='\u{2063}')) {
        return "[]".into();
    }
    if name.starts_with(|c: char| c.is_alphabetic())
        || name.chars().filter(|c| !matches!(c, '\u{338}' | '\u{fe00}')).count() > 1
    {
        return format!("math.op({})", string(&name));
    }
    let sign = symbol(&name);
    let is_tight = node.attribute("lspace") == Some("0") && node.attribute("rspace") == Some("0");
    match (node.attribute("minsize"), name.as_str()) {
        (Some(size), _) => format!("math.stretch(size:{size},{sign})"),
        (None, "|" | "‖") if node.attribute("stretchy") == Some("true") => format!("math.mid({sign})"),
        (None, "|" | "‖" | "/" | "!" | "∗" | "⋆") if is_tight || name == "!" => {
            format!(r#"math.class("normal",{sign})"#)
        }
        // The middle one of the three full stops that make `\dots`.
        (None, ".") if node.attribute("rspace") == Some("0.1667em") => format!("{{h(1em/6);{sign};h(1em/6)}}"),
        (None, "⋯" | "…") => format!("math.op({sign})"),
        (None, "+" | "−" | "±" | "∓") if is_tight => format!(r#"math.class("normal",{sign})"#),
        _ => sign,
    }
}

fn words(node: Node) -> String {
    let words = format!("[#{}]", string(&text(node).replace('\u{a0}', " ")));
    let tags = node.descendants().filter_map(|inner| match inner.tag_name().name() {
        "b" => Some("math.bold"),
        "i" | "em" => Some("math.italic"),
        "code" => Some("math.mono"),
        "u" => Some("math.underline"),
        "span" if inner.attribute("class").is_some_and(|class| class.contains("sans")) => Some("math.sans"),
        _ => None,
    });
    tags.fold(words, |words, function| format!("{function}({words})"))
}

fn space(length: &str) -> String {
    let number = length.trim_end_matches(char::is_alphabetic);
    format!("h({number}em*{})", if length.ends_with("ex") { "0.43" } else { "1" })
}

fn row(node: Node, parts: &[Node]) -> Code {
    let is_fence = |node: &Node| {
        node.has_tag_name("mo")
            && node.attribute("stretchy") != Some("false")
            && !node.has_attribute("minsize")
            && text(*node).starts_with(|c| "()[]{}|‖⟨⟩⌊⌋⌈⌉⟦⟧".contains(c) || NO_DELIMITER.contains(c))
    };
    let mut code = match parts {
        [open, inner @ .., close] if is_fence(open) && is_fence(close) => {
            let side = |node: &Node| {
                Some(text(*node)).filter(|sign| sign != NO_DELIMITER).map_or("none".into(), |sign| symbol(&sign))
            };
            format!("fenced({},{},{})", side(open), all(inner)?, side(close))
        }
        _ => all(parts)?,
    };
    if let Some(colour) = style(node, "color") {
        code = format!("text(fill:rgb({}),{code})", string(colour));
    }
    Ok(if style(node, "border").is_some() { format!("boxed({code})") } else { code })
}

fn attach(base: &str, sides: &[(&str, Option<Node>)]) -> Code {
    let mut code = format!("math.attach({base}");
    for (side, script) in sides {
        if let Some(script) = script {
            code.push_str(&format!(",{side}:{}", element(*script)?));
        }
    }
    Ok(code + ")")
}

fn scripts(base: Node, below: Option<Node>, above: Option<Node>) -> Code {
    let base = if base.has_tag_name("mo") { format!("math.scripts({})", element(base)?) } else { element(base)? };
    attach(&base, &[("b", below), ("t", above)])
}

fn limits(base: Node, below: Option<Node>, above: Option<Node>) -> Code {
    let sign = if base.has_tag_name("mo") { text(base) } else { String::new() };
    // math-core sizes the arrow of `\xrightarrow` by a space set over its label.
    let unpadded = |label| match children(label)[..] {
        [inner, pad] if matches!(label.tag_name().name(), "mover" | "munder") && pad.has_tag_name("mspace") => inner,
        _ => label,
    };
    let moves = match base.attribute("movablelimits") {
        Some(moves) => moves == "true",
        None => sign.starts_with(['∑', '∏', '∐', '⋃', '⋂', '⋀', '⋁', '⨀', '⨁', '⨂']),
    };
    let code = if sign.starts_with(|c| ('←'..='⇿').contains(&c)) {
        format!("math.stretch({})", symbol(&sign))
    } else {
        element(base)?
    };
    attach(&format!("math.limits(inline:{},{code})", !moves), &[("b", below.map(unpadded)), ("t", above.map(unpadded))])
}

fn multiscripts(base: Node, scripts: &[Node]) -> Code {
    let mut code = element(base)?;
    for (group, sides) in scripts.split(|node| node.has_tag_name("mprescripts")).zip([["br", "tr"], ["bl", "tl"]]) {
        for pair in group.chunks(2) {
            code = attach(&code, &[(sides[0], pair.first().copied()), (sides[1], pair.get(1).copied())])?;
        }
    }
    Ok(code)
}

fn accent(base: &str, mark: Node, is_above: bool) -> String {
    match text(mark).as_str() {
        "\u{332}" | "\u{305}" | "‾" | "_" if is_above => format!("math.overline({base})"),
        "\u{332}" | "_" => format!("math.underline({base})"),
        "⏞" => format!("math.overbrace({base})"),
        "⏟" => format!("math.underbrace({base})"),
        "˚" => format!("math.accent({base},\"\u{30a}\")"),
        sign => format!("math.accent({base},{})", string(sign)),
    }
}

fn table(node: Node, rows: &[Node]) -> Code {
    let rows: Vec<Vec<Node>> = rows.iter().map(|&row| children(row)).collect();
    let mut tags = Vec::new();
    let mut lines = Vec::new();
    for row in &rows {
        let cells = match &row[..] {
            [_, cells @ .., tag] if is_tagged(node) => {
                tags.push(string(&text(*tag)));
                cells
            }
            cells => cells,
        };
        lines.push(array(cells.iter().map(|&cell| all(&children(cell))).collect::<std::result::Result<Vec<_>, _>>()?));
    }
    let widest = rows.iter().max_by_key(|row| row.len()).map_or(&[][..], |row| &row[..]);
    if node.attribute("displaystyle") == Some("true") {
        let is_alone = |parent: Node| parent.attribute("display") == Some("block") && children(parent).len() == 1;
        let is_alone = node.parent().is_some_and(is_alone);
        return Ok(format!("aligned({},tags:{},alone:{is_alone})", array(lines), array(tags)));
    }
    let aligns = array(widest.iter().map(|&cell| style(cell, "text-align").unwrap_or("center").to_owned()));
    let rules = |side: &str, cells: Vec<Option<&Node>>, offset: usize| {
        let ruled =
            cells.into_iter().enumerate().filter(|(_, cell)| cell.is_some_and(|&cell| style(cell, side).is_some()));
        array(ruled.map(|(index, _)| (index + offset).to_string()))
    };
    let vertical = rules("border-right", widest.iter().map(Some).collect(), 1);
    let horizontal = rules("border-top", rows.iter().map(|row| row.first()).collect(), 0);
    let is_small = node.attribute("scriptlevel") == Some("1");
    Ok(format!("matrix({},{aligns},vline:{vertical},hline:{horizontal},small:{is_small})", array(lines)))
}
