//! Notes on top of a picture. Nothing in the scene hides them.

use glam::{DVec2, DVec3};
use image::RgbaImage;

use super::fitted_camera::FittedCamera;
use super::legend::{self, Legend};
use super::moment::Moment;
use super::pen::{INK, PANEL_OPACITY, PAPER, Pen, text_width};
use super::tint::hex;
use super::view::View;
use crate::placement::PlacedScene;
use crate::scene::{Color, Cut, Detection, Dimensions, Joint, Overlay, Role};
use crate::state::{ObjectContact, ParticleContact, State};

const CONTACT: Color = hex(0xe5174b);
const FORCE: Color = hex(0x8f1230);
const JOINT: Color = hex(0x1864ab);
const SAMPLE: Color = hex(0x14181f);
const MAX_NAME_LETTERS: usize = 40;
/// The frame's diagonal in lines of text, and the least height of a line in pixels.
const LINES_PER_DIAGONAL: f64 = 80.0;
const MIN_EM: f64 = 10.0;
/// The width of a force chain's line in particle radii: at the mean force, and at most.
const MEAN_FORCE_WIDTH: f64 = 0.25;
const MAX_FORCE_WIDTH: f64 = 1.2;

struct Notes<'a> {
    pen: Pen<'a>,
    view: View,
    cut: Option<Cut>,
    /// The height of a line of text in pixels. The numbers that multiply it below are the layout.
    em: f64,
}

pub fn draw(
    image: &mut RgbaImage,
    scene: &PlacedScene,
    overlays: &[Overlay],
    camera: &FittedCamera,
    moment: Moment,
    legends: &[&Legend],
) {
    let state = moment.state;
    let view = camera.shot(state.time, &state.objects).view;
    let em = (view.extent().length() / LINES_PER_DIAGONAL).max(MIN_EM);
    let mut notes = Notes { pen: Pen(image), view, cut: camera.given.cut, em };
    let wants = |overlay| overlays.contains(&overlay);
    if wants(Overlay::ParticleContacts) {
        notes.forces(state, moment.particle_contacts);
    }
    if wants(Overlay::Vertices) {
        notes.samples(scene, state);
    }
    if wants(Overlay::Joints) {
        let holding = scene.joints.iter().zip(&state.joints).filter(|(_, now)| now.present);
        holding.for_each(|(joint, _)| notes.joint(scene, state, joint));
    }
    if wants(Overlay::Contacts) {
        moment.object_contacts.iter().for_each(|contact| notes.contact(contact));
    }
    if wants(Overlay::Names) {
        notes.names(scene, state);
    }
    if wants(Overlay::Time) {
        // Enough decimals to tell one frame from the next.
        let decimals = (-libm::log10(scene.time_at(scene.render.every))).ceil().clamp(2.0, 12.0) as usize;
        notes.label(DVec2::splat(0.8 * em), &format!("{:.decimals$} s   step {}", state.time, state.step), em);
    }
    if scene.render.legend {
        legend::draw_all(&mut notes.pen, legends, view.extent().x, em);
    }
}

