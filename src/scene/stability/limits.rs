//! The longest substep that each contact, body and field of a scene allows.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

use super::demands::Demands;
use super::spring::{Sphere, Spring};
use crate::geometry::Pose;
use crate::material::{ContactModel, DEFAULT_MATERIAL, MaterialId};
use crate::scene::{Dimensions, FieldKind, Group, Object, Role, Scene};

/// Up to this many particles make no bed. Single impacts are then read off the result, so they are resolved finely.
const FEW: u64 = 32;
const LONE_FINENESS: f64 = 1.5;

/// Substeps in the fastest Hertz impact, for "auto" and before a warning.
const AUTOMATIC_PER_IMPACT: f64 = 12.0;
const FAIR_PER_IMPACT: f64 = 7.5;

/// A linear impact needs this many times as many for the same error, since its damping sets in at once.
const LINEAR_FINENESS: f64 = 1.7;

/// How many times stiffer a bed's fastest mode is than one contact: along the normal, in sliding and in rolling.
const BED: [f64; 3] = [3.0, 10.0, 2.0];

/// The same for a lone pair or a particle on a wall. Turning makes sliding 1 + m r² / I times as stiff.
const PAIR: [f64; 3] = [1.0, 3.5, 1.0];

/// The share of a stability limit that "auto" uses.
const SAFETY: f64 = 0.9;

pub struct Limit {
    pub substep: f64,
    pub cause: String,
}

pub struct Limits {
    pub automatic: f64,
    /// Beyond this, results are rough.
    pub fair: Limit,
    /// Beyond this, a contact gains energy.
    pub stable: Limit,
    /// Warns of an overlap too deep for any substep to mend.
    pub too_soft: Option<String>,
    springs: Vec<Spring>,
    smallest_radius: f64,
}

impl Limit {
    const NONE: Self = Self { substep: f64::INFINITY, cause: String::new() };

    fn lower(&mut self, substep: f64, cause: impl Fn() -> String) {
        if substep < self.substep {
            *self = Self { substep, cause: cause() };
        }
    }
}

impl Limits {
    pub fn of(scene: &Scene, demands: &Demands) -> Self {
        let mut limits = Self {
            automatic: f64::INFINITY,
            fair: Limit::NONE,
            stable: Limit::NONE,
            too_soft: None,
            springs: Vec::new(),
            smallest_radius: f64::INFINITY,
        };
        let moving: Vec<&Group> = scene.groups.iter().filter(|group| !group.fixed && population(group) > 0).collect();
        let count = moving.iter().map(|group| population(group)).fold(0, u64::saturating_add);
        let walls = wall_materials(scene);
        for &group in &moving {
            let (grain, load) = (fastest_of(group, scene), bed_load(group, count, scene, demands));
            let others = scene.groups.iter().filter(|other| population(other) > u64::from(other.name == group.name));
            let walls = walls.iter().map(|&material| Sphere { material, radius: f64::INFINITY, mass: f64::INFINITY });
            for partner in others.map(|other| fastest_of(other, scene)).chain(walls) {
                limits.add_contact(group, Spring::between(grain, partner, scene), load, count > FEW, scene, demands);
            }
            limits.add_bodies(group, load, count, scene, demands);
        }
        if !moving.is_empty() {
            limits.add_winds(scene);
        }
        limits
    }

    /// The speed above which a substep is too coarse for an impact, or lets a particle jump past a surface.
    pub fn allowed_speed(&self, substep: f64) -> f64 {
        let resolved = self.springs.iter().map(|spring| spring.speed_lasting(FAIR_PER_IMPACT * substep));
        // No scene comes near the speed of light, and a finite number can be written to JSON.
        resolved.fold(0.75 * self.smallest_radius / substep, f64::min).min(3e8)
    }

    fn add(&mut self, [automatic, fair, stable]: [f64; 3], cause: impl Fn() -> String) {
        self.automatic = self.automatic.min(automatic).min(fair).min(stable);
        self.fair.lower(fair, &cause);
        self.stable.lower(stable, &cause);
    }

