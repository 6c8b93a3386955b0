//! Lifts formulas and `:::` lines out of markdown, which would otherwise find lists and table cells in them.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::document::tree::Origin;
use crate::error::{Error, Faults, Source};

/// Surrounds the index of a lifted piece. Unicode sets this character aside for a program's own use.
pub const MARK: char = '\u{fdd0}';

pub const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES).union(Options::ENABLE_STRIKETHROUGH);

/// Markdown with marks in place of its formulas, and marked HTML comments in place of its `:::` lines.
#[derive(Default)]
pub struct Scanned {
    pub text: String,
    pub formulas: Vec<Math>,
    pub fences: Vec<Fence>,
}

pub struct Math {
    pub tex: String,
    pub display: bool,
}

pub struct Fence {
    /// Empty on a closing line.
    pub name: String,
    line: String,
}

impl Scanned {
    /// Underlines a `:::` line. Its rank among equal lines finds it, unless the template loops or branches.
    pub fn blame_fence(&self, index: usize, template: &Arc<Source>, error: Error) -> Error {
        let line = &self.fences[index].line;
        let equal = |fences: &[Fence]| fences.iter().filter(|fence| fence.line == *line).count();
        let mut starts = Vec::new();
        let mut offset = 0;
        for candidate in template.text.split_inclusive('\n') {
            if candidate.trim() == line {
                starts.push(offset + candidate.len() - candidate.trim_start().len());
            }
            offset += candidate.len();
        }
        // Figures bring closing lines that the template does not have.
        let figures =
            self.fences[..index].iter().filter(|fence| self.fences[index].name.is_empty() && fence.name == "figure");
        let rank = equal(&self.fences[..index]).saturating_sub(figures.count());
        match starts.get(rank).or(starts.last()) {
            Some(&start) => error.at(&template.place(start..start + line.len())),
            None => Origin { template: Arc::clone(template), text: line.clone() }.blame(error),
        }
    }
}

pub fn scan(markdown: &str, template: &Arc<Source>, faults: &mut Faults) -> Scanned {
    let markdown = &markdown.replace(MARK, "\u{fffd}");
    let mut refuse = |span: Range<usize>, error: Error| {
        let line = line_around(markdown, span.start);
        let origin = Origin { template: Arc::clone(template), text: markdown[line.clone()].to_owned() };
        faults.push(origin.blame_part(error, span.start - line.start..span.end.min(line.end) - line.start));
    };
    let literals = literals(markdown, &mut refuse);
    let mut scanned = Scanned::default();
    let mut at = 0;
    while let Some(first) = markdown[at..].chars().next() {
        let rest = &markdown[at..];
        let next_literal = literals.get(literals.partition_point(|literal| literal.end <= at));
        let mut length = first.len_utf8();
        if let Some(literal) = next_literal.filter(|literal| literal.start <= at) {
            length = literal.end - at;
        } else if rest.starts_with(":::") {
            let line = line_around(markdown, at);
            length = line.end - at;
            if markdown[line.start..at].trim().is_empty() {
                let line = rest[..length].trim();
                scanned.text.push_str(&format!("\n<!--{MARK}{}{MARK}-->\n", scanned.fences.len()));
                scanned.fences.push(Fence { name: line.trim_matches(':').trim().to_owned(), line: line.to_owned() });
                at += length;
                continue;
            }
            refuse(at..at + 3, Error::new("`:::` must start a line of its own"));
        } else if first == '$' {
            if let Some((mut math, length)) = math(rest, next_literal.map_or(rest.len(), |literal| literal.start - at))
            {
                if math.tex.contains('\n') && markdown[line_around(markdown, at)].trim_start().starts_with('>') {
                    let lines = math.tex.lines().map(|line| line.trim_start_matches(['>', ' ']));
                    math.tex = lines.collect::<Vec<_>>().join("\n");
                }
                scanned.text.push_str(&format!("{MARK}{}{MARK}", scanned.formulas.len()));
                scanned.formulas.push(math);
                at += length;
                continue;
            } else if rest.starts_with("$$") {
                length = 2;
                refuse(at..at + 2, Error::new("this `$$` is never closed").hint(r"for a dollar sign, write `\$`"));
            }
        } else if first == '\\' {
            let token = crate::document::tex::tokens(rest).next().unwrap_or(rest);
            length = token.len();
            if token.len() > 2 && token.is_ascii() {
                let hint = r"put the formula in `$…$` or `$$…$$`; for a backslash, write `\\`";
                refuse(at..at + length, Error::new(format!("the TeX `{token}` is outside a formula")).hint(hint));
            }
        }
        scanned.text.push_str(&rest[..length]);
        at += length;
    }
    scanned
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    text[..at].rfind('\n').map_or(0, |end| end + 1)..text[at..].find('\n').map_or(text.len(), |end| at + end)
}

