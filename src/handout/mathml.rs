//! Reads a formula's MathML, and finds where a long one may be broken over lines.

use roxmltree::Node;

pub fn children<'a, 'input>(node: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
    node.children().filter(Node::is_element).collect()
}

pub fn text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

/// The children of `<math>`, split before each sign and after each wide gap that is outside brackets.
pub fn pieces<'a, 'input>(math: Node<'a, 'input>) -> Vec<Vec<Node<'a, 'input>>> {
    const SIGNS: [char; 10] = ['=', '∝', '≈', '∼', '≤', '≥', '+', '−', '×', '⋅'];
    let mut depth = 0;
    let nodes = children(math);
    let pieces = nodes.chunk_by(|&before, &node| {
        let sign = |node: Node| if node.has_tag_name("mo") { text(node) } else { String::new() };
        match sign(before).as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        let is_infix = node.attribute("lspace") != Some("0") && sign(node).starts_with(SIGNS);
        depth > 0 || !(is_infix || matches!(before.attribute("width"), Some("1em" | "2em")))
    });
    pieces.map(<[_]>::to_vec).collect()
}
