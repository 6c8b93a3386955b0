//! Figures: results → figure data → one drawing, written as PNG and SVG.
#![allow(dead_code, unused_imports)]

mod data;
mod draw;
mod model;
mod theme;

/// One drawing in both formats.
pub struct Images {
    pub png: Vec<u8>,
    pub svg: Vec<u8>,
}
