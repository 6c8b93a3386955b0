//! The one look of every figure. Sizes are pixels of an image 1600 wide, which prints at about 250 an inch.
//!
//! Hues come from Okabe and Ito's and Paul Tol's palettes for colour-blind readers. Things that share a panel also
//! differ in lightness, dashes or shape, so that they survive greyscale print.

pub const WIDTH: f64 = 1600.0;

pub const LABEL_SIZE: f64 = 31.0;
pub const TICK_SIZE: f64 = 27.0;
pub const TICK_LENGTH: f64 = 7.0;
pub const MARGIN: f64 = 16.0;

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, u8::MAX])
    }

    pub const fn with_opacity(self, percent: u8) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, (percent as u16 * 255 / 100) as u8])
    }
}

pub const PAPER: Colour = Colour::hex(0xffffff);
pub const INK: Colour = Colour::hex(0x1a1a1a);
pub const AXIS: Colour = Colour::hex(0x4d4d4d);
pub const GRID: Colour = Colour::hex(0xededed);
pub const MUTED: Colour = Colour::hex(0x8c8c8c);
/// Behind the data: the burn-in, the area under the target.
pub const SHADE: Colour = Colour::hex(0x000000).with_opacity(11);
/// What was simulated.
pub const DRAWS: Colour = Colour::hex(0x0072b2);
/// What was simulated, where it fills an area that lines cross.
pub const DRAWS_AREA: Colour = Colour::hex(0x9ac7e6);
/// What was simulated, as a broad line under an exact one.
pub const DRAWS_BROAD: Colour = Colour::hex(0x6fb1dd);
/// What was worked out for the sampler, and what it rejected.
pub const ACCENT: Colour = Colour::hex(0xd55e00);

/// More chains or runs than there are colours would only hide each other.
pub const MOST_SERIES: usize = 8;
const SERIES: [Colour; MOST_SERIES] = [
    DRAWS,
    Colour::hex(0xe69f00),
    Colour::hex(0x882255),
    Colour::hex(0x44aa99),
    Colour::hex(0x332288),
    Colour::hex(0x88ccee),
    ACCENT,
    Colour::hex(0xcc79a7),
];

/// The colour of one chain or run among several.
pub fn series_colour(index: usize) -> Colour {
    SERIES[index % SERIES.len()]
}

/// Lengths on and off in turn, in line widths, before round caps lengthen each dash by one.
pub type Dashes = &'static [u8];

pub const SOLID: Dashes = &[];
pub const DASHED: Dashes = &[3, 3];
pub const DOTTED: Dashes = &[1, 2];
const SERIES_DASHES: [Dashes; 5] = [SOLID, DASHED, DOTTED, &[5, 2, 1, 2], &[7, 3]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dashes: Dashes,
}

impl Pen {
    pub const TARGET: Self = Self { colour: INK, width: 4.0, dashes: SOLID };
    /// The law that a wrong sampler converges to.
    pub const PREDICTED: Self = Self { colour: ACCENT, width: 5.0, dashes: DASHED };
    pub const DRAWS: Self = Self { colour: DRAWS, width: 4.5, dashes: SOLID };
    /// A threshold or a value to compare with.
    pub const GUIDE: Self = Self { colour: AXIS, width: 2.5, dashes: &[4, 4] };

    pub const fn thin(colour: Colour) -> Self {
        Self { colour, width: 2.0, dashes: SOLID }
    }

    /// The pen of one run among several.
    pub fn series(index: usize) -> Self {
        Self { colour: series_colour(index), dashes: SERIES_DASHES[index % SERIES_DASHES.len()], ..Self::DRAWS }
    }
}
