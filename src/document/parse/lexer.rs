//! Finds the code, comments, formulas and `:::` lines in markdown, and the slips that would garble them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::chunks::{self, Defaults};
use super::delimiters::{self, Opening};
use super::fences;
use crate::document::tex::tokens;
use crate::error::Error;

pub const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES).union(Options::ENABLE_STRIKETHROUGH);

/// A stretch that is not ordinary markdown.
pub struct Piece {
    pub span: Range<usize>,
    pub kind: PieceKind,
}

pub enum PieceKind {
    Code,
    Comment,
    /// Front matter, or a chunk that its options hide.
    Hidden,
    Formula {
        tex: Range<usize>,
        display: bool,
    },
    Fence,
    Slip(Error),
    /// TeX's brackets behind doubled backslashes. That is also how a case's text is kept as text.
    DoubledDelimiter,
}

/// The pieces in order. Only slips may overlap the others.
pub fn pieces(markdown: &str) -> Vec<Piece> {
    let (literals, mut pieces): (Vec<_>, Vec<_>) =
        literals(markdown).into_iter().partition(|piece| !matches!(piece.kind, PieceKind::Slip(_)));
    let mut literals = literals.into_iter().peekable();
    let (mut at, mut slipped_paragraph_end) = (0, 0);
    while at < markdown.len() {
        // What starts inside a formula, such as an indented line, is a part of it.
        while literals.next_if(|literal| literal.span.start < at).is_some() {}
        if let Some(literal) = literals.next_if(|literal| literal.span.start == at) {
            at = literal.span.end.max(markdown.ceil_char_boundary(at + 1));
            pieces.push(literal);
            continue;
        }
        let code = literals.peek().map_or(markdown.len(), |literal| literal.span.start);
        let (length, kind) = piece_at(markdown, at, code);
        // A lost delimiter leaves its formula's commands outside one, which is the same slip.
        let is_slip = matches!(kind, Some(PieceKind::Slip(_)));
        if !(is_slip && at < slipped_paragraph_end) {
            pieces.extend(kind.map(|kind| Piece { span: at..at + length, kind }));
            if is_slip {
                slipped_paragraph_end = markdown[at..].find("\n\n").map_or(markdown.len(), |length| at + length);
            }
        }
        at += length;
    }
    pieces.sort_by_key(|piece| piece.span.start);
    pieces
}

/// The length of what starts at `at`, and its kind unless it is ordinary. The next code starts at `code`.
fn piece_at(markdown: &str, at: usize, code: usize) -> (usize, Option<PieceKind>) {
    let (before, rest) = markdown.split_at(at);
    let line = || rest.lines().next().unwrap_or_default();
    let slip = |length: usize, error: Error| (length, Some(PieceKind::Slip(error)));
    let opened = |width: usize, opening: Opening| match opening {
        Opening::Formula { tex, end, display } => {
            (end, Some(PieceKind::Formula { tex: at + tex.start..at + tex.end, display }))
        }
        Opening::Text => (width, None),
        Opening::Lost(error) => slip(width, error),
    };
    match rest.as_bytes() {
        _ if (at == 0 || before.ends_with('\n'))
            && let Some(error) = fences::near_miss(&line()[..line().len().min(code - at)]) =>
        {
            slip(line().len(), error)
        }
        [b':', b':', b':', ..] => match before.rsplit('\n').next().is_some_and(|start| start.trim().is_empty()) {
            true => (line().len(), Some(PieceKind::Fence)),
            false => slip(line().len(), Error::new("`:::` must start a line of its own")),
        },
        [b'$', others @ ..] => {
            opened(if others.starts_with(b"$") { 2 } else { 1 }, delimiters::dollars(before, rest, code - at))
        }
        [b'\\', b'(' | b'[', ..] => opened(2, delimiters::brackets(before, rest, code - at)),
        [b'\\', b'\\', b'(', ..] if line().contains(r"\\)") => (2, Some(PieceKind::DoubledDelimiter)),
        [b'\\', b'\\', b'[', ..] if line() == r"\\[" || line().contains(r"\\]") => {
            (2, Some(PieceKind::DoubledDelimiter))
        }
        [b'\\', ..] => match tokens(rest).next().unwrap_or(rest) {
            token if token.len() > 2 && token.is_ascii() => {
                let hint = r"put the formula in `$…$` or `$$…$$`; for a backslash, write `\\`";
                slip(token.len(), Error::new(format!("the TeX `{token}` is outside a formula")).hint(hint))
            }
            token => (token.len(), None),
        },
        [b'<', ..] if is_mistyped_comment(rest) => {
            let error = Error::new("this is no comment, so students would see it");
            slip(2, error.hint(r"open a comment with `<!--`; for the sign itself, write `\<`"))
        }
        _ => (rest.ceil_char_boundary(1), None),
    }
}

