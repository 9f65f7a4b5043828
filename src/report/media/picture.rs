//! Pixels in memory, and the PNG and JPEG files that they come from and go to.

use std::io::Cursor;

use jpeg_decoder::PixelFormat;

/// The most pixels of a picture. Its size may come from a stranger's trace.
pub(super) const MOST_PIXELS: usize = 64 << 20;

/// An opaque image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// Its width.
    pub width: usize,
    /// Its height.
    pub height: usize,
    /// Red, green and blue, row by row.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// A picture whose pixels are a function of their column and row.
    pub fn paint(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 3]) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self {
            width,
            height,
            pixels,
        }
    }

    /// Reads a PNG or JPEG file. Transparency is ignored.
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        let decoded = match file.starts_with(b"\x89PNG") {
            true => from_png(file),
            false => from_jpeg(file),
        };
        let (width, height, bytes) = decoded.map_err(|cause| cause.to_string())?;
        let size = bytes.len() / (width * height).max(1);
        let pixel = |it: &[u8]| match *it {
            [red, green, blue, ..] => [red, green, blue],
            _ => [it[0]; 3],
        };
        (size > 0).then_some(()).ok_or("it has no pixels")?;
        Ok(Self {
            width,
            height,
            pixels: bytes.chunks_exact(size).map(pixel).collect(),
        })
    }

    /// The picture at another size. Each new pixel is the mean of four old ones.
    pub fn resized(&self, width: usize, height: usize) -> Self {
        let at =
            |new: usize, of: usize, old: usize| [1, 3].map(|it| (4 * new + it) * old / (4 * of));
        let columns = Vec::from_iter((0..width).map(|x| at(x, width, self.width)));
        Self::paint(width, height, |x, y| {
            let [top, bottom] = at(y, height, self.height);
            let (top, bottom) = (top * self.width, bottom * self.width);
            let [left, right] = columns[x];
            let (a, b) = (self.pixels[top + left], self.pixels[top + right]);
            let (c, d) = (self.pixels[bottom + left], self.pixels[bottom + right]);
            let mean =
                |i: usize| ((a[i] as u16 + b[i] as u16 + c[i] as u16 + d[i] as u16) / 4) as u8;
            [mean(0), mean(1), mean(2)]
        })
    }

    /// The picture with its longer side no longer than this.
    pub fn within(self, side: usize) -> Self {
        match self.width.max(self.height) {
            longer if longer <= side => self,
            longer => {
                let shrink = |size: usize| (size * side / longer).max(1);
                self.resized(shrink(self.width), shrink(self.height))
            }
        }
    }

    /// A PNG file.
    pub fn png(&self) -> Result<Vec<u8>, String> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        });
        written.map(|()| file).map_err(|cause| cause.to_string())
    }

    /// A JPEG file.
    pub fn jpeg(&self) -> Result<Vec<u8>, String> {
        let side = |size| u16::try_from(size).map_err(|_| "it is too large for a JPEG");
        let (width, height, mut file) = (side(self.width)?, side(self.height)?, Vec::new());
        let (pixels, colours) = (self.pixels.as_flattened(), jpeg_encoder::ColorType::Rgb);
        let written =
            jpeg_encoder::Encoder::new(&mut file, 85).encode(pixels, width, height, colours);
        written.map(|()| file).map_err(|cause| cause.to_string())
    }
}

type Decoded = Result<(usize, usize, Vec<u8>), Box<dyn std::error::Error>>;

fn checked(width: usize, height: usize) -> Result<(usize, usize), String> {
    match width.saturating_mul(height) {
        1..=MOST_PIXELS => Ok((width, height)),
        _ => Err(format!(
            "{width} by {height} pixels is not within 64 megapixels"
        )),
    }
}

fn from_png(file: &[u8]) -> Decoded {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let (width, height) = checked(reader.info().width as usize, reader.info().height as usize)?;
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    reader.next_frame(&mut bytes)?;
    Ok((width, height, bytes))
}

fn from_jpeg(file: &[u8]) -> Decoded {
    let mut decoder = jpeg_decoder::Decoder::new(file);
    decoder.read_info()?;
    let info = decoder.info().ok_or("it has no frame")?;
    let (width, height) = checked(info.width.into(), info.height.into())?;
    match info.pixel_format {
        PixelFormat::L8 | PixelFormat::RGB24 => Ok((width, height, decoder.decode()?)),
        other => Err(format!("a JPEG of {other:?} pixels is not supported").into()),
    }
}
