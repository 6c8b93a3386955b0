//! Pixels as a PNG with a palette. A figure has few colours, and a byte a pixel is smaller and quicker to compress.

use std::cmp::Reverse;

use indexmap::IndexMap;
use png::{BitDepth, ColorType, DeflateCompression, Encoder, EncodingError, Filter};
use tiny_skia::Pixmap;

type Rgba = [u8; 4];

const PALETTE_SIZE: usize = 256;
/// Colours nearer than this (squared) look alike on an edge, and share an entry.
const ALIKE: u32 = 3 * 4 * 4;

pub fn encode(pixmap: &Pixmap) -> Result<Vec<u8>, EncodingError> {
    let (palette, indices) = index_colours(pixmap.data().as_chunks().0);
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_palette(palette.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<u8>>());
    encoder.set_deflate_compression(DeflateCompression::FdeflateUltraFast);
    encoder.set_filter(Filter::Up);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&indices)?;
    writer.finish()?;
    Ok(bytes)
}

/// A palette of the commonest colours, and each pixel's nearest entry in it.
fn index_colours(pixels: &[Rgba]) -> (Vec<Rgba>, Vec<u8>) {
    let mut counts = IndexMap::<u32, usize>::new();
    let mut runs = Vec::new();
    let mut rest = pixels;
    while let Some(&colour) = rest.first() {
        let length = run_length(rest, colour);
        let entry = counts.entry(u32::from_le_bytes(colour));
        runs.push((entry.index(), length));
        *entry.or_default() += length;
        rest = &rest[length..];
    }

    let colours = || counts.iter().map(|(colour, &count)| (colour.to_le_bytes(), count));
    let mut commonest: Vec<(Rgba, usize)> = colours().collect();
    commonest.sort_by_key(|&(_, count)| Reverse(count));
    let mut palette: Vec<Rgba> = Vec::new();
    for (colour, _) in commonest {
        if palette.len() < PALETTE_SIZE && palette.iter().all(|&entry| distance(entry, colour) > ALIKE) {
            palette.push(colour);
        }
    }

    let nearest = |colour| (0..palette.len()).min_by_key(|&entry| distance(palette[entry], colour)).unwrap_or(0) as u8;
    let entries: Vec<u8> = colours().map(|(colour, _)| nearest(colour)).collect();
    let mut indices = Vec::with_capacity(pixels.len());
    for (colour, length) in runs {
        indices.resize(indices.len() + length, entries[colour]);
    }
    (palette, indices)
}

/// How many pixels at the start have this colour. Most runs are long, so whole blocks are compared first.
fn run_length(pixels: &[Rgba], colour: Rgba) -> usize {
    let whole = 8 * pixels.as_chunks::<8>().0.iter().take_while(|&&block| block == [colour; 8]).count();
    whole + pixels[whole..].iter().take_while(|&&pixel| pixel == colour).count()
}

fn distance(a: Rgba, b: Rgba) -> u32 {
    a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_colours_are_exact_and_rare_ones_near() {
        let mut pixels = vec![[255; 4]; 1000];
        pixels.extend([[0, 114, 178, 255]; 37]);
        pixels.extend((0..=255).flat_map(|shade| [[shade, shade, shade, 255], [shade, 114, 178, 255]]));
        let (palette, indices) = index_colours(&pixels);
        let decoded: Vec<Rgba> = indices.iter().map(|&index| palette[usize::from(index)]).collect();
        assert_eq!(decoded[..1037], pixels[..1037]);
        assert_eq!(decoded.len(), pixels.len());
        assert!(decoded.iter().zip(&pixels).all(|(&a, &b)| distance(a, b) <= ALIKE));
    }
}
