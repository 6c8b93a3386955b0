//! A document as one audience sees it: numbered, its links resolved, and for students without solutions.

use std::collections::{BTreeMap, BTreeSet};

use super::content::{Body, Document};
use super::drawn::Provenance;
use super::github_math;
use super::settings::Settings;
use super::slug::slug;
use super::tree::{Block, Destination, Heading, Image, Inline, Link, each_inline, each_line, plain_with};

/// The output folder for the author's files, which keep their paths within the project under it.
pub(super) const OWN_FILES: &str = "_files/";

/// Who an edition is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Student,
    Solutions,
}

/// Everything a writer needs. What the audience must not see is not in it, so no writer can leak it.
pub struct Edition {
    pub settings: Settings,
    pub blocks: Vec<Block>,
    /// The headings of the contents list.
    pub contents: Vec<Heading>,
    /// Every image shown.
    pub images: Vec<Image>,
    /// Every link to a file.
    pub downloads: Vec<Link>,
}

impl Edition {
    pub fn new(document: &Document, audience: Audience) -> Self {
        let mut walk = Walk {
            generated: Generated::of(document),
            audience,
            ids: BTreeSet::from([slug(&document.settings.title)]),
            chapter_ids: BTreeMap::new(),
            contents: Vec::new(),
            images: Vec::new(),
            downloads: Vec::new(),
            counters: Counters::default(),
        };
        let mut parts = vec![walk.part(&document.front, None)];
        for chapter in &document.chapters {
            let title = chapter.title.split_whitespace().collect::<Vec<_>>().join(" ");
            let mut heading = heading(&title, chapter.number.to_string());
            heading.listed = true;
            walk.register(&mut heading);
            walk.chapter_ids.insert(format!("templates/{}.md", chapter.name), heading.id.clone());
            let (mut blocks, aliases) = walk.part(&chapter.body, Some(chapter.number));
            blocks.insert(0, Block::Heading(heading));
            parts.push((blocks, aliases));
        }
        let anywhere: Aliases = parts.iter().rev().flat_map(|(_, aliases)| aliases.clone()).collect();
        for (blocks, aliases) in &mut parts {
            each_line(blocks, &mut |line| {
                each_inline(line, &mut |inline| walk.resolve(inline, [aliases, &anywhere]));
            });
        }
        let Walk { contents, images, downloads, .. } = walk;
        let blocks = parts.into_iter().flat_map(|(blocks, _)| blocks).collect();
        Self { settings: document.settings.clone(), blocks, contents, images, downloads }
    }

    /// The contents as nested lists of links.
    pub fn contents_list(&self) -> Block {
        let item = |heading: &Heading| {
            let mut text = heading.line();
            each_inline(&mut text, &mut |inline| match inline {
                Inline::Footnote(_) | Inline::Image(_) => *inline = Inline::Text(String::new()),
                Inline::Link(_, inner) => *inline = Inline::Group(std::mem::take(inner)),
                _ => {}
            });
            Block::Paragraph(vec![Inline::Link(Link::to_heading(&heading.id), text)])
        };
        let chapters = self.contents.chunk_by(|_, next| next.level > 1).map(|headings| {
            let sections: Vec<_> = headings[1..].iter().map(|section| vec![item(section)]).collect();
            let sections = (!sections.is_empty()).then_some(Block::List { start: None, items: sections });
            [item(&headings[0])].into_iter().chain(sections).collect()
        });
        Block::List { start: None, items: chapters.collect() }
    }
}

/// The files that a build makes for the chapters, whichever edition shows them.
#[derive(Default)]
struct Generated<'a> {
    paths: BTreeSet<String>,
    /// By the paths of their PNGs.
    figures: BTreeMap<&'a str, &'a Provenance>,
}

