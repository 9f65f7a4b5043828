//! The window itself: two textures, and the system's events turned into ours.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use miniquad::{
    Bindings, BufferLayout, BufferSource, BufferType, BufferUsage, EventHandler, KeyCode, KeyMods,
    MouseButton, PassAction, Pipeline, PipelineParams, RenderingBackend, ShaderMeta, ShaderSource,
    TextureFormat, TextureId, TextureParams, UniformBlockLayout, VertexAttribute, VertexFormat,
    conf, window,
};

use super::panel::{self, Panel};
use super::{Event, Shared, lock};
use crate::device::{Key, TouchAction};
use crate::report::Picture;

/// The window's first size, in which the default screen is drawn at half of its own.
const SIZE: (i32, i32) = (660, 760);
const MARGIN: f32 = 20.0;
/// The pause between two redraws, with a finger down and without.
const PAUSES: [Duration; 2] = [Duration::from_millis(4), Duration::from_millis(30)];

const VERTEX: &str = "#version 100
attribute vec2 corner;
varying mediump vec2 place;
void main() { place = corner; gl_Position = vec4(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0, 1); }";

const FRAGMENT: &str = "#version 100
varying mediump vec2 place;
uniform sampler2D picture;
void main() { gl_FragColor = texture2D(picture, place); }";

/// The keys that make no character, with Android's codes for them.
const KEYS: [(KeyCode, Key); 10] = [
    (KeyCode::Escape, Key::BACK),
    (KeyCode::Enter, Key::ENTER),
    (KeyCode::KpEnter, Key::ENTER),
    (KeyCode::Backspace, Key::DELETE),
    (KeyCode::Menu, Key::MENU),
    (KeyCode::Tab, Key(61)),
    (KeyCode::Up, Key(19)),
    (KeyCode::Down, Key(20)),
    (KeyCode::Left, Key(21)),
    (KeyCode::Right, Key(22)),
];

/// Shows the window until it is closed or the session is over. Says so when it has `opened`.
pub fn run(title: &str, shared: Arc<Mutex<Shared>>, events: Sender<Event>, opened: Sender<()>) {
    let settings = conf::Conf {
        window_title: title.into(),
        window_width: SIZE.0,
        window_height: SIZE.1,
        icon: None,
        ..conf::Conf::default()
    };
    miniquad::start(settings, move || {
        let surface = Surface::new(shared, events);
        // The session is waiting for this, unless it has panicked.
        let _ = opened.send(());
        Box::new(surface)
    });
}

struct Surface {
    shared: Arc<Mutex<Shared>>,
    events: Sender<Event>,
    panel: Panel,
    /// The panel as its texture shows it.
    drawn: Option<Panel>,
    pointer: (f32, f32),
    is_down: bool,
    gpu: Box<dyn RenderingBackend>,
    pipeline: Pipeline,
    quad: Bindings,
    /// The app's screen, and the panel.
    textures: [TextureId; 2],
}

