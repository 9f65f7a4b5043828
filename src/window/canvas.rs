//! Draws boxes and text into a picture.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::report::Picture;

pub type Colour = [u8; 3];

const WEIGHT: FontWeight = FontWeight::Regular;
const SIZE: RasterHeight = RasterHeight::Size16;

/// The width of every character.
pub const ADVANCE: usize = get_raster_width(WEIGHT, SIZE);
/// The height of a line.
pub const LINE: usize = SIZE.val();

/// A box: its left, top, width and height.
#[derive(Clone, Copy)]
pub struct Area(pub usize, pub usize, pub usize, pub usize);

impl Area {
    pub fn contains(self, x: f32, y: f32) -> bool {
        let within =
            |at: f32, from: usize, size: usize| (from as f32..(from + size) as f32).contains(&at);
        within(x, self.0, self.2) && within(y, self.1, self.3)
    }
}

/// Fills a box, with its corners rounded off.
pub fn fill(picture: &mut Picture, Area(left, top, width, height): Area, colour: Colour) {
    for y in 0..height {
        let inset = [3, 1, 1].get(y.min(height - 1 - y)).unwrap_or(&0);
        let row = (top + y) * picture.width + left;
        picture.pixels[row + inset..row + width - inset].fill(colour);
    }
}

/// Writes one line from its top left corner, as far as it fits.
pub fn write(picture: &mut Picture, (left, top): (usize, usize), text: &str, colour: Colour) {
    let room = (picture.width - left) / ADVANCE;
    for (column, character) in text.chars().take(room).enumerate() {
        let rows = get_raster(character, WEIGHT, SIZE).map(|it| it.rows());
        for (y, row) in rows.into_iter().flatten().enumerate() {
            let from = (top + y) * picture.width + left + column * ADVANCE;
            for (pixel, &ink) in picture.pixels[from..].iter_mut().zip(row) {
                let blend = |old: u8, new: u8| {
                    (u16::from(old) * u16::from(255 - ink) + u16::from(new) * u16::from(ink)) / 255
                };
                *pixel = [0, 1, 2].map(|it| blend(pixel[it], colour[it]) as u8);
            }
        }
    }
}
