//! The baseline: Android's Monkey, which does not look at the screen, plus system events.
//!
//! Monkey's own mix is a quarter touches and drags, and spends most of the rest on a trackball and
//! on keys that few apps have heard of. That would flatter any rival, so this one touches more.

use std::time::Duration;

use fastrand::Rng;

use super::step::Step;
use super::system::System;
use crate::device::Key;
use crate::drive::gesture::Point;
use crate::session::Bounds;

/// KeyEvent's codes for the four arrows and the centre, and for the digits and the letters.
const ARROWS: std::ops::RangeInclusive<u32> = 19..=23;
const DIGITS: std::ops::RangeInclusive<u32> = 7..=16;
const LETTERS: std::ops::RangeInclusive<u32> = 29..=54;

/// A point of `within`, away from the edges, where a phone has its own bars and gestures.
pub(super) fn point(random: &mut Rng, within: Bounds) -> Point {
    within.at(0.04 + 0.92 * random.f32(), 0.04 + 0.92 * random.f32())
}

/// A quick drag of some fingers.
pub(super) fn fling(random: &mut Rng, within: Bounds, fingers: usize) -> Step {
    let strokes = (0..fingers).map(|_| (point(random, within), point(random, within)));
    Step::Fling(strokes.collect(), Duration::from_millis(random.u64(20..50)))
}

/// Any touch.
pub(super) fn touch(random: &mut Rng, within: Bounds) -> Step {
    match random.u8(..20) {
        0..14 => Step::Tap(point(random, within)),
        14 => Step::Hold(point(random, within)),
        15 => fling(random, within, 2),
        _ => fling(random, within, 1),
    }
}

/// The next gesture.
pub(super) fn choose(random: &mut Rng, within: Bounds, system: &System) -> Vec<Step> {
    let key = match random.u8(..100) {
        0..74 => return vec![touch(random, within)],
        74..80 => Key::BACK,
        80..84 => Key::MENU,
        84..90 => Key(random.u32(ARROWS)),
        90..92 => Key(random.u32(DIGITS)),
        92..96 => Key(random.u32(LETTERS)),
        96 => Key::ENTER,
        _ => return system.any(random, within),
    };
    vec![Step::Key(key)]
}
