//! Leaving out the sprites that a view cannot see, for the software build. Each view has a pixel for each sample.
//!
//! Most of a pile is hidden, and on a software driver a hidden particle costs as much as any other. So particles are
//! taken from near to far against a mask of one bit per sample, and one is left out only if nearer ones cover every
//! sample that it could. The picture is the same as with all of them.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use super::device::Sprite;
use super::view::View;

/// Allows for the rasteriser's rounding, in samples.
const SLACK: f32 = 0.1;

#[derive(Debug, Clone, Copy)]
struct Circle {
    center: Vec2,
    radius: f32,
}

/// One bit for each sample, row by row.
struct Mask {
    layout: MaskLayout,
    words: Vec<u64>,
}

#[derive(Clone, Copy)]
struct MaskLayout {
    width: i32,
    height: i32,
    words_per_row: usize,
}

pub fn is_in_frame(view: &View, sprite: &Sprite) -> bool {
    let outline = outline(view, sprite);
    let half = 0.5 * view.extent().as_vec2();
    (outline.center - half).abs().cmple(half + outline.radius).all()
}

/// The sprites that may be seen, from near to far. The result does not depend on the order of `sprites`.
pub fn without_hidden(view: &View, sprites: &[Sprite]) -> Vec<Sprite> {
    let mut mask = Mask::new(view.size);
    let mut seen: Vec<Sprite> = Vec::new();
    // A sprite hides only those whose fronts lie behind its core, so it enters the mask once those come up.
    let mut not_yet_passed: VecDeque<Sprite> = VecDeque::new();
    for sprite in near_to_far(sprites) {
        while let Some(passed) = not_yet_passed.pop_front_if(|other| other.center[2] < front(sprite)) {
            let core = core(view, &passed);
            mask.cover(Circle { radius: (core.radius - SLACK).max(0.0), ..core });
        }
        if !mask.covers(outline(view, sprite)) {
            seen.push(*sprite);
            not_yet_passed.push_back(*sprite);
        }
    }
    seen
}

/// The sprites in order of the depth of their fronts, and then of their ids.
fn near_to_far(sprites: &[Sprite]) -> impl Iterator<Item = &Sprite> {
    let nearest = sprites.iter().map(front).fold(f32::INFINITY, f32::min);
    // A key holds the depth in its high half and the index in its low half. Floats that are not negative sort like
    // their bits.
    let key = |(sprite, index): (&Sprite, u64)| u64::from((front(sprite) - nearest).to_bits()) << 32 | index;
    let sprite_of = |key: u64| &sprites[key as u32 as usize];
    let mut keys: Vec<u64> = sprites.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    for tied in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
        tied.sort_unstable_by_key(|&key| sprite_of(key).id);
    }
    keys.into_iter().map(sprite_of)
}

fn front(sprite: &Sprite) -> f32 {
    sprite.center[2] - sprite.radius
}

/// The picture of the disc through a sprite's centre that faces straight back, which lies within the sphere.
fn core(view: &View, sprite: &Sprite) -> Circle {
    let [x, y, z] = sprite.center;
    let scale = view.focal as f32 / if view.perspective { z } else { 1.0 };
    Circle { center: 0.5 * view.extent().as_vec2() + scale * Vec2::new(x, y), radius: scale * sprite.radius }
}

/// A circle around a sprite's whole picture, which perspective stretches towards the edges of the frame.
fn outline(view: &View, sprite: &Sprite) -> Circle {
    let core = core(view, sprite);
    let stretch = if view.perspective { Vec3::from(sprite.center).length() / front(sprite) } else { 1.0 };
    Circle { radius: core.radius * stretch + SLACK, ..core }
}

impl Mask {
    fn new([width, height]: [u32; 2]) -> Self {
        let words_per_row = width.div_ceil(64) as usize;
        let layout = MaskLayout { width: width as i32, height: height as i32, words_per_row };
        Self { layout, words: vec![0; words_per_row * height as usize] }
    }

    fn cover(&mut self, circle: Circle) {
        self.layout.all_words(circle, |word, bits| {
            self.words[word] |= bits;
            true
        });
    }

    fn covers(&self, circle: Circle) -> bool {
        self.layout.all_words(circle, |word, bits| self.words[word] & bits == bits)
    }
}

impl MaskLayout {
    /// Visits the samples whose centres are in a circle, a word at a time, for as long as `visit` holds.
    #[inline(always)]
    fn all_words(self, Circle { center, radius }: Circle, mut visit: impl FnMut(usize, u64) -> bool) -> bool {
        // The first sample whose centre is past a place.
        let after = |place: f32, limit: i32| ((place + 0.5) as i32).clamp(0, limit) as usize;
        for row in after(center.y - radius, self.height)..after(center.y + radius, self.height) {
            let rise = row as i32 as f32 + 0.5 - center.y;
            let half_chord = (radius * radius - rise * rise).max(0.0).sqrt();
            let mut column = after(center.x - half_chord, self.width);
            let end = after(center.x + half_chord, self.width);
            while column < end {
                let first_bit = column % 64;
                let count = (end - column).min(64 - first_bit);
                let bits = u64::MAX >> (64 - count) << first_bit;
                if !visit(row * self.words_per_row + column / 64, bits) {
                    return false;
                }
                column += count;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use glam::{DMat3, DVec3};

    use super::*;
    use crate::state::{Particle, ParticleColumns};

    #[test]
    fn every_particle_that_a_ray_meets_first_is_kept_and_most_others_are_not() {
        let noise =
            |id: u32, axis: u32| f64::from(xxhash_rust::xxh3::xxh3_64(&(4 * id + axis).to_le_bytes()) as u16) / 65535.0;
        let particles: ParticleColumns = (0..1500)
            .map(|id| Particle {
                id,
                position: 2.0 * DVec3::new(noise(id, 0), noise(id, 1), noise(id, 2)) - 1.0,
                radius: 0.05 + 0.15 * noise(id, 3),
                ..Particle::default()
            })
            .collect();
        let eye = DVec3::new(0.4, 0.0, -2.5);
        let view = View {
            eye,
            view_from_world: DMat3::IDENTITY,
            size: [100, 70],
            focal: 50.0,
            perspective: true,
            near: 0.1,
            far: 9.0,
        };
        let sprites = particles.rows().map(|particle| Sprite {
            center: view.to_view(particle.position).as_vec3().into(),
            radius: particle.radius as f32,
            tint: 0,
            id: particle.id,
        });
        let in_frame: Vec<Sprite> = sprites.filter(|sprite| is_in_frame(&view, sprite)).collect();
        let kept: BTreeSet<u32> = without_hidden(&view, &in_frame).iter().map(|sprite| sprite.id).collect();
        for (x, y) in (0..100).flat_map(|x| (0..70).map(move |y| (f64::from(x), f64::from(y)))) {
            let ray = DVec3::new(x - 49.5, y - 34.5, 50.0).normalize();
            let hits = particles.rows().filter_map(|particle| {
                let to_center = particle.position - eye;
                let inside = particle.radius * particle.radius - to_center.reject_from_normalized(ray).length_squared();
                (inside > 0.0).then(|| (to_center.dot(ray) - inside.sqrt(), particle.id))
            });
            let first = hits.min_by(|a, b| a.0.total_cmp(&b.0));
            assert!(first.is_none_or(|(_, id)| kept.contains(&id)), "{first:?} is seen at {x}, {y}");
        }
        assert!(kept.len() < particles.len() / 2, "{} are kept", kept.len());
    }
}
