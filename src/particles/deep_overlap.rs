//! The warning about the first deep overlap: where it is, what presses there, and what would mend it.
//!
//! The device only halts and names the particle, which costs a run without deep overlaps nothing. The host then
//! searches for what that particle touches.

use glam::DVec3;

use super::bodies::MovedSolid;
use super::conversion::{indices_by_id, position_of, widen};
use super::interface::{DeviceColumn, head, links, motion};
use super::records::ParticleRecords;
use super::setup::Setup;
use crate::geometry::Shape;
use crate::material::MaterialId;
use crate::placement::PlacedScene;
use crate::query::ground_offset;
use crate::scene::Motion;
use crate::state::GroupId;
use crate::substeps::{ADVISED_OVERLAP, Sphere, Spring, stiffness_advice};

pub const COLUMNS: [DeviceColumn; 6] = [
    DeviceColumn::Head,
    DeviceColumn::Motion,
    DeviceColumn::Anchor,
    DeviceColumn::Tile,
    DeviceColumn::Links,
    DeviceColumn::ClumpPart,
];

/// A contact presses hard if it is deeper than this many radii. A particle with two of those is squeezed.
const HARD_OVERLAP: f64 = 0.15;
/// A drive presses on a particle if more than this share of its speed there is towards it. A wheel's rim only rubs.
const PRESSING_SHARE: f64 = 0.1;
/// The way, in radii, over which a drive's approach is measured.
const PROBE_RADII: f64 = 1e-3;

/// The device's state just after the substep in which an overlap grew deep.
pub struct Moment {
    /// How many steps came before that substep's.
    pub step: u64,
    pub starts_step: bool,
    /// These records hold [`COLUMNS`].
    pub records: ParticleRecords,
    pub solids: Vec<MovedSolid>,
}

struct Grain {
    id: u32,
    group: GroupId,
    sphere: Sphere,
    position: DVec3,
    velocity: DVec3,
}

/// What a particle touches.
struct Touch {
    name: String,
    /// Its mass is infinite unless particles can move it.
    sphere: Sphere,
    overlap: f64,
    /// The velocity of its surface at the contact.
    velocity: DVec3,
    /// How many particles share its weight and its energy.
    bearers: usize,
    is_driven: bool,
    has_just_appeared: bool,
}

/// `id` is that of a particle with a deep overlap.
pub fn warning(setup: &Setup, moment: &Moment, id: u32) -> String {
    let scene = &setup.scene;
    let grains = grains(setup, &moment.records);
    let search = Search { scene, moment, grains: &grains };
    // All the spheres of a clump have its id.
    let spheres = grains.iter().filter(|grain| grain.id == id).map(|grain| (grain, search.touches(grain)));
    let depth =
        |(grain, touches): &(&Grain, Vec<Touch>)| touches.first().map_or(0.0, |it| it.overlap / grain.sphere.radius);
    let deepest = spheres.max_by(|a, b| depth(a).total_cmp(&depth(b)));
    let (grain, touches) = deepest.expect("the device names a particle that is present");

    // These digits tell the particle from its neighbours.
    let digits = (1.0 - libm::log10(grain.sphere.radius)).ceil().max(0.0) as usize;
    let place: Vec<String> =
        (0..scene.dimensions.count()).map(|axis| format!("{:.digits$}", grain.position[axis])).collect();
    let fault = format!(
        "in step {}, at [{}], a particle of \"{}\" overlapped {} by more than half its radius, which no contact law \
         describes",
        moment.step + 1,
        place.join(", "),
        scene.groups[grain.group].name,
        touches.first().map_or("something", |deepest| &deepest.name),
    );
    if moment.starts_step && (moment.step == 0 || touches.iter().any(|touch| touch.has_just_appeared)) {
        return format!(
            "{fault}. They were placed so. Move them apart, since a higher `youngs_modulus` would only throw them harder"
        );
    }

    // A bed hands a squeeze on, so whatever causes it need not touch this particle.
    let is_squeezed = touches.get(1).is_some_and(|second| second.presses_hard(grain));
    let presser = if is_squeezed { search.hardest_moving_solid() } else { None };
    let own = touches.iter().map(|touch| (grain, touch));
    let contacts = own.chain(presser.iter().map(|(pressed, touch)| (*pressed, touch)));
    let needed = contacts.map(|(grain, touch)| touch.stiffness_needed(scene, grain, is_squeezed));
    let stiffness = needed.fold(scene.stepping.advised_stiffness, f64::max);
    let advice = stiffness_advice(scene, stiffness);
    match presser {
        Some((_, Touch { name, is_driven: true, .. })) => format!(
            "{fault}. {advice}. But {name} is driven into the particles: if it leaves them too little room, only a \
             shorter stroke or a wider gap helps"
        ),
        Some((_, Touch { name, .. })) => format!("{fault}. The particles bear {name}. {advice}"),
        None => format!("{fault}. {advice}"),
    }
}