impl Surface {
    fn new(shared: Arc<Mutex<Shared>>, events: Sender<Event>) -> Self {
        let mut gpu = window::new_rendering_backend();
        let source = ShaderSource::Glsl {
            vertex: VERTEX,
            fragment: FRAGMENT,
        };
        let meta = ShaderMeta {
            images: vec!["picture".into()],
            uniforms: UniformBlockLayout { uniforms: vec![] },
        };
        let shader = gpu.new_shader(source, meta).expect("OpenGL 2 or later");
        let corner = VertexAttribute::new("corner", VertexFormat::Float2);
        let pipeline = gpu.new_pipeline(
            &[BufferLayout::default()],
            &[corner],
            shader,
            PipelineParams::default(),
        );
        let corners = BufferSource::slice(&[[0f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        let triangles = BufferSource::slice(&[0u16, 1, 2, 0, 2, 3]);
        let quad = Bindings {
            vertex_buffers: vec![gpu.new_buffer(
                BufferType::VertexBuffer,
                BufferUsage::Immutable,
                corners,
            )],
            index_buffer: gpu.new_buffer(
                BufferType::IndexBuffer,
                BufferUsage::Immutable,
                triangles,
            ),
            images: Vec::new(),
        };
        let blank = Picture::paint(1, 2, |_, _| [0; 3]);
        Self {
            shared,
            events,
            panel: Panel::default(),
            drawn: None,
            pointer: (0.0, 0.0),
            is_down: false,
            textures: [(); 2].map(|()| upload(&mut *gpu, &blank)),
            gpu,
            pipeline,
            quad,
        }
    }

    fn replace(&mut self, which: usize, picture: &Picture) {
        self.gpu.delete_texture(self.textures[which]);
        self.textures[which] = upload(&mut *self.gpu, picture);
    }

    fn panel_left() -> f32 {
        window::screen_size().0 - panel::WIDTH as f32
    }

    /// Where the app's screen is drawn: its left, top, width and height.
    fn frame(&self) -> [f32; 4] {
        let (width, height) = self.gpu.texture_size(self.textures[0]);
        let (width, height) = (width as f32, height as f32);
        let room = (Self::panel_left(), window::screen_size().1);
        let fit = |room: f32, size: f32| (room - 2.0 * MARGIN).max(1.0) / size;
        let scale = fit(room.0, width).min(fit(room.1, height));
        let (width, height) = (width * scale, height * scale);
        [
            (room.0 - width) / 2.0,
            (room.1 - height) / 2.0,
            width,
            height,
        ]
    }

    /// The pixel of the app's screen that is nearest to the pointer, and whether it is on it.
    fn aim(&self) -> (f32, f32, bool) {
        let [left, top, width, height] = self.frame();
        let size = self.gpu.texture_size(self.textures[0]);
        let (x, y) = (
            (self.pointer.0 - left) / width,
            (self.pointer.1 - top) / height,
        );
        let pixel =
            |part: f32, size: u32| (part * size as f32).clamp(0.0, size as f32 - 1.0).floor();
        let is_on = [x, y].iter().all(|part| (0.0..1.0).contains(part));
        (pixel(x, size.0), pixel(y, size.1), is_on)
    }

    fn send(&self, event: Option<Event>) {
        if let Some(event) = event.filter(|_| self.panel.is_live) {
            // A session that has ended is about to close the window.
            let _ = self.events.send(event);
        }
    }

    fn touch(&self, action: TouchAction) {
        let (x, y, _) = self.aim();
        self.send(Some(Event::Touch(action, x, y)));
    }
}

fn upload(gpu: &mut dyn RenderingBackend, picture: &Picture) -> TextureId {
    let parameters = TextureParams {
        format: TextureFormat::RGB8,
        width: picture.width as u32,
        height: picture.height as u32,
        ..TextureParams::default()
    };
    gpu.new_texture_from_data_and_format(picture.pixels.as_flattened(), parameters)
}

impl EventHandler for Surface {
    fn update(&mut self) {
        std::thread::sleep(PAUSES[usize::from(!self.is_down)]);
        let screen = {
            let mut shared = lock(&self.shared);
            if shared.is_over {
                window::order_quit();
            }
            self.panel.is_live = shared.is_live;
            shared.screen.take()
        };
        screen.iter().for_each(|screen| self.replace(0, screen));
        if self.drawn.as_ref() != Some(&self.panel) {
            self.replace(1, &self.panel.draw());
            self.drawn = Some(self.panel.clone());
        }
    }

    fn draw(&mut self) {
        let [red, green, blue] = panel::BACKGROUND.map(|it| f32::from(it) / 255.0);
        let panel = [
            Self::panel_left(),
            0.0,
            panel::WIDTH as f32,
            panel::HEIGHT as f32,
        ];
        let (places, bottom) = ([self.frame(), panel], window::screen_size().1);
        self.gpu
            .begin_default_pass(PassAction::clear_color(red, green, blue, 1.0));
        self.gpu.apply_pipeline(&self.pipeline);
        for (texture, [left, top, width, height]) in self.textures.into_iter().zip(places) {
            let [x, y, width, height] =
                [left, bottom - top - height, width, height].map(|it| it as i32);
            self.quad.images = vec![texture];
            self.gpu.apply_viewport(x, y, width, height);
            self.gpu.apply_bindings(&self.quad);
            self.gpu.draw(0, 6, 1);
        }
        self.gpu.end_render_pass();
        self.gpu.commit_frame();
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.pointer = (x, y);
        if self.is_down {
            self.touch(TouchAction::Move);
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.pointer = (x, y);
        if button == MouseButton::Left && self.panel.is_live {
            let event = self.panel.click(x - Self::panel_left(), y);
            self.send(event);
            self.is_down = self.aim().2;
            if self.is_down {
                self.touch(TouchAction::Down);
            }
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.pointer = (x, y);
        if button == MouseButton::Left && std::mem::take(&mut self.is_down) {
            self.touch(TouchAction::Up);
        }
    }

    fn mouse_wheel_event(&mut self, _: f32, turn: f32) {
        let (x, y, is_on) = self.aim();
        self.send(
            (is_on && turn != 0.0 && !self.is_down).then_some(Event::Wheel(x, y, turn > 0.0)),
        );
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, _: bool) {
        // macOS gives its function keys characters of the private use area.
        let is_text = !character.is_control() && !('\u{f700}'..='\u{f8ff}').contains(&character);
        if is_text && !modifiers.ctrl && !modifiers.logo {
            let event = self.panel.key(Event::Text(character));
            self.send(event);
        }
    }

    fn key_down_event(&mut self, code: KeyCode, _: KeyMods, _: bool) {
        let key = KEYS.iter().find(|(known, _)| *known == code);
        let event = key.and_then(|(_, key)| self.panel.key(Event::Key(*key)));
        self.send(event);
    }

    fn quit_requested_event(&mut self) {
        if std::mem::take(&mut self.is_down) {
            self.touch(TouchAction::Cancel);
        }
        self.send(Some(Event::Finish));
    }
}
