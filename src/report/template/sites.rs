//! Marks that pass through tera, and say of its output which place in which template each stretch came from.
//! They are made of characters that Unicode sets aside for a program's own use.

use std::ops::Range;
use std::sync::Arc;

use crate::document::Rendered;
use crate::error::{Place, Source};

/// The first of sixteen digits, in which a mark gives its site's number.
const ZERO: u32 = 0xfde0;
const END_OF_MARK: char = '\u{fdd1}';

/// Stands for nothing, and keeps tera from reading the characters on its two sides together.
pub const GAP: char = '\u{fdd2}';

struct Site {
    template: Arc<Source>,
    span: Range<usize>,
    is_value: bool,
}

#[derive(Default)]
pub struct Sites(Vec<Site>);

impl Sites {
    /// The number of a new site.
    pub fn add(&mut self, template: &Arc<Source>, span: Range<usize>, is_value: bool) -> usize {
        self.0.push(Site { template: Arc::clone(template), span, is_value });
        self.0.len() - 1
    }

    /// The mark for a new site.
    pub fn mark(&mut self, template: &Arc<Source>, span: Range<usize>, is_value: bool) -> String {
        let number = format!("{:x}", self.add(template, span, is_value));
        let digits = number.chars().filter_map(|digit| char::from_u32(ZERO + digit.to_digit(16)?));
        digits.chain([END_OF_MARK]).collect()
    }

    pub fn place(&self, number: usize) -> Option<Place> {
        self.0.get(number).map(|site| site.template.place(site.span.clone()))
    }

    /// What `template` rendered to, with its marks turned into places.
    pub fn read(&self, output: &str, template: &Arc<Source>) -> Rendered {
        let digit = |c: char| u32::from(c).checked_sub(ZERO).filter(|&digit| digit < 16);
        let mut rendered = Rendered::new(template);
        for stretch in output.split(END_OF_MARK) {
            let text = stretch.trim_end_matches(|c| digit(c).is_some());
            text.split(GAP).for_each(|text| rendered.push(text));
            let digits = stretch[text.len()..].chars().filter_map(digit);
            let number = digits.map(|digit| digit as usize).reduce(|number, digit| number << 4 | digit);
            if let Some(site) = number.and_then(|number| self.0.get(number)) {
                rendered.continue_from(&site.template, site.span.start, site.is_value);
            }
        }
        rendered
    }
}
