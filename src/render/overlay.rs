//! Notes on top of a picture. Nothing in the scene hides them.

use glam::{DVec2, DVec3};
use image::RgbaImage;

use super::fitted_camera::FittedCamera;
use super::legend::{self, Legend};
use super::moment::Moment;
use super::pen::{INK, PANEL_OPACITY, PAPER, Pen, text_width};
use super::tint::hex;
use super::view::View;
use crate::geometry::Pose;
use crate::placement::PlacedScene;
use crate::scene::{Color, Cut, Detection, Dimensions, Joint, Object, Overlay, Role};
use crate::state::{ObjectContact, ObjectId, ParticleContact, State};

const CONTACT: Color = hex(0xe5174b);
const FORCE: Color = hex(0x8f1230);
const SINGLED_OUT: Color = hex(0xc8323c);
const JOINT: Color = hex(0x1864ab);
const SAMPLE: Color = hex(0x14181f);
const MAX_NAME_LETTERS: usize = 40;
/// The frame's diagonal in lines of text, and the least height of a line in pixels.
const LINES_PER_DIAGONAL: f64 = 80.0;
const MIN_EM: f64 = 10.0;
/// The width of a force chain's line in particle radii: at the mean force, and at most.
const MEAN_FORCE_WIDTH: f64 = 0.25;
const MAX_FORCE_WIDTH: f64 = 1.2;

/// The top left and the bottom right corner of a label.
type LabelBox = (DVec2, DVec2);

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
    singled_out: &[ObjectId],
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
        for (joint, _) in scene.joints.iter().zip(&state.joints).filter(|(_, now)| now.present) {
            notes.joint(scene, state, joint);
        }
    }
    if wants(Overlay::Contacts) {
        for contact in moment.object_contacts {
            notes.contact(contact);
        }
    }
    let taken = notes.single_out(scene, state, singled_out);
    if wants(Overlay::Names) {
        notes.names(scene, state, singled_out, taken);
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
        for anchor in anchors.into_iter().flatten() {
            self.dot(anchor, 0.4 * self.em, JOINT);
        }
    }

    /// Force chains: a line along the normal of each contact, whose width shows the force.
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

    /// The point straight above an object's position in the picture that is level with its top.
    fn top_of(&self, object: &Object, pose: Pose) -> DVec3 {
        let upward = -self.view.view_from_world.row(1);
        let local_top = object.shape.support(pose.rotation.conjugate() * upward);
        pose.position + (pose.rotation * local_top).dot(upward) * upward
    }

    /// Each name stands over its object, unless an earlier one or one of the boxes that are `taken` is in the way.
    fn names(&mut self, scene: &PlacedScene, state: &State, skipped: &[ObjectId], mut taken: Vec<LabelBox>) {
        let height = 0.8 * self.em;
        let objects = ObjectId::enumerate(scene.objects.iter().zip(&state.objects));
        for (_, (object, now)) in objects.filter(|(id, (_, now))| now.present && !skipped.contains(id)) {
            let Some(place) = self.place(self.top_of(object, now.pose)) else { continue };
            let name: String = object.name.chars().take(MAX_NAME_LETTERS).collect();
            let size = label_size(&name, height);
            let low = place - DVec2::new(0.5, 1.2) * size;
            let own = (low, low + size);
            if overlap(own, (DVec2::ZERO, self.view.extent())) && !taken.iter().any(|&other| overlap(own, other)) {
                self.label(low, &name, height);
                taken.push(own);
            }
        }
    }

    /// Gives each object a label inside the picture, with a line to where it is or was. Returns the labels' boxes.
    fn single_out(&mut self, scene: &PlacedScene, state: &State, objects: &[ObjectId]) -> Vec<LabelBox> {
        let height = 0.9 * self.em;
        let extent = self.view.extent();
        let mut taken: Vec<LabelBox> = Vec::new();
        let mut names = Vec::new();
        for &id in objects {
            let object = &scene.objects[id];
            let pose = state.objects[id].pose;
            // The line to an object behind the camera leaves the picture at the bottom.
            let project = |point: DVec3| self.view.project(point).unwrap_or(DVec2::new(0.5, 2.0) * extent);
            let middle = project(object.shape.bounds(pose).center());
            let top = project(self.top_of(object, pose));
            let name: String = object.name.chars().take(MAX_NAME_LETTERS).collect();
            let size = label_size(&name, height);
            let inside = |low: DVec2| low.min(extent - size).max(DVec2::ZERO);
            let wanted = inside(top - DVec2::new(0.5, 2.0) * size);
            // The label takes the first free row above. A row below might hide the object, so those are the last
            // resort.
            let distances = (0..=2 * objects.len()).map(|row| row as f64);
            let rows = distances.clone().map(|row| -row).chain(distances);
            let mut places = rows.map(|row| inside(wanted + 1.15 * row * size * DVec2::Y));
            let low =
                places.find(|&low| !taken.iter().any(|&other| overlap((low, low + size), other))).unwrap_or(wanted);
            self.pen.line(low + 0.5 * size, middle, 0.1 * self.em, SINGLED_OUT);
            self.dot(middle, 0.3 * self.em, SINGLED_OUT);
            taken.push((low, low + size));
            names.push(name);
        }
        // The labels come last, so that no line crosses one.
        for (&(low, high), name) in taken.iter().zip(names) {
            self.pen.panel(low, high, 0.3 * height, 1.0, |_| SINGLED_OUT);
            self.pen.text(low + DVec2::new(0.4, 0.15) * height, &name, height, PAPER);
        }
        taken
    }
}

fn overlap((low, high): LabelBox, (other_low, other_high): LabelBox) -> bool {
    low.cmplt(other_high).all() && other_low.cmplt(high).all()
}

fn label_size(text: &str, height: f64) -> DVec2 {
    DVec2::new(text_width(text, height) + 0.8 * height, 1.3 * height)
}