impl Notes<'_> {
    /// A point's place in the picture, unless it is cut away or behind the camera.
    fn place(&self, point: DVec3) -> Option<DVec2> {
        if self.cut.is_some_and(|cut| cut.hides(point)) {
            return None;
        }
        self.view.project(point)
    }

    fn dot(&mut self, place: DVec2, width: f64, color: Color) {
        self.pen.line(place, place, width + 0.1 * self.em, PAPER);
        self.pen.line(place, place, width, color);
    }

    fn label(&mut self, corner: DVec2, text: &str, height: f64) {
        let size = label_size(text, height);
        self.pen.panel(corner, corner + size, 0.3 * height, PANEL_OPACITY, |_| PAPER);
        self.pen.text(corner + DVec2::new(0.4, 0.15) * height, text, height, INK);
    }

    /// A dot at the contact's point, and an arrow along its normal.
    fn contact(&mut self, contact: &ObjectContact) {
        let length = 1.6 * self.em * self.view.pixel_size_at(contact.point);
        let Some(place) = self.place(contact.point) else { return };
        if let Some(tip) = self.view.project(contact.point + length * contact.normal) {
            let back = (place - tip).clamp_length_max(0.35 * self.em);
            for end in [place, tip + back + 0.5 * back.perp(), tip + back - 0.5 * back.perp()] {
                self.pen.line(end, tip, 0.09 * self.em, CONTACT);
            }
        }
        self.dot(place, 0.34 * self.em, CONTACT);
    }

    /// A dot at each of its two anchors, with a thin line to its object and a thick one to the other anchor.
    fn joint(&mut self, scene: &PlacedScene, state: &State, joint: &Joint) {
        let places = [(Some(joint.a), joint.anchor), (joint.b, joint.anchor_b)].map(|(object, anchor)| {
            let Some(object) = object else { return [self.place(anchor); 2] };
            let pose = state.objects[object].pose;
            [pose.position, pose.to_world(scene.objects[object].start.to_local(anchor))].map(|point| self.place(point))
        });
        let anchors = places.map(|[_, anchor]| anchor);
        for (ends, width) in [(places[0], 0.08), (places[1], 0.08), (anchors, 0.18)] {
            if let [Some(from), Some(to)] = ends {
                self.pen.line(from, to, width * self.em, JOINT);
            }
        }
        anchors.into_iter().flatten().for_each(|anchor| self.dot(anchor, 0.4 * self.em, JOINT));
    }

    /// Force chains: a line along the normal of each contact, as wide as its force is large.
    fn forces(&mut self, state: &State, contacts: &[ParticleContact]) {
        let total: f64 = contacts.iter().map(|contact| contact.force.length()).sum();
        if total == 0.0 {
            return;
        }
        let mean = total / contacts.len() as f64;
        for contact in contacts {
            let Some(index) = state.particles.index_of(contact.particle) else { continue };
            let radius = state.particles.radius[index];
            let Some(from) = self.place(contact.point - radius * contact.normal) else { continue };
            let Some(to) = self.place(contact.point + radius * contact.normal) else { continue };
            let radius_in_pixels = radius / self.view.pixel_size_at(contact.point);
            let width_in_radii = (MEAN_FORCE_WIDTH * contact.force.length() / mean).min(MAX_FORCE_WIDTH);
            self.pen.line(from, to, radius_in_pixels * width_in_radii, FORCE);
        }
    }

    /// The vertex test's samples on each solid that moves.
    fn samples(&mut self, scene: &PlacedScene, state: &State) {
        let levels = scene.objects.iter().filter_map(|object| match object.detection {
            Detection::Vertices(level) => Some(level),
            Detection::Exact => None,
        });
        let level = scene.render.vertex_level.or(levels.max()).unwrap_or(1);
        for (object, now) in scene.objects.iter().zip(&state.objects) {
            if !now.present || object.role != Role::Solid || scene.is_fixed(object) {
                continue;
            }
            // A shape with too many samples to list has too many to see.
            for sample in object.shape.surface_samples(level, scene.dimensions == Dimensions::Two).unwrap_or_default() {
                if let Some(place) = self.place(now.pose.to_world(sample)) {
                    self.dot(place, 0.2 * self.em, SAMPLE);
                }
            }
        }
    }

    /// Each name stands over its object, unless an earlier one is in the way.
    fn names(&mut self, scene: &PlacedScene, state: &State) {
        let height = 0.8 * self.em;
        let mut taken: Vec<(DVec2, DVec2)> = Vec::new();
        for (object, now) in scene.objects.iter().zip(&state.objects).filter(|(_, now)| now.present) {
            let upward = -self.view.view_from_world.row(1);
            let local_top = object.shape.support(now.pose.rotation.conjugate() * upward);
            let top = (now.pose.rotation * local_top).dot(upward);
            let Some(place) = self.place(now.pose.position + top * upward) else { continue };
            let name: String = object.name.chars().take(MAX_NAME_LETTERS).collect();
            let size = label_size(&name, height);
            let low = place - DVec2::new(0.5, 1.2) * size;
            let overlaps = |&(other_low, other_high): &(DVec2, DVec2)| {
                low.cmplt(other_high).all() && other_low.cmplt(low + size).all()
            };
            if overlaps(&(DVec2::ZERO, self.view.extent())) && !taken.iter().any(overlaps) {
                self.label(low, &name, height);
                taken.push((low, low + size));
            }
        }
    }
}

fn label_size(text: &str, height: f64) -> DVec2 {
    DVec2::new(text_width(text, height) + 0.8 * height, 1.3 * height)
}