impl<'a> Generated<'a> {
    fn of(document: &'a Document) -> Self {
        let mut generated = Self::default();
        for chapter in &document.chapters {
            generated.paths.extend(["results", "inputs"].map(|name| format!("{}/{name}.json", chapter.name)));
            for figure in &chapter.body.figures {
                if let Provenance::Built { svg_path } = &figure.provenance {
                    generated.paths.extend([figure.path.clone(), svg_path.clone()]);
                    generated.figures.insert(&figure.path, &figure.provenance);
                }
            }
        }
        generated
    }
}

/// The ids of headings, by the fragments they would have without their numbers.
type Aliases = BTreeMap<String, String>;

struct Walk<'a> {
    generated: Generated<'a>,
    audience: Audience,
    ids: BTreeSet<String>,
    /// The ids of chapters, by the paths of their templates.
    chapter_ids: BTreeMap<String, String>,
    contents: Vec<Heading>,
    images: Vec<Image>,
    downloads: Vec<Link>,
    counters: Counters,
}

/// The counters of a chapter, or of the front matter.
#[derive(Default)]
struct Counters {
    chapter: Option<usize>,
    /// The author's levels of the headings that enclose this point.
    levels: Vec<usize>,
    sections: usize,
    figures: usize,
    solution_figures: usize,
    exercises: usize,
    aliases: Aliases,
}

impl Counters {
    fn number(&self, count: usize) -> String {
        self.chapter.map_or(count.to_string(), |chapter| format!("{chapter}.{count}"))
    }
}

/// What a block lies in.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Within {
    Chapter,
    Aside,
    Solution,
}

