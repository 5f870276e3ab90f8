//! Objects as triangles, as finely as their size in the picture calls for.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::DVec3;

use super::batch::{Style, TriangleBatch, UNRULED};
use super::domain::line_spacing;
use super::draw_order::DrawOrder;
use super::section::{CUT_FACE_INSET, Section};
use super::skin::{Skin, band_width};
use crate::geometry::{Pose, Shape, Tessellation, tessellate};
use crate::placement::PlacedScene;
use crate::render::ids::FIRST_OBJECT_ID;
use crate::render::tint::{Finish, Tint};
use crate::render::view::View;
use crate::scene::{Cut, Dimensions};
use crate::state::ObjectId;

/// How far a facet may lie from the true surface, in pixels.
const FACET_ERROR: f64 = 0.15;
/// The width of a 2D shape's outline, in pixels.
const OUTLINE_WIDTH: f64 = 1.25;
/// The brightness of outlines and cut faces, relative to the object's.
const OUTLINE_SHADE: f64 = 0.72;
/// A circle's spoke runs between these shares of its radius.
const SPOKE_START: f64 = 0.45;
const SPOKE_END: f64 = 0.99;
/// A round shape takes the first of these counts that is fine enough, or else the most.
const SEGMENT_COUNTS: [u32; 8] = [8, 12, 16, 24, 32, 48, 64, 96];
const MAX_SEGMENTS: u32 = 128;

/// Shapes that have been tessellated already, by object and number of segments.
#[derive(Default)]
pub struct ObjectScenery {
    solids: BTreeMap<(ObjectId, u32), Tessellation>,
    sections: BTreeMap<(ObjectId, u32), Section>,
}

/// One object in one frame.
#[derive(Debug, Clone, Copy)]
pub struct ObjectInstance<'a> {
    pub object: ObjectId,
    pub pose: Pose,
    pub tint: Tint,
    pub opacity: f64,
    /// None unless the scene sets `gloss`.
    pub gloss: Option<f64>,
    /// The width of a pixel in the middle of the picture.
    pub pixel: f64,
    /// In 3D the skin's facets replace the object's surface. Those that have a colour are drawn by `add_colors`.
    pub skin: Option<&'a Skin<'a>>,
}

impl ObjectScenery {
    pub fn add(
        &mut self,
        batch: &mut TriangleBatch,
        scene: &PlacedScene,
        instance: ObjectInstance,
        view: &View,
        cut: Option<Cut>,
    ) {
        let shape = &scene.objects[instance.object].shape;
        let segments = segments(shape, instance.pose, view);
        let key = (instance.object, segments);
        let surface = self.solids.entry(key).or_insert_with(|| tessellate(shape, segments));
        let is_solid = !matches!(shape, Shape::Mesh(mesh) if !mesh.closed);
        let section = |cut: Cut| {
            let local_point = instance.pose.to_local(cut.point);
            let local_normal = instance.pose.rotation.conjugate() * cut.normal;
            let local_cut = Cut { point: local_point, normal: local_normal };
            let section = Section::of(&surface.vertices, &surface.triangles, local_cut);
            if is_solid { section } else { Section { fill: Vec::new(), ..section } }
        };
        if scene.dimensions == Dimensions::Two {
            // In 2D a shape turns only within the plane, so its section never changes.
            let plane = Cut { point: instance.pose.position, normal: DVec3::Z };
            return add_flat(batch, scene, instance, self.sections.entry(key).or_insert_with(|| section(plane)), view);
        }
        // A sight line passes two faces of a solid, so (1 − a face's opacity)² = 1 − the solid's opacity.
        let opacity = if is_solid { 1.0 - (1.0 - instance.opacity).sqrt() } else { instance.opacity };
        let style =
            Style { tint: instance.tint.packed_glossy(instance.gloss), opacity: opacity as f32, id: instance.id() };
        // A slab that fills the picture has no edges to show its extent, so it gets the floor's lines.
        let is_floor = matches!(shape, Shape::Box { size } if size.x.min(size.y) > view.extent().x * instance.pixel);
        let spacing = is_floor.then(|| line_spacing(instance.pixel));
        let ruling = |vertex: DVec3| spacing.map_or(UNRULED, |spacing| vertex.truncate() / spacing);
        match instance.skin {
            Some(skin) => skin.add_bare(batch, instance.pose, style),
            None => batch.add_surface(surface, instance.pose, ruling, style),
        }
        if let Some(cut) = cut {
            let inset = CUT_FACE_INSET * view.pixel_size_at(instance.pose.position) * cut.normal;
            for trapezoid in section(cut).fill {
                let style = instance.style(instance.tint.scaled(OUTLINE_SHADE), Finish::Matte, opacity);
                batch.add_quad(trapezoid.map(|corner| instance.pose.to_world(corner) - inset), style);
            }
        }
    }
}

