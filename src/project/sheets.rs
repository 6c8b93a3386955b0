//! Which earlier handouts stay when new ones are added. What stays must not hold an answer that its sheet has lost.

use std::collections::BTreeSet;

use percent_encoding::percent_decode;

use crate::files::Files;

/// The `earlier` files that still belong beside the `new` ones. `is_rewritten` says whether a new file differs from
/// the one that it replaces.
pub fn kept(mut earlier: Files, new: &Files, is_rewritten: impl Fn(&str) -> bool) -> Files {
    // A build that makes no PDFs would leave the old one beside the new page.
    earlier.retain(|path, _| {
        let page = path.strip_suffix(".pdf").map(|stem| format!("{stem}.html"));
        !page.is_some_and(|page| !is_linked_file(path) && new.contains_key(&page) && is_rewritten(&page))
    });
    let sheets = earlier.iter().chain(new).filter(|(path, _)| path.ends_with(".pdf") && !is_linked_file(path));
    let linked: BTreeSet<String> = sheets.flat_map(|(path, pdf)| links(path, pdf)).collect();
    earlier.retain(|path, _| !is_linked_file(path) || linked.contains(path));
    earlier
}

/// Sheets lie in their edition's folder, and the files that they link to in folders under it.
fn is_linked_file(path: &str) -> bool {
    path.matches('/').count() > 1
}

/// The paths that a PDF links to. Our addresses have no brackets, and Typst does not compress them.
fn links(path: &str, pdf: &[u8]) -> Vec<String> {
    let edition = path.rsplit_once('/').map_or("", |(edition, _)| edition);
    let strings = pdf.split(|&byte| byte == b'(').collect::<Vec<_>>();
    let addresses = strings.array_windows().filter(|[before, _]| before.trim_ascii_end().ends_with(b"/URI"));
    let addresses = addresses.filter_map(|[_, string]| string.split(|&byte| byte == b')').next());
    addresses.map(|address| format!("{edition}/{}", percent_decode(address).decode_utf8_lossy())).collect()
}