impl Walk<'_> {
    fn part(&mut self, body: &Body, chapter: Option<usize>) -> (Vec<Block>, Aliases) {
        self.counters = Counters { chapter, ..Counters::default() };
        let mut blocks = body.blocks.clone();
        self.number(&mut blocks, Within::Chapter);
        (blocks, std::mem::take(&mut self.counters.aliases))
    }

    /// Numbers things so that whatever both editions have bears one number in both.
    fn number(&mut self, blocks: &mut Vec<Block>, within: Within) {
        blocks.retain(|block| match block {
            Block::Solution { .. } | Block::SolutionsOnly(_) => self.audience == Audience::Solutions,
            Block::StudentsOnly(_) => self.audience == Audience::Student,
            _ => true,
        });
        let aside = if within == Within::Solution { within } else { Within::Aside };
        for block in blocks {
            match block {
                Block::Heading(heading) => self.section(heading, within),
                Block::Quote(blocks) | Block::StudentsOnly(blocks) => self.number(blocks, aside),
                Block::List { items, .. } => items.iter_mut().for_each(|item| self.number(item, aside)),
                Block::Figure { number, image, caption, for_students } => {
                    if let Some(other) = for_students.take().filter(|_| self.audience == Audience::Student) {
                        (*image, *caption) = *other;
                    }
                    let counters = &mut self.counters;
                    *number = if within == Within::Solution {
                        counters.solution_figures += 1;
                        format!("S{}", counters.number(counters.solution_figures))
                    } else {
                        counters.figures += 1;
                        counters.number(counters.figures)
                    };
                    // An author may show a drawn figure again by its file's path, as a link may lead to it.
                    if let Destination::File(path) = &image.link.target
                        && let Some(&provenance) = self.generated.figures.get(path.as_str())
                    {
                        image.provenance = provenance.clone();
                    }
                    self.show(image);
                }
                Block::Exercise { number, blocks } => {
                    self.counters.exercises += 1;
                    *number = self.counters.number(self.counters.exercises);
                    self.number(blocks, aside);
                }
                Block::Solution { number, blocks } => {
                    if self.counters.exercises > 0 {
                        *number = self.counters.number(self.counters.exercises);
                    }
                    self.number(blocks, Within::Solution);
                }
                Block::SolutionsOnly(blocks) => self.number(blocks, Within::Solution),
                _ => {}
            }
        }
    }

    /// Lists an image as shown, and points an author's own at its copy.
    fn show(&mut self, image: &mut Image) {
        if matches!(image.provenance, Provenance::Author) {
            locate(&mut image.link);
        }
        self.images.push(image.clone());
    }

    fn section(&mut self, heading: &mut Heading, within: Within) {
        let counters = &mut self.counters;
        let depth = counters.levels.iter().take_while(|&&level| level < heading.level).count();
        if within == Within::Chapter {
            counters.levels.truncate(depth);
            counters.levels.push(heading.level);
        }
        heading.level = (depth + 1 + usize::from(counters.chapter.is_some())).min(5);
        heading.listed = within == Within::Chapter && depth == 0 && counters.chapter.is_some();
        let alias = fragment(&heading.text);
        if heading.listed {
            counters.sections += 1;
            heading.number = counters.number(counters.sections);
        }
        self.register(heading);
        self.counters.aliases.entry(alias).or_insert_with(|| heading.id.clone());
    }

    /// Gives a heading the id that GitHub would, which counts repeats.
    fn register(&mut self, heading: &mut Heading) {
        let base = fragment(&heading.line());
        heading.id = base.clone();
        for repeat in 1.. {
            if !heading.id.is_empty() && self.ids.insert(heading.id.clone()) {
                break;
            }
            heading.id = format!("{base}-{repeat}");
        }
        if heading.listed {
            self.contents.push(heading.clone());
        }
    }

    /// Points a link at its target in this edition. One whose target is left out becomes plain text.
    fn resolve(&mut self, inline: &mut Inline, aliases: [&Aliases; 2]) {
        let (link, text) = match inline {
            Inline::Image(image) => return self.show(image),
            Inline::Link(link, text) => (link, text),
            _ => return,
        };
        let is_kept = match &mut link.target {
            Destination::Web(_) => true,
            Destination::Heading(id) => {
                let found = aliases.iter().find_map(|aliases| aliases.get(id));
                let is_numbered = self.contents.iter().any(|heading| heading.id == *id);
                if let Some(found) = found.filter(|_| !is_numbered) {
                    id.clone_from(found);
                }
                is_numbered || found.is_some()
            }
            // The results hold every answer.
            Destination::File(path) if self.generated.paths.contains(path) => self.audience == Audience::Solutions,
            Destination::File(path) => {
                match self.chapter_ids.get(&project_path(path)) {
                    Some(id) => link.target = Destination::Heading(id.clone()),
                    None => locate(link),
                }
                // Such a link means a chapter, even one left out, and never the template with its solutions.
                !matches!(&link.target, Destination::File(path) if is_template(path))
            }
        };
        if !is_kept {
            *inline = Inline::Group(std::mem::take(text));
        } else if matches!(link.target, Destination::File(_)) {
            self.downloads.push(link.clone());
        }
    }
}

fn heading(text: &str, number: String) -> Heading {
    Heading { level: 1, number, id: String::new(), listed: false, text: vec![Inline::Text(text.to_owned())] }
}

/// GitHub makes a heading's id before it typesets the formulas.
fn fragment(text: &[Inline]) -> String {
    slug(&plain_with(text, &|formula| {
        let tex = &formula.tex;
        github_math::between_dollars(tex).unwrap_or_else(|| github_math::verbatim(tex))
    }))
}

fn is_template(output_path: &str) -> bool {
    let name = output_path.strip_prefix(OWN_FILES).and_then(|path| path.strip_prefix("templates/"));
    name.is_some_and(|name| name.ends_with(".md") && !name.contains('/'))
}

/// Turns an author's path into the path of the file's copy.
fn locate(link: &mut Link) {
    if let Destination::File(path) = &mut link.target {
        *path = format!("{OWN_FILES}{}", project_path(path));
    }
}

/// A path from `templates/` as a path from the project's folder. One that leaves the project names no input.
fn project_path(path: &str) -> String {
    let mut parts = if path.starts_with('/') { vec![""] } else { vec!["templates"] };
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| !matches!(*last, "" | "..")) {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}
