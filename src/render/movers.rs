//! A second framing for a scene on a terrain, for when the first loses what moves or shows it as a speck.
//!
//! The first framing holds the fixed objects and follows routes for a set number of steps. On a large map that can be
//! far too much or far too little. The second holds only what moves, for as long as the run lasts. Image baselines rest
//! on the first framing, so the second replaces it only where the two differ greatly.

use glam::DVec3;

use super::bounding_sphere::BoundingSphere;
use super::forecast::{MAX_TRACED_BODIES, representatives, sphere_of};
use super::framing::Framing;
use super::tracer::{Slider, Tracer};
use crate::geometry::Shape;
use crate::material::MaterialId;
use crate::prepare::PreparedScene;
use crate::scene::{Aim, Body, Camera, Dimensions, Motion, Role};
use crate::state::ObjectId;

/// A thing is a speck if the picture is this many times as wide as it is.
const SPECK_RATIO: f64 = 200.0;
/// Specks get a closer picture if the first is this many times as wide as their routes need.
const LOOSE_RATIO: f64 = 8.0;
/// Routes get a wider picture if they reach beyond the first by this share of its size.
const ESCAPE_SHARE: f64 = 0.5;
/// Things that are not round tumble, and so meet about this share of their friction.
const TUMBLING_SHARE: f64 = 0.5;
/// An automatic camera that follows a thing shows this many times its width from bottom to top.
const FOLLOWING_ROOM: f64 = 12.0;
const PATH_SAMPLES: u32 = 256;

pub struct Movers {
    pub framing: Framing,
    /// The object to follow, and the frame's height for it. It is set if only one thing moves, and that goes too far
    /// for a camera that stands still.
    followed: Option<(ObjectId, f64)>,
}

impl Movers {
    /// None if the first framing will do.
    pub fn missed_by(first: &Framing, scene: &PreparedScene) -> Option<Self> {
        let ground = scene.terrain.as_ref()?.material;
        if scene.dimensions == Dimensions::Two && scene.domain.is_some() {
            return None;
        }
        let bodies: Vec<&Body> = scene.bodies.iter().filter(|body| travels(scene, body)).collect();
        let radii = scene.groups.iter().filter(|group| !group.fixed).map(|group| group.radius_range.1);
        let has_particles = radii.clone().next().is_some();
        let widest = 2.0 * radii.chain(bodies.iter().map(|body| body.reach)).reduce(f64::max)?;
        let spheres = routes(scene, &bodies, ground);
        let needed = BoundingSphere::bounds(&spheres);
        if needed.is_empty() {
            return None;
        }

        let first_width = first.bounds.size().length();
        let needed_width = needed.size().length();
        let is_loose = first_width > SPECK_RATIO * widest && first_width > LOOSE_RATIO * needed_width;
        let room = first.bounds.grown(ESCAPE_SHARE * first_width);
        let is_escaped = room.union(needed) != room;
        let followed = match bodies[..] {
            [body] if !has_particles && needed_width > SPECK_RATIO * widest => {
                Some((body.root, FOLLOWING_ROOM * widest))
            }
            _ => None,
        };
        let is_lone_speck = bodies.len() == 1 && !has_particles && first_width > SPECK_RATIO * widest;
        (is_loose || is_escaped || is_lone_speck).then(|| Self { framing: first.holding(scene, spheres), followed })
    }

    /// An automatic camera, made to follow if that is needed.
    pub fn directed(&self, camera: Camera) -> Camera {
        match self.followed {
            Some((object, height)) => {
                Camera { follow: Some(object), aim: Aim { height: Some(height), ..camera.aim }, ..camera }
            }
            None => camera,
        }
    }
}

/// Whether a body is a solid that leaves its place. A coin that spins on the spot does not.
fn travels(scene: &PreparedScene, body: &Body) -> bool {
    let leaves_its_place = match &body.motion {
        Motion::Fixed => false,
        Motion::Path(_) => places_on_path(scene, body).any(|place| place.distance(body.start.position) > body.reach),
        Motion::Dynamic { .. } => true,
    };
    leaves_its_place && scene.objects[body.root].role == Role::Solid
}

fn places_on_path<'a>(scene: &PreparedScene, body: &'a Body) -> impl Iterator<Item = DVec3> + use<'a> {
    let interval = scene.time_at(scene.steps) / f64::from(PATH_SAMPLES);
    (0..=PATH_SAMPLES).filter_map(move |sample| match &body.motion {
        Motion::Path(path) => Some(path.pose_at(interval * f64::from(sample)).position),
        Motion::Fixed | Motion::Dynamic { .. } => None,
    })
}

/// Where the bodies and the particles will be in the course of the run.
fn routes(scene: &PreparedScene, bodies: &[&Body], ground: MaterialId) -> Vec<BoundingSphere> {
    let friction = |material: MaterialId, rolls: bool| {
        let surface = scene.materials.surface(material, ground);
        let tumbling = TUMBLING_SHARE * surface.friction;
        if rolls { tumbling.min(surface.rolling_friction) } else { tumbling }
    };
    let mut spheres = Vec::new();
    let mut sliders: Vec<(BoundingSphere, Slider)> = Vec::new();
    let stride = bodies.len().div_ceil(MAX_TRACED_BODIES);
    for (index, body) in bodies.iter().enumerate() {
        let start = BoundingSphere { center: body.start.to_world(body.center), radius: body.reach };
        spheres.push(start);
        spheres.extend(places_on_path(scene, body).map(|center| BoundingSphere { center, ..start }));
        if let Motion::Dynamic { velocity, .. } = body.motion
            && index % stride == 0
        {
            let object = &scene.objects[body.root];
            let rolls = matches!(object.shape, Shape::Sphere { .. }) && !body.is_joined;
            let thrust = body.force / body.mass;
            sliders.push((start, Slider { velocity, thrust, friction: friction(object.material, rolls) }));
        }
    }
    for (id, group) in scene.groups_with_ids().filter(|(_, group)| !group.fixed) {
        // Grains that touch keep each other from rolling.
        let is_alone = scene.particles.count_of(id) as u64 + scene.due_from(group) == 1;
        let friction = friction(group.material, group.independent || is_alone);
        for particle in representatives(scene, id) {
            spheres.push(sphere_of(&particle));
            sliders.push((sphere_of(&particle), Slider { velocity: particle.velocity, thrust: DVec3::ZERO, friction }));
        }
    }
    let tracer = Tracer::new(scene, spheres.iter().copied());
    for (start, slider) in sliders {
        let places = tracer.trace_over_run(start.center, slider);
        spheres.extend(places.into_iter().map(|center| BoundingSphere { center, ..start }));
    }
    spheres
}