/// A word processor turns two hyphens into a dash.
fn is_mistyped_comment(text: &str) -> bool {
    let is_closed = || text.split("\n\n").next().is_some_and(|paragraph| paragraph.contains("-->"));
    !text.starts_with("<!--")
        && (["<!-", "<!–", "<!—", "<! --", "< !--"].iter().any(|start| text.starts_with(start))
            || text.starts_with("<-- ") && is_closed())
}

/// The stretches of code, comments and front matter, in order. Dollars and colons mean nothing there.
fn literals(markdown: &str) -> Vec<Piece> {
    let (mut pieces, mut defaults) = (Vec::new(), Defaults::default());
    let start = front_matter_length(markdown);
    if start > 0 {
        let fault = defaults.read(&markdown[..start]).err();
        pieces.extend(fault.map(|error| Piece { span: 0..3, kind: PieceKind::Slip(error) }));
        pieces.push(Piece { span: 0..start, kind: PieceKind::Hidden });
    }
    for (event, span) in Parser::new_ext(&markdown[start..], OPTIONS).into_offset_iter() {
        let span = start + span.start..start + span.end;
        let text = &markdown[span.clone()];
        let kind = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(header))) => {
                let code = text.split_once('\n').map_or("", |(_, code)| code);
                match closed(text).and_then(|()| defaults.shows(header.trim(), code)) {
                    Ok(false) => Ok(PieceKind::Hidden),
                    Ok(true) if header.trim_matches(['{', '}', ' ']) == "math" => {
                        let code = code.trim_start_matches([' ', '\t', '\n', '>']);
                        let start = span.end - code.len();
                        let tex = code.trim_end().rsplit_once('\n').map_or("", |(tex, _)| tex.trim_end());
                        Ok(PieceKind::Formula { tex: start..start + tex.len(), display: true })
                    }
                    shown => shown.map(|_| PieceKind::Code),
                }
            }
            Event::Start(Tag::CodeBlock(_)) | Event::Code(_) if is_indented_chunk(text) => {
                Err(Error::new("this chunk is indented too far for its options to count").hint("remove the indent"))
            }
            Event::Start(Tag::CodeBlock(_)) if !has_fence(text) => Ok(PieceKind::Code),
            Event::Code(_) if let Some(error) = chunks::inline_code_fault(text) => Err(error),
            // GitHub's own dollar-backtick form is a formula.
            Event::Code(_) if markdown[..span.start].ends_with('$') && markdown[span.end..].starts_with('$') => {
                continue;
            }
            Event::Code(_) if !text.split_once('\n').is_some_and(|(_, later)| has_fence(later)) => Ok(PieceKind::Code),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if text.trim_start().starts_with("<!--") => {
                pieces.push(match text.find("-->") {
                    Some(end) => Piece { span: span.start..span.start + end, kind: PieceKind::Comment },
                    None => Piece { span, kind: PieceKind::Slip(Error::new("this comment is never closed")) },
                });
                continue;
            }
            _ => continue,
        };
        let kind = kind.unwrap_or_else(|error| {
            pieces.push(Piece { span: span.clone(), kind: PieceKind::Slip(error) });
            PieceKind::Code
        });
        pieces.push(Piece { span, kind });
    }
    pieces
}

/// An open fence would print every later solution as code.
fn closed(block: &str) -> Result<(), Error> {
    let mut lines = block.trim_end().lines().map(|line| line.trim_start_matches([' ', '\t', '>']));
    let opening = lines.next().unwrap_or_default();
    let fence = &opening[..opening.len() - opening.trim_start_matches(['`', '~']).len()];
    let is_closed = lines.next_back().is_some_and(|last| last.starts_with(fence));
    // A fence that names a language closes nothing: it was meant to open the next block.
    let opens_another = |line: &str| line.strip_prefix(fence).is_some_and(|rest| rest.contains(char::is_alphabetic));
    match is_closed && !lines.any(opens_another) {
        true => Ok(()),
        false => Err(Error::new("this code block is never closed").hint(format!("end it with a line of {fence}"))),
    }
}

fn has_fence(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with(":::") || fences::near_miss(line).is_some())
}

fn is_indented_chunk(text: &str) -> bool {
    let chunk = text.trim_start().strip_prefix("```").and_then(|chunk| chunk.split_once('\n'));
    chunk.is_some_and(|(header, code)| header.starts_with('{') && Defaults::default().shows(header, code) != Ok(true))
}

/// The length of the YAML between two lines of `---` that opens an R Markdown or Quarto file.
fn front_matter_length(markdown: &str) -> usize {
    let Some(yaml) = markdown.trim_start().strip_prefix("---\n") else { return 0 };
    let first = yaml.lines().find(|line| !line.starts_with('#')).and_then(|line| line.split_once(':'));
    let is_key = |(key, _): (&str, &str)| key.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c));
    let end = ["\n---", "\n..."].iter().filter_map(|end| Some(yaml.find(end)? + end.len())).min();
    end.filter(|_| first.is_some_and(is_key)).map_or(0, |end| markdown.len() - yaml.len() + end)
}
