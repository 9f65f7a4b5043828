//! Camera frames: where their pixels lie in the recorded buffers, to read them or to paint over them.
//!
//! The first camera API hands over bare bytes. Their size is the one among the camera's recorded
//! parameters that has so many.

use super::picture::MOST_PIXELS;
use super::{Picture, each};
use crate::report::timeline::{Reading, Timeline};
use crate::trace::{Blob, Value};

// The constants of ImageFormat and PixelFormat.
const RGBA_8888: i64 = 1;
const YUV_420_888: i64 = 35;
const JPEG: i64 = 256;
const YV12: i64 = 0x3231_5659;

/// Tried for an app that never asked for the camera's parameters.
const USUAL_SIZES: &str = "640x480,1280x720,1920x1080,320x240,800x600,1280x960,176x144";

/// One frame or photograph.
pub struct Frame<'a> {
    pub reading: &'a Reading<'a>,
    /// The value's byte strings, in their order.
    buffers: Vec<&'a Blob>,
    layout: Result<Layout, String>,
}

enum Layout {
    Jpeg,
    Rgba(Size, Plane),
    Yuv(Size, [Plane; 3]),
}

type Size = (usize, usize);

#[derive(Clone, Copy)]
struct Plane {
    buffer: usize,
    offset: usize,
    row: usize,
    pixel: usize,
}

impl Plane {
    fn at(self, x: usize, y: usize) -> usize {
        self.offset + y * self.row + x * self.pixel
    }
}

/// The frames of a trace, in order.
pub fn frames<'a>(timeline: &'a Timeline) -> Vec<Frame<'a>> {
    let (mut frames, mut parameters) = (Vec::new(), "");
    for reading in &timeline.readings {
        each(reading.value, "Camera.Parameters", &mut |it| {
            parameters = it.field("text").text().unwrap_or_default();
        });
        let value = reading.value;
        let method = value.field("method").text().unwrap_or_default();
        let is_preview = method.starts_with("onPreviewFrame(");
        let is_image = value.type_name() == Some("Image");
        let mut buffers = Vec::new();
        if is_image || is_preview || method.starts_with("onPictureTaken(") {
            gather(value, &mut buffers);
        }
        let layout = match buffers.first() {
            None => continue,
            Some(_) if is_image => of_image(value),
            Some(bytes) if is_preview => of_preview(parameters, bytes.len()),
            Some(_) => Ok(Layout::Jpeg),
        };
        frames.push(Frame {
            reading,
            layout: layout.and_then(|layout| layout.fitting(&buffers)),
            buffers,
        });
    }
    frames
}

fn gather<'a>(value: &'a Value, buffers: &mut Vec<&'a Blob>) {
    match value {
        Value::Bytes(bytes) => buffers.push(bytes),
        Value::List(items) => items.iter().for_each(|it| gather(it, buffers)),
        Value::Record(_, fields) => fields.iter().for_each(|it| gather(&it.1, buffers)),
        _ => {}
    }
}

fn of_image(image: &Value) -> Result<Layout, String> {
    let number =
        |value: &Value, key| value.field(key).int().unwrap_or(0).clamp(0, 1 << 20) as usize;
    let size = (number(image, "width"), number(image, "height"));
    let plane = |buffer: usize| {
        let plane = image.field("planes").items().get(buffer);
        let [row, pixel] = ["row", "pixel"].map(|key| plane.map_or(0, |it| number(it, key)));
        Plane {
            buffer,
            offset: 0,
            row,
            pixel,
        }
    };
    match image.field("format").int().unwrap_or(0) {
        JPEG => Ok(Layout::Jpeg),
        RGBA_8888 => Ok(Layout::Rgba(size, plane(0))),
        YUV_420_888 | YV12 => Ok(Layout::Yuv(size, [0, 1, 2].map(plane))),
        other => Err(format!("ImageFormat {other} is not supported")),
    }
}

