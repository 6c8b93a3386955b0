//! Figures: results → figure data → one drawing, written as PNG and SVG.

mod data;
mod draw;
mod kinds;
mod model;
mod request;
mod theme;

use std::sync::OnceLock;

pub use draw::Images;
pub use kinds::plan;
pub use request::Request;

/// A figure that is ready to draw. It holds only what it shows, so the draws behind it can be dropped.
#[derive(Clone, Debug)]
pub struct Figure {
    grid: model::Grid,
    caption: String,
    alt: String,
    svg: OnceLock<Vec<u8>>,
}

impl Figure {
    fn new(grid: model::Grid, caption: String, alt: String) -> Self {
        Self { grid, caption, alt, svg: OnceLock::new() }
    }

    /// What the figure is, in plain text.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// What the figure shows, in plain text, for a reader who cannot see it.
    pub fn alt(&self) -> &str {
        &self.alt
    }

    pub fn draw(&self) -> Images {
        draw::images(&self.grid)
    }

    /// The SVG alone, drawn once.
    pub fn svg(&self) -> &[u8] {
        self.svg.get_or_init(|| draw::svg_image(&self.grid))
    }
}