/// The stretches of code and comments, in order. Dollars and colons mean nothing there.
fn literals(markdown: &str, refuse: &mut impl FnMut(Range<usize>, Error)) -> Vec<Range<usize>> {
    let mut literals = Vec::new();
    for (event, span) in Parser::new_ext(markdown, OPTIONS).into_offset_iter() {
        let text = &markdown[span.clone()];
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                // An open fence would print every later solution as code.
                let last_line = text.trim_end().rsplit_once('\n').map_or("", |(_, line)| line);
                if !last_line.ends_with("```") && !last_line.ends_with("~~~") {
                    refuse(span.clone(), Error::new("this code block is never closed"));
                }
                literals.push(span);
            }
            Event::Start(Tag::CodeBlock(_)) if !text.contains(":::") => literals.push(span),
            // GitHub's own dollar-backtick form is a formula.
            Event::Code(_) if markdown[..span.start].ends_with('$') && markdown[span.end..].starts_with('$') => {}
            Event::Code(_) if !text.contains("\n:::") => literals.push(span),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if text.trim_start().starts_with("<!--") => {
                match text.find("-->") {
                    Some(end) => literals.push(span.start..span.start + end),
                    None => refuse(span, Error::new("this comment is never closed")),
                }
            }
            _ => {}
        }
    }
    literals
}

/// The formula at the start of `text` and its length with its dollars. An inline one ends before `code`.
fn math(text: &str, code: usize) -> Option<(Math, usize)> {
    let display = text.starts_with("$$");
    let dollars = if display { "$$" } else { "$" };
    let inside = &text[dollars.len()..if display { text.len() } else { code }];
    let (mut depth, mut escaped, mut first_dollar) = (0_usize, false, None);
    let mut end = None;
    for (index, c) in inside.char_indices() {
        let rest = &inside[index..];
        match c {
            _ if escaped => {}
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            '$' if rest.starts_with(dollars) => {
                // One inside braces may belong to `\text{if $x > 0$}`.
                first_dollar.get_or_insert(index);
                if depth == 0 {
                    end = Some(index);
                    break;
                }
            }
            '\n' => {
                let next_line = rest[1..].trim_start_matches([' ', '\t']);
                if next_line.starts_with(":::") || (!display && next_line.starts_with(['\n', '|'])) {
                    break;
                }
            }
            _ => {}
        }
        escaped = c == '\\' && !escaped;
    }
    let end = end.or(first_dollar)?;
    let tex = &inside[..end];
    // Pandoc's rule keeps "$5 or $6" as text; a command or a script marks TeX however it is spaced.
    let is_tight = tex.trim() == tex && !inside[end + 1..].starts_with(|c: char| c.is_ascii_digit());
    let is_spaced_tex = !tex.starts_with(|c: char| c.is_ascii_digit()) && tex.contains(['\\', '^', '_', '=']);
    let tex = tex.strip_prefix('`').and_then(|tex| tex.strip_suffix('`')).unwrap_or(tex);
    // A final `\ ` keeps its space.
    let tex = if tex.trim_end().ends_with('\\') { tex.trim_start() } else { tex.trim() };
    (display || is_tight || is_spaced_tex).then(|| (Math { tex: tex.to_owned(), display }, end + 2 * dollars.len()))
}