fn of_preview(parameters: &str, length: usize) -> Result<Layout, String> {
    let parameter = |key| {
        let mut pairs = parameters.split(';').filter_map(|it| it.split_once('='));
        pairs.find(|(name, _)| *name == key).map(|(_, value)| value)
    };
    if let Some(format) = parameter("preview-format").filter(|it| *it != "yuv420sp") {
        return Err(format!("the preview format {format} is not supported"));
    }
    let lists = ["preview-size", "preview-size-values"].map(parameter);
    let sizes = (lists.into_iter().flatten().chain([USUAL_SIZES])).flat_map(|it| it.split(','));
    let sizes = sizes.filter_map(|size| {
        let (width, height) = size.split_once('x')?;
        let side = |text: &str| text.parse::<u16>().ok().map(usize::from);
        side(width).zip(side(height))
    });
    let bytes = |(width, height): &Size| width * height * 3 / 2;
    // An app may lend a larger buffer than it needs to.
    let size = (sizes.clone().find(|size| bytes(size) == length))
        .or_else(|| sizes.clone().next().filter(|size| bytes(size) < length));
    let (width, height) = size.ok_or(format!("no known preview size has {length} bytes"))?;
    let plane = |offset, pixel| Plane {
        buffer: 0,
        offset,
        row: width,
        pixel,
    };
    let luma = width * height;
    let planes = [plane(0, 1), plane(luma + 1, 2), plane(luma, 2)];
    Ok(Layout::Yuv((width, height), planes))
}

impl Layout {
    /// Refuses a layout that reaches past its buffers, so that no later step can.
    fn fitting(self, buffers: &[&Blob]) -> Result<Self, String> {
        let holds = |plane: Plane, (width, height): Size, shift: u32, extra: usize| {
            (1..=MOST_PIXELS).contains(&(width * height))
                && buffers.get(plane.buffer).is_some_and(|buffer| {
                    plane.at((width - 1) >> shift, (height - 1) >> shift) + extra < buffer.len()
                })
        };
        let fits = match self {
            Self::Jpeg => true,
            Self::Rgba(size, plane) => holds(plane, size, 0, 2),
            Self::Yuv(size, [y, u, v]) => {
                holds(y, size, 0, 0) && holds(u, size, 1, 0) && holds(v, size, 1, 0)
            }
        };
        (fits.then_some(self)).ok_or_else(|| "a frame is smaller than its size says".into())
    }
}

impl Frame<'_> {
    /// What it shows.
    pub fn picture(&self) -> Result<Picture, String> {
        let read = |plane: Plane, x, y, nth| self.buffers[plane.buffer][plane.at(x, y) + nth];
        Ok(match *self.layout.as_ref()? {
            Layout::Jpeg => Picture::decode(self.buffers[0])?,
            Layout::Rgba((width, height), plane) => Picture::paint(width, height, |x, y| {
                [0, 1, 2].map(|it| read(plane, x, y, it))
            }),
            Layout::Yuv((width, height), [luma, blue, red]) => {
                Picture::paint(width, height, |x, y| {
                    let chroma = |plane| f32::from(read(plane, x / 2, y / 2, 0)) - 128.0;
                    let (y, u, v) = (
                        f32::from(read(luma, x, y, 0)) + 0.5,
                        chroma(blue),
                        chroma(red),
                    );
                    let green = y - 0.344 * u - 0.714 * v;
                    [(y + 1.402 * v) as u8, green as u8, (y + 1.772 * u) as u8]
                })
            }
        })
    }

    /// Its buffers as they would be if it showed `picture`, stretched to its size.
    pub fn showing(&self, picture: &Picture) -> Result<Vec<Vec<u8>>, String> {
        let mut buffers = Vec::from_iter(self.buffers.iter().map(|it| it.to_vec()));
        let layout = self.layout.as_ref()?;
        let (width, height) = match *layout {
            Layout::Jpeg => self.picture().map(|it| (it.width, it.height))?,
            Layout::Rgba(size, _) | Layout::Yuv(size, _) => size,
        };
        let picture = picture.resized(width, height);
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let pixels = places.zip(&picture.pixels);
        match *layout {
            Layout::Jpeg => buffers[0] = picture.jpeg()?,
            Layout::Rgba(_, plane) => pixels.for_each(|((x, y), pixel)| {
                buffers[0][plane.at(x, y)..][..3].copy_from_slice(pixel);
            }),
            Layout::Yuv(_, [luma, blue, red]) => pixels.for_each(|((x, y), &[r, g, b])| {
                let (r, g, b) = (f32::from(r), f32::from(g), f32::from(b));
                let light = 0.299 * r + 0.587 * g + 0.114 * b;
                buffers[luma.buffer][luma.at(x, y)] = (light + 0.5) as u8;
                buffers[blue.buffer][blue.at(x / 2, y / 2)] = ((b - light) / 1.772 + 128.5) as u8;
                buffers[red.buffer][red.at(x / 2, y / 2)] = ((r - light) / 1.402 + 128.5) as u8;
            }),
        }
        Ok(buffers)
    }
}
