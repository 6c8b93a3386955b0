//! Reads a formula's MathML, and finds where a long one may be broken over lines.

use roxmltree::Node;

use crate::document::tree::Formula;

/// Whether a formula may be too long for a phone's line, or for what is left of a printed one.
pub fn is_long(formula: &Formula) -> bool {
    const LONGEST_WHOLE: usize = 24;
    formula.plain().chars().count() > LONGEST_WHOLE
}

pub fn children<'a, 'input>(node: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
    node.children().filter(Node::is_element).collect()
}

pub fn text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

/// The children of `<math>`, split before each sign, and after each comma and wide gap, that is outside brackets.
pub fn pieces<'a, 'input>(math: Node<'a, 'input>) -> Vec<Vec<Node<'a, 'input>>> {
    const SIGNS: [char; 10] = ['=', '∝', '≈', '∼', '≤', '≥', '+', '−', '×', '⋅'];
    let (mut depth, mut after_comma) = (0, false);
    let nodes = children(math);
    let pieces = nodes.chunk_by(|&before, &node| {
        let sign = |node: Node| if node.has_tag_name("mo") { text(node) } else { String::new() };
        match sign(before).as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        let is_infix = node.attribute("lspace") != Some("0") && sign(node).starts_with(SIGNS);
        let is_gap =
            |node: Node| node.has_tag_name("mspace") || (node.has_tag_name("mtext") && text(node).trim().is_empty());
        // A comma keeps the space after it.
        after_comma = sign(before) == "," || (after_comma && is_gap(before));
        let ends_item = after_comma && !is_gap(node);
        depth > 0 || !(is_infix || ends_item || matches!(before.attribute("width"), Some("1em" | "2em")))
    });
    pieces.map(<[_]>::to_vec).collect()
}