fn grains(setup: &Setup, records: &ParticleRecords) -> Vec<Grain> {
    let grain = |i: u32| {
        let group = GroupId::from(records.get(links::GROUP, i));
        let sphere = Sphere {
            material: setup.scene.groups[group].material,
            radius: records.get(head::RADIUS, i).into(),
            mass: f64::from(records.get(motion::INVERSE_MASS, i)).recip(),
        };
        let position = setup.space.point(position_of(setup, records, i));
        Grain {
            id: records.get(links::ID, i),
            group,
            sphere,
            position,
            velocity: widen(records.get(motion::VELOCITY, i)),
        }
    };
    indices_by_id(records).into_iter().map(grain).collect()
}

impl Touch {
    /// A touch with something flat that stays where it is.
    fn of_wall(name: String, material: MaterialId, overlap: f64) -> Self {
        let sphere = Sphere { material, radius: f64::INFINITY, mass: f64::INFINITY };
        Self { name, sphere, overlap, velocity: DVec3::ZERO, bearers: 1, is_driven: false, has_just_appeared: false }
    }

    fn presses_hard(&self, grain: &Grain) -> bool {
        self.overlap > HARD_OVERLAP * grain.sphere.radius
    }

    /// The contact has to take up what it holds already, and the energy with which the two still meet. A particle that
    /// is squeezed cannot give way, so it has to stop its partner and bear its weight too.
    fn stiffness_needed(&self, scene: &PlacedScene, grain: &Grain, is_squeezed: bool) -> f64 {
        let spring = Spring::between(grain.sphere, self.sphere, scene);
        let borne =
            if is_squeezed && self.sphere.mass.is_finite() { self.sphere.mass / self.bearers as f64 } else { 0.0 };
        let energy = spring.energy_at(self.overlap)
            + 0.5 * spring.mass() * grain.velocity.distance_squared(self.velocity)
            + 0.5 * borne * self.velocity.length_squared();
        spring.stiffness_to_bear(energy, borne * scene.gravity.length(), ADVISED_OVERLAP * grain.sphere.radius)
    }
}

struct Search<'a> {
    scene: &'a PlacedScene,
    moment: &'a Moment,
    grains: &'a [Grain],
}

impl<'a> Search<'a> {
    /// All that a particle touches, the deepest first.
    fn touches(&self, grain: &Grain) -> Vec<Touch> {
        let passes = |other: &Grain| other.group == grain.group && self.scene.groups[grain.group].independent;
        let others = self.grains.iter().filter(|other| other.id != grain.id && !passes(other));
        let mut touches: Vec<Touch> = others.filter_map(|other| self.with_grain(grain, other)).collect();
        touches.extend(self.moment.solids.iter().filter_map(|solid| self.with_solid(grain, solid)));
        if let Some(terrain) = &self.scene.terrain {
            let radius = grain.sphere.radius;
            let overlap = radius - ground_offset(&terrain.heightmap, grain.position, radius).length();
            touches.push(Touch::of_wall("the terrain".to_owned(), terrain.material_at(grain.position), overlap));
        }
        for (outward, corner) in self.scene.domain.iter().flat_map(|domain| domain.walls()) {
            let overlap = grain.sphere.radius - (corner - grain.position).dot(outward);
            touches.push(Touch::of_wall("a wall of the domain".to_owned(), MaterialId::DEFAULT, overlap));
        }
        touches.retain(|touch| touch.overlap > 0.0);
        touches.sort_by(|a, b| b.overlap.total_cmp(&a.overlap));
        touches
    }