impl ObjectInstance<'_> {
    /// Adds the facets of its skin that have a colour. In 2D they are a band just inside its outline.
    pub fn add_colors(&self, batch: &mut TriangleBatch, view: &View, dimensions: Dimensions) {
        match (self.skin, dimensions) {
            (Some(skin), Dimensions::Two) => skin.add_band(batch, self.pose, view, -band_width(view), self.id()),
            (Some(skin), Dimensions::Three) => skin.add_colored(batch, self.pose, self.id()),
            (None, _) => {}
        }
    }

    fn id(&self) -> i32 {
        FIRST_OBJECT_ID - self.object.index() as i32
    }

    fn style(&self, tint: Tint, finish: Finish, opacity: f64) -> Style {
        Style { tint: tint.packed(finish), opacity: opacity as f32, id: self.id() }
    }
}

fn segments(shape: &Shape, pose: Pose, view: &View) -> u32 {
    let radius = match *shape {
        Shape::Sphere { radius } | Shape::Capsule { radius, .. } => radius,
        Shape::Cylinder { radius_bottom, radius_top, .. } => radius_bottom.max(radius_top),
        Shape::Tube { radius_bottom, radius_top, wall, .. } => radius_bottom.max(radius_top) + wall,
        Shape::Box { .. } | Shape::Hull(_) | Shape::Mesh(_) => return 0,
    };
    let pixels = radius / view.pixel_size(view.to_view(pose.position).z.abs());
    // The middle of one of n chords lies r (1 − cos(π / n)) ≈ r π² / 2n² inside the circle.
    let needed = PI * (pixels / (2.0 * FACET_ERROR)).sqrt();
    SEGMENT_COUNTS.into_iter().find(|&segments| f64::from(segments) >= needed).unwrap_or(MAX_SEGMENTS)
}

/// A filled shape with a darker line just inside its edge.
fn add_flat(batch: &mut TriangleBatch, scene: &PlacedScene, instance: ObjectInstance, section: &Section, view: &View) {
    let object = &scene.objects[instance.object];
    let is_fixed = scene.is_fixed(object);
    let is_backdrop = is_fixed && instance.opacity == 1.0;
    let order = if is_backdrop { DrawOrder::FixedObjects } else { DrawOrder::MovingObjects };
    let z = order.z(view);
    let place = |local: DVec3| instance.pose.to_world(local).with_z(z);
    for trapezoid in &section.fill {
        batch.add_quad(trapezoid.map(place), instance.style(instance.tint, Finish::Unlit, instance.opacity));
    }
    let line = instance.style(instance.tint.scaled(OUTLINE_SHADE), Finish::Unlit, instance.opacity.sqrt());
    let mut stroke = |from: DVec3, to: DVec3| {
        let inward = DVec3::Z.cross(to - from).normalize_or_zero() * OUTLINE_WIDTH * view.pixel_size(0.0);
        batch.add_quad([from, to, to + inward, from + inward], line);
    };
    for &[from, to] in &section.edges {
        stroke(place(from), place(to));
    }
    // Without a spoke, a circle would not show that it turns.
    if let Shape::Sphere { radius } = object.shape
        && !is_fixed
    {
        stroke(place(SPOKE_START * radius * DVec3::X), place(SPOKE_END * radius * DVec3::X));
    }
}
