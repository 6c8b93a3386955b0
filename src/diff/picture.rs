//! How much of a picture changed.

use super::passage::Passage;

type Size = (u32, u32);

pub fn explain(old: &[u8], new: &[u8]) -> Passage {
    let (Some((old_size, old)), Some((size, new))) = (decode(old), decode(new)) else {
        return Passage::remark("it cannot be read as a PNG");
    };
    if old_size != size {
        return Passage::remark(format!(
            "its size went from {} × {} to {} × {}",
            old_size.0, old_size.1, size.0, size.1
        ));
    }
    Passage::remark(match old.iter().zip(&new).filter(|(old, new)| old != new).count() {
        0 => "the pixels are the same; only their encoding differs".into(),
        count => format!("{count} pixels differ ({:.2}%)", 100.0 * count as f64 / new.len() as f64),
    })
}

/// Width and height, and each pixel's red, green, blue and alpha.
fn decode(bytes: &[u8]) -> Option<(Size, Vec<[u8; 4]>)> {
    /// In bytes. A stored file may claim any size, and must not be given all the memory that it asks for.
    const LARGEST: usize = 1 << 28;
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info().ok()?;
    let mut samples = vec![0; reader.output_buffer_size().filter(|&size| size <= LARGEST)?];
    let frame = reader.next_frame(&mut samples).ok()?;
    let pixels = samples.chunks(frame.color_type.samples()).map(|pixel| match *pixel {
        [grey, alpha] => Some([grey, grey, grey, alpha]),
        _ => pixel.try_into().ok(),
    });
    Some(((frame.width, frame.height), pixels.collect::<Option<_>>()?))
}