    fn add_contact(&mut self, group: &Group, spring: Spring, load: f64, bed: bool, scene: &Scene, demands: &Demands) {
        let (name, radius, speed) = (&group.name, group.radius_range.0, demands.speed);
        let (peak, resting) = (spring.impact_overlap(speed), spring.resting_overlap(load));
        let longest = |overlap: f64, [normal, sliding, rolling]: [f64; 3]| {
            let overlap = overlap.min(radius);
            let modes = [
                (spring.normal(overlap), normal),
                (spring.sliding(overlap), sliding),
                (spring.rolling(overlap), rolling),
            ];
            modes.into_iter().map(|(mode, factor)| mode.times(factor).longest_substep()).fold(f64::INFINITY, f64::min)
        };

        let hertz = scene.contact.model == ContactModel::Hertz;
        let time = spring.impact_time(speed) / if hertz { 1.0 } else { LINEAR_FINENESS };
        let automatic =
            (time / AUTOMATIC_PER_IMPACT / if bed { 1.0 } else { LONE_FINENESS }).min(SAFETY * longest(peak, PAIR));
        let stable = longest(peak * spring.damped_share(), [1.0, 0.0, 0.0]);
        self.add([automatic, time / FAIR_PER_IMPACT, stable], || format!("an impact of \"{name}\" at {speed:.1} m/s"));

        // Friction and rolling resistance have limits, so those modes chatter where the normal one would blow up.
        let factors = if bed { BED } else { PAIR };
        let (quiet, stable) = (longest(resting, factors), longest(resting, [factors[0].min(2.0), 0.0, 0.0]));
        self.add([SAFETY * quiet, 1.2 * quiet, stable], || format!("\"{name}\" at rest under load"));

        let crossing = radius / speed;
        self.add([0.4 * crossing, 0.75 * crossing, f64::INFINITY], || {
            format!("\"{name}\" at {speed:.1} m/s, which could skip a contact")
        });
        if hertz {
            // A fifth of the Rayleigh time covers the squeezing that no height or velocity tells of, as by a piston.
            let material = &scene.materials.list[group.material];
            let wave =
                (material.shear_modulus() / material.density).sqrt() * (0.1631 * material.poisson_ratio + 0.8766);
            self.automatic = self.automatic.min(0.2 * PI * radius / wave);
        }

        if self.too_soft.is_none() && resting.max(peak * spring.damped_share()) > radius {
            let cause = if resting > radius {
                "under their load and cohesion"
            } else {
                &format!("at the {speed:.0} m/s that the scene allows")
            };
            let key = if hertz { "youngs_modulus" } else { "contact.stiffness" };
            self.too_soft = Some(format!(
                "particles \"{name}\" are so soft that {cause} they could overlap by more than their radius, and pass \
                 through thin things. If they do, raise `{key}`"
            ));
        }
        self.springs.push(spring);
        self.smallest_radius = self.smallest_radius.min(radius);
    }

    /// A light body that many particles touch is held by the sum of their springs and dampers.
    fn add_bodies(&mut self, group: &Group, load: f64, count: u64, scene: &Scene, demands: &Demands) {
        let grain = fastest_of(group, scene);
        let mut bodies: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
        for object in solids(scene).filter(|object| scene.bodies[object.body].is_dynamic()) {
            let mass = scene.bodies[object.body].mass;
            let spring =
                Spring::between(grain, Sphere { material: object.material, radius: f64::INFINITY, mass }, scene);
            let touching = places_on(object, grain.radius, scene.dimensions).min(population(group).min(count) as f64);
            let load = load + mass * demands.acceleration / (0.25 * touching).max(1.0);
            let overlap =
                spring.resting_overlap(load).max(0.25 * spring.impact_overlap(demands.speed)).min(grain.radius);
            let (contacts, rate) = bodies.entry(object.body).or_default();
            *contacts += touching;
            let mode = spring.normal(overlap).times(1.0 + *contacts * spring.mass() / mass);
            *rate = rate.max(1.0 / mode.longest_substep());
        }
        for (body, (_, rate)) in bodies {
            let name = &scene.objects[scene.bodies[body].root].name;
            self.add([SAFETY / rate, 1.5 / rate, 8.0 / rate], || {
                format!("the light object \"{name}\" among \"{}\"", group.name)
            });
        }
    }

    fn add_winds(&mut self, scene: &Scene) {
        let rates =
            scene.fields.iter().map(|field| if let FieldKind::Wind { rate, .. } = field.kind { rate } else { 0.0 });
        let rate = rates.fold(0.0, |sum, rate| sum + rate);
        self.add([0.05 / rate, 0.5 / rate, 2.0 / rate], || format!("wind or drag at a `rate` of {rate}"));
    }
}

fn population(group: &Group) -> u64 {
    group.emitter.as_ref().map_or(group.placed.len() as u64, |emitter| emitter.due_by(f64::INFINITY))
}

/// The group's particle that makes the fastest contact.
fn fastest_of(group: &Group, scene: &Scene) -> Sphere {
    let (material, (smallest, largest)) = (group.material, group.radius_range);
    match group.fixed {
        true => Sphere { material, radius: largest, mass: f64::INFINITY },
        false => Sphere { material, radius: smallest, mass: scene.materials.list[material].particle_mass(smallest) },
    }
}

/// The force on one contact at the bottom of a bed: a column's weight, doubled for the chains that carry most of it.
fn bed_load(group: &Group, count: u64, scene: &Scene, demands: &Demands) -> f64 {
    let materials = scene.groups.iter().filter(|group| !group.fixed).map(|group| &scene.materials.list[group.material]);
    let mass = materials.map(|material| material.particle_mass(group.radius_range.0)).fold(0.0, f64::max);
    let column = (1.0 + demands.depth / (2.0 * group.radius_range.0)).min(count as f64);
    2.0 * column * mass * demands.acceleration
}

fn solids(scene: &Scene) -> impl Iterator<Item = &Object> {
    scene.objects.iter().filter(|object| object.role == Role::Solid && object.meets_particles)
}

fn wall_materials(scene: &Scene) -> BTreeSet<MaterialId> {
    let walled = scene.domain.iter().any(|domain| domain.walls().next().is_some());
    let ground = scene.terrain.as_ref().map(|terrain| terrain.material);
    solids(scene).map(|object| object.material).chain(ground).chain(walled.then_some(DEFAULT_MATERIAL)).collect()
}

/// How many particles can touch an object at once, going by the box around it.
fn places_on(object: &Object, radius: f64, dimensions: Dimensions) -> f64 {
    let size = object.shape.bounds(Pose::IDENTITY).size() / (2.0 * radius);
    let places = match dimensions {
        Dimensions::Two => 2.0 * (size.element_sum() - size.min_element()),
        Dimensions::Three => 2.0 * (size.x * size.y + size.y * size.z + size.z * size.x),
    };
    places.max(2.0)
}