    /// The deepest contact of any particle with a solid that can move, if that presses hard.
    fn hardest_moving_solid(&self) -> Option<(&'a Grain, Touch)> {
        let movable = self.moment.solids.iter().filter(|solid| !self.scene.is_fixed(&self.scene.objects[solid.object]));
        let contacts = movable.flat_map(|solid| self.overlaps(solid, self.grains).map(move |found| (solid, found)));
        let depth = |(grain, overlap): (&Grain, f64)| overlap / grain.sphere.radius;
        let (solid, (grain, _)) = contacts.max_by(|(_, a), (_, b)| depth(*a).total_cmp(&depth(*b)))?;
        self.with_solid(grain, solid).filter(|touch| touch.presses_hard(grain)).map(|touch| (grain, touch))
    }

    fn with_grain(&self, grain: &Grain, other: &Grain) -> Option<Touch> {
        let distance = self.image_near(other.position, grain.position).distance(grain.position);
        let overlap = grain.sphere.radius + other.sphere.radius - distance;
        (overlap > 0.0).then(|| {
            let name = format!("one of \"{}\"", self.scene.groups[other.group].name);
            Touch {
                sphere: other.sphere,
                velocity: other.velocity,
                ..Touch::of_wall(name, other.sphere.material, overlap)
            }
        })
    }

    fn with_solid(&self, grain: &Grain, solid: &MovedSolid) -> Option<Touch> {
        let (_, overlap) = self.overlaps(solid, std::slice::from_ref(grain)).next()?;
        let object = &self.scene.objects[solid.object];
        let body = &self.scene.bodies[object.body];
        let mut touch = Touch::of_wall(format!("the object \"{}\"", object.name), object.material, overlap);
        touch.velocity =
            solid.velocity + solid.spin.cross(self.image_near(grain.position, solid.center) - solid.center);
        touch.is_driven = matches!(body.motion, Motion::Path(_)) || self.is_driven_into(solid, grain);
        touch.has_just_appeared = object.lifetime.appears == self.moment.step;
        if body.is_dynamic() && !touch.is_driven {
            touch.sphere.mass = body.mass;
            touch.bearers = self.overlaps(solid, self.grains).count();
        }
        Some(touch)
    }

    /// Whether the driven axes of a solid's body take its surface towards a particle.
    fn is_driven_into(&self, solid: &MovedSolid, grain: &Grain) -> bool {
        let axes = &self.scene.bodies[self.scene.objects[solid.object].body].axes;
        let lever = self.image_near(grain.position, solid.center) - solid.center;
        let drive = axes.held_velocity(DVec3::ZERO) + axes.held_spin(DVec3::ZERO).cross(lever);
        let way = PROBE_RADII * grain.sphere.radius;
        let probe = Grain { position: grain.position - way * drive.normalize_or_zero(), ..*grain };
        let overlap_of = |grain: &Grain| self.overlaps(solid, std::slice::from_ref(grain)).map(|it| it.1).sum::<f64>();
        overlap_of(&probe) - overlap_of(grain) > PRESSING_SHARE * way
    }

    /// The particles among `grains` that can move and that touch a solid, each with its overlap.
    fn overlaps<'g>(&self, solid: &MovedSolid, grains: &'g [Grain]) -> impl Iterator<Item = (&'g Grain, f64)> {
        let shape = &self.scene.objects[solid.object].shape;
        let bounds = shape.bounds(solid.pose);
        grains.iter().filter(|grain| grain.sphere.mass.is_finite()).filter_map(move |grain| {
            let (position, radius) = (self.image_near(grain.position, bounds.center()), grain.sphere.radius);
            if position.clamp(bounds.min, bounds.max).distance(position) > radius {
                return None;
            }
            let distance = shape.signed_distance(solid.pose.to_local(position));
            // Particles feel only the surface of a mesh, from either side.
            let distance = if matches!(shape, Shape::Mesh(_) | Shape::Hull(_)) { distance.abs() } else { distance };
            (distance < radius).then_some((grain, radius - distance))
        })
    }

    fn image_near(&self, point: DVec3, target: DVec3) -> DVec3 {
        self.scene.domain.as_ref().map_or(point, |domain| domain.image_near(point, target))
    }
}
