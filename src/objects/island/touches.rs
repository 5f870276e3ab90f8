//! When dynamic objects begin and end their contacts with other solids.
//!
//! A contact begins at a true touch, but ends only at a gap that could be seen, so that rest gives no chatter.
//! Across a periodic side two things may have several manifolds, which count as one contact.

use std::ops::Range;

use glam::DVec3;

use super::data::Island;
use crate::objects::contact::{Geometry, Manifold};
use crate::objects::log::{ContactChange, Touch};
use crate::objects::rigid::{Displacement, RigidState};

/// A rebound ends a contact at once if it would carry every point this many times the gap at which things part.
const CLEAR_HOP: f64 = 2.0;

impl Island<'_> {
    /// Notes the pairs that have met without an impact.
    pub(super) fn note_arrivals(&mut self) {
        for index in 0..self.manifolds.len() {
            let manifold = &self.manifolds[index];
            if !manifold.law.is_reported || manifold.has_begun || manifold.distance > manifold.law.scale.release() {
                continue;
            }
            let points: Vec<Geometry> = manifold.points.iter().map(|point| point.geometry).collect();
            let Some(nearest) = middle_of_nearest(manifold, &points) else { continue };
            let scale = manifold.law.scale;
            let states = self.states_of(manifold);
            let speed = manifold.closing_speed(&nearest, states);
            let is_parting = -speed * manifold.law.horizon > scale.slop() && manifold.distance > -scale.slop();
            // An impact is noted when it is taken, together with its rebound.
            let is_impact =
                manifold.is_impact(&nearest, states, self.world.scene.gravity) && manifold.distance > -scale.slop();
            if manifold.is_loaded() || manifold.distance <= scale.touch() && !is_parting && !is_impact {
                let touch =
                    Touch { depth: (-manifold.distance).max(0.0), ..self.touch_at(manifold, &nearest, states, 0.0) };
                self.note(index, ContactChange { meets: true, touch });
            }
        }
    }

    /// Notes the pairs that have drifted apart.
    pub(super) fn note_partings(&mut self) {
        let is_apart = |manifold: &Manifold| manifold.distance > manifold.law.scale.release();
        for index in 0..self.manifolds.len() {
            let manifold = &self.manifolds[index];
            if manifold.has_begun && is_apart(manifold) && self.manifolds[self.images_of(index)].iter().all(is_apart) {
                // All that is fixed shares one slot, whose state does not say where each fixed body is.
                let state_of = |side: usize| match self.world.body_of(manifold.parties[side]) {
                    Some(body) if self.body_in(manifold.slots[side]).is_none() => {
                        RigidState::fixed(&self.world.scene.bodies[body])
                    }
                    _ => *self.state_in(manifold.slots[side]),
                };
                let mut states = [0, 1].map(state_of);
                states[1].center += manifold.offset;
                let mut parties = manifold.parties;
                // The terrain and the walls are measured from an object.
                if parties != manifold.key.parties {
                    parties.reverse();
                    states.reverse();
                }
                let touch = Touch::measure(self.world, parties, &states, self.time);
                self.note(index, ContactChange { meets: false, touch });
            }
        }
    }

    /// Notes an impact at these points, before it is taken.
    pub(super) fn note_impact(&mut self, index: usize, points: &[Geometry], states: [&RigidState; 2], moment: f64) {
        let manifold = &self.manifolds[index];
        if !manifold.law.is_reported {
            return;
        }
        if let Some(nearest) = middle_of_nearest(manifold, points) {
            let touch = self.touch_at(manifold, &nearest, states, moment);
            self.note(index, ContactChange { meets: true, touch });
        }
    }

    /// After an impact, unloads the points that it has lifted, and ends the contact if all are on their way well clear.
    pub(super) fn note_rebound(
        &mut self,
        index: usize,
        states: [&RigidState; 2],
        moves: [&Displacement; 2],
        moment: f64,
    ) {
        let gravity = self.world.scene.gravity;
        let manifold = &mut self.manifolds[index];
        let release = manifold.law.scale.release();
        let mut near = Vec::new();
        let mut all_escape = true;
        for place in 0..manifold.points.len() {
            let geometry = manifold.follow(&manifold.points[place].geometry, moves).geometry;
            if geometry.gap > release {
                continue;
            }
            let speed = -manifold.closing_speed(&geometry, states);
            if speed > manifold.min_impact_speed(geometry.normal, gravity) {
                manifold.points[place].force = DVec3::ZERO;
            }
            let pull = gravity.dot(geometry.normal).abs();
            all_escape &=
                2.0 * speed * manifold.law.horizon > release && speed * speed > 2.0 * pull * CLEAR_HOP * release;
            if manifold.law.is_reported {
                near.push(geometry);
            }
        }
        let manifold = &self.manifolds[index];
        if all_escape && let Some(nearest) = middle_of_nearest(manifold, &near) {
            let touch = self.touch_at(manifold, &nearest, states, moment);
            self.note(index, ContactChange { meets: false, touch });
        }
    }

    fn touch_at(&self, manifold: &Manifold, geometry: &Geometry, states: [&RigidState; 2], moment: f64) -> Touch {
        Touch {
            parties: manifold.parties,
            time: (self.time + moment).min(self.context.end),
            point: manifold.places(geometry)[0],
            normal: geometry.normal,
            depth: (-geometry.gap).max(0.0),
            speed: manifold.closing_speed(geometry, states),
        }
    }

    /// Records a change for all images of a manifold's pair, unless they are in that state already.
    pub(super) fn note(&mut self, index: usize, change: ContactChange) {
        let images = self.images_of(index);
        if self.manifolds[images.clone()].iter().any(|manifold| manifold.has_begun) != change.meets {
            self.changes.push(change);
        }
        self.manifolds[images].iter_mut().for_each(|manifold| manifold.has_begun = change.meets);
    }

    /// The manifolds between the same two things, one for each periodic image. They lie side by side in the list.
    fn images_of(&self, index: usize) -> Range<usize> {
        let is_same = |manifold: &&Manifold| manifold.key.parties == self.manifolds[index].key.parties;
        let before = self.manifolds[..index].iter().rev().take_while(is_same).count();
        index - before..index + self.manifolds[index..].iter().take_while(is_same).count()
    }
}

/// The middle of the points that are nearest, to within the gap at which things touch.
fn middle_of_nearest(manifold: &Manifold, points: &[Geometry]) -> Option<Geometry> {
    let nearest = *points.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))?;
    let is_level =
        |point: &&Geometry| point.normal == nearest.normal && point.gap <= nearest.gap + manifold.law.scale.touch();
    let level = || points.iter().filter(is_level);
    let middle = |side: usize| level().map(|point| point.points[side]).sum::<DVec3>() / level().count() as f64;
    Some(Geometry { points: [middle(0), middle(1)], ..nearest })
}
