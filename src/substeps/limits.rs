//! The longest substep that each contact, body and field of a scene allows.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

use super::bonds::BondLimits;
use super::demands::Demands;
use super::spring::{Sphere, Spring};
use crate::geometry::Pose;
use crate::material::{Material, MaterialId};
use crate::placement::{PlacedParticles, PlacedScene};
use crate::scene::{Dimensions, FieldKind, Group, Object, Path, Role, Scene};

/// Advice aims at an overlap of this many radii, which is half of what gives a warning during a run.
pub const ADVISED_OVERLAP: f64 = 0.25;
/// Up to this many particles make no bed. Single impacts are then read off the result, so they are resolved finely.
const FEW: u64 = 32;
const LONE_FINENESS: f64 = 1.5;

/// Substeps in the fastest Hertz impact, for "auto" and before a warning.
const AUTOMATIC_PER_IMPACT: f64 = 12.0;
const FAIR_PER_IMPACT: f64 = 7.5;

/// A linear impact needs this many times as many for the same error, since its damping sets in at once.
const LINEAR_FINENESS: f64 = 1.7;

/// How many times stiffer than one contact the fastest mode of a bed is.
const BED: ModeFactors = ModeFactors { normal: 3.0, sliding: 10.0, rolling: 2.0 };

/// The same for a lone pair or a particle on a wall. Turning makes sliding 1 + m r² / I times as stiff.
const PAIR: ModeFactors = ModeFactors { normal: 1.0, sliding: 3.5, rolling: 1.0 };

/// A count of substeps is refused only if it is unstable with no more than this factor on the normal mode.
const MAX_REFUSING_FACTOR: f64 = 2.0;

/// The share of a stability limit that "auto" uses.
const SAFETY: f64 = 0.9;

/// The substep that gives a warning, as a multiple of the longest that keeps a resting contact quiet.
const FAIR_AT_REST: f64 = 1.2;

/// How many of its radii a particle may move in a substep, for "auto" and before a warning.
const AUTOMATIC_TRAVEL: f64 = 0.4;
const FAIR_TRAVEL: f64 = 0.75;

/// This share of the Rayleigh time covers the squeezing that no height or velocity tells of, as by a piston.
const RAYLEIGH_SHARE: f64 = 0.2;

/// The substeps for a light body, as multiples of the longest that is stable if particles touch it all over.
const LIGHT_BODY: Lengths = Lengths { automatic: SAFETY, fair: 1.5, stable: 8.0 };

/// The same for a body under one particle that outweighs it. Only a hard hit near a corner is unstable, and there may
/// be none, so no count is refused.
const OUTWEIGHED_BODY: Lengths = Lengths { stable: f64::INFINITY, ..LIGHT_BODY };

/// A body gives way this many times as easily at a corner as at its centre, if it is a thin plate.
const YIELD_AT_CORNER: f64 = 7.0;

/// The share of the particles on a body that carry its weight.
const CARRYING_SHARE: f64 = 0.25;

/// The share of an impact's peak overlap that all the particles on a body may have at once.
const SHARED_IMPACT: f64 = 0.25;

/// The substeps for wind and drag, as multiples of their time constant. Euler's method is stable up to 2.
const WIND: Lengths = Lengths { automatic: 0.05, fair: 0.5, stable: 2.0 };

/// The substeps for a solid whose path is a loop, as shares of its period. A substep that is as long would hide it.
const LOOP: Lengths = Lengths { automatic: 1.0 / 16.0, fair: 1.0 / 8.0, stable: f64::INFINITY };

/// The substeps for a clump, in the time that it takes to turn by a radian.
const TURN: Lengths = Lengths { automatic: 0.1, fair: 0.3, stable: f64::INFINITY };

/// No scene comes near the speed of light, in m/s, and a finite number can be written to JSON.
const MAX_ALLOWED_SPEED: f64 = 3e8;

/// Factors on the stiffness and the damping of a contact's three modes.
#[derive(Clone, Copy)]
struct ModeFactors {
    normal: f64,
    sliding: f64,
    rolling: f64,
}

/// The longest substeps that one cause allows, in the senses of [`Limits`].
#[derive(Clone, Copy)]
struct Lengths {
    automatic: f64,
    fair: f64,
    stable: f64,
}

/// A group with the number of particles that it will ever have.
#[derive(Clone, Copy)]
struct Population<'a> {
    group: &'a Group,
    count: u64,
}

/// What is asked of the contacts of one moving group.
struct Duty<'a> {
    population: Population<'a>,
    /// The group's particle that makes the fastest contact.
    grain: Sphere,
    /// The force on one contact at the bottom of a bed.
    load: f64,
    /// Whether the scene has enough moving particles to make a bed.
    in_bed: bool,
    demands: &'a Demands,
}

pub struct Limit {
    pub substep: f64,
    pub cause: String,
}

pub struct Limits {
    /// What "auto" takes.
    pub automatic: f64,
    /// Beyond this, results are rough.
    pub fair: Limit,
    /// Beyond this, a contact gains energy.
    pub stable: Limit,
    /// Tells of an overlap too deep for any substep to mend.
    pub too_soft: Option<String>,
    pub advised_stiffness: f64,
    springs: Vec<Spring>,
    smallest_radius: f64,
}

impl Population<'_> {
    /// That of a sphere which weighs what a contact feels of the smallest grain.
    fn radius_of_felt_mass(&self) -> f64 {
        self.group.radius_range.0 * self.group.shape.as_ref().map_or(1.0, |clump| libm::cbrt(clump.least_felt_share()))
    }

    /// How many of them can press on each other.
    fn in_one_bed(&self) -> u64 {
        if self.group.independent { self.count.min(1) } else { self.count }
    }
}

impl Limit {
    const NONE: Self = Self { substep: f64::INFINITY, cause: String::new() };

    fn lower(&mut self, substep: f64, cause: impl Fn() -> String) {
        if substep < self.substep {
            *self = Self { substep, cause: cause() };
        }
    }
}

impl ModeFactors {
    fn only_normal(normal: f64) -> Self {
        Self { normal, sliding: 0.0, rolling: 0.0 }
    }
}

impl Lengths {
    fn over(self, rate: f64) -> Self {
        Self { automatic: self.automatic / rate, fair: self.fair / rate, stable: self.stable / rate }
    }
}

impl Limits {
    pub fn of(scene: &PlacedScene, particles: &PlacedParticles, demands: &Demands) -> Self {
        let mut limits = Self {
            automatic: f64::INFINITY,
            fair: Limit::NONE,
            stable: Limit::NONE,
            too_soft: None,
            advised_stiffness: 0.0,
            springs: Vec::new(),
            smallest_radius: f64::INFINITY,
        };
        let populations = populations(scene, particles);
        let moving = || populations.iter().filter(|it| !it.group.fixed && it.count > 0);
        let moving_count = moving().map(Population::in_one_bed).fold(0, u64::saturating_add);
        let walls = wall_materials(scene);
        for &population in moving() {
            let duty = Duty {
                population,
                grain: fastest_of(population.group, scene),
                load: bed_load(population.group, moving_count, scene, demands),
                in_bed: moving_count > FEW,
                demands,
            };
            for other in &populations {
                // It takes two particles that can touch for a group to meet itself.
                let needed = if other.group.name == population.group.name { 2 } else { 1 };
                if other.in_one_bed() >= needed {
                    limits.add_contact(&duty, fastest_of(other.group, scene), scene);
                }
            }
            if population.group.independent && walls.is_empty() && populations.len() == 1 {
                // They meet nothing, but they have to be followed as far as they would be if they did.
                limits.add_contact(&duty, duty.grain, scene);
            }
            for &material in &walls {
                limits.add_contact(&duty, Sphere { material, radius: f64::INFINITY, mass: f64::INFINITY }, scene);
            }
            limits.add_bodies(&duty, scene);
            if population.group.shape.is_some() {
                let Group { name, radius_range: (radius, _), .. } = population.group;
                let spin = demands.speed / (radius * population.group.reach_in_radii());
                limits.add(TURN.over(spin), || format!("\"{name}\" turning at {spin:.0} rad/s"));
            }
        }
        limits.add_bonds(scene, particles, moving_count);
        if moving_count > 0 {
            limits.add_winds(scene);
            limits.add_loops(scene);
        }
        limits
    }

    /// Makes them meet other limits too.
    pub fn tighten(&mut self, other: Self) {
        self.automatic = self.automatic.min(other.automatic);
        self.fair.lower(other.fair.substep, || format!("{} after a change", other.fair.cause));
        self.stable.lower(other.stable.substep, || format!("{} after a change", other.stable.cause));
        self.too_soft = self.too_soft.take().or(other.too_soft);
        self.advised_stiffness = self.advised_stiffness.max(other.advised_stiffness);
        self.springs.extend(other.springs);
        self.smallest_radius = self.smallest_radius.min(other.smallest_radius);
    }

    /// The speed above which a substep is too coarse for an impact, or lets a particle jump past a surface.
    pub fn allowed_speed(&self, substep: f64) -> f64 {
        let without_jumping = FAIR_TRAVEL * self.smallest_radius / substep;
        let resolved = self.springs.iter().map(|spring| spring.speed_lasting(FAIR_PER_IMPACT * substep));
        resolved.fold(without_jumping, f64::min).min(MAX_ALLOWED_SPEED)
    }

    fn add(&mut self, Lengths { automatic, fair, stable }: Lengths, cause: impl Fn() -> String) {
        self.automatic = self.automatic.min(automatic).min(fair).min(stable);
        self.fair.lower(fair, &cause);
        self.stable.lower(stable, &cause);
    }

    fn add_contact(&mut self, duty: &Duty, partner: Sphere, scene: &Scene) {
        let spring = Spring::between(duty.grain, partner, scene);
        let name = &duty.population.group.name;
        let speed = duty.demands.speed;
        self.add(duty.in_impact(&spring), || format!("an impact of \"{name}\" at {speed:.1} m/s"));
        self.add(duty.at_rest(&spring), || format!("\"{name}\" at rest under load"));
        self.add(duty.in_flight(), || format!("\"{name}\" at {speed:.1} m/s, which could skip a contact"));
        if spring.is_hertz() {
            let rayleigh_speed = rayleigh_speed(&scene.materials[duty.grain.material]);
            // The Rayleigh time is what that wave takes halfway round the particle.
            let radius = duty.population.radius_of_felt_mass();
            self.automatic = self.automatic.min(RAYLEIGH_SHARE * PI * radius / rayleigh_speed);
        }
        if self.too_soft.is_none() {
            self.too_soft = duty.softness_warning(&spring);
        }
        let energy = 0.5 * spring.mass() * duty.demands.impact_speed.powi(2);
        let stiffness = spring.stiffness_to_bear(energy, duty.load, ADVISED_OVERLAP * duty.grain.radius);
        self.advised_stiffness = self.advised_stiffness.max(stiffness);
        self.springs.push(spring);
        self.smallest_radius = self.smallest_radius.min(duty.population.group.sphere_radius_range().0);
    }

    /// A light body that many particles touch is held by the sum of their springs and dampers.
    fn add_bodies(&mut self, duty: &Duty, scene: &PlacedScene) {
        #[derive(Default)]
        struct Hold {
            contacts: f64,
            /// One over the longest stable substep.
            rate: f64,
            /// The same under one particle that outweighs it.
            outweighed_rate: f64,
        }
        let Duty { population, grain, demands, .. } = *duty;
        let mut holds: BTreeMap<_, Hold> = BTreeMap::new();
        for object in solids(scene).filter(|object| scene.bodies[object.body].is_dynamic()) {
            let mass = scene.bodies[object.body].mass;
            let surface = Sphere { material: object.material, radius: f64::INFINITY, mass };
            let spring = Spring::between(grain, surface, scene);
            let touching = places_on(object, grain.radius, scene.dimensions)
                .min(population.count as f64 * population.group.spheres_per_grain() as f64);
            let load = duty.load + mass * demands.acceleration / (CARRYING_SHARE * touching).max(1.0);
            let in_impact = SHARED_IMPACT * spring.impact_overlap(demands.speed);
            let overlap = spring.resting_overlap(load).max(in_impact).min(grain.radius);
            let hold = holds.entry(object.body).or_default();
            hold.contacts += touching;
            // Each particle moves on its own spring, and the body on all of them at once.
            let mode = spring.normal(overlap).times(1.0 + hold.contacts * spring.mass() / mass);
            hold.rate = hold.rate.max(1.0 / mode.longest_substep());
            if grain.mass > mass {
                // While the body rests on something, a particle meets it with the spring and the damper of a wall.
                // The body has to be stable on those in the moment that it comes free.
                let on_wall = Spring::between(grain, Sphere { mass: f64::INFINITY, ..surface }, scene);
                let peak = on_wall.impact_overlap(demands.speed).min(grain.radius);
                let mode = on_wall.normal(peak).times(YIELD_AT_CORNER * grain.mass / mass);
                hold.outweighed_rate = hold.outweighed_rate.max(1.0 / mode.longest_substep());
            }
        }
        for (body, hold) in holds {
            let name = &scene.objects[scene.bodies[body].root].name;
            let group = &population.group.name;
            let cause = || format!("the light object \"{name}\" among \"{group}\"");
            self.add(LIGHT_BODY.over(hold.rate), cause);
            self.add(OUTWEIGHED_BODY.over(hold.outweighed_rate), cause);
        }
    }

    fn add_bonds(&mut self, scene: &Scene, particles: &PlacedParticles, moving_count: u64) {
        let at_start = BondLimits::of_made(scene, &particles.bonds, &particles.columns);
        for (index, (kind, made)) in scene.bonds.iter().zip(at_start).enumerate() {
            let limits = if kind.step == 0 { made } else { BondLimits::foreseen(scene, index, moving_count) };
            let automatic = limits.resolving.min(SAFETY * limits.safe);
            let lengths = Lengths { automatic, fair: limits.safe, stable: limits.unstable };
            self.add(lengths, || format!("the bonds \"{}\"", kind.name));
        }
    }

    fn add_loops(&mut self, scene: &PlacedScene) {
        for object in solids(scene) {
            let body = &scene.bodies[object.body];
            let period = body.motion.unsteady_path().and_then(Path::shortest_period);
            if let Some(period) = period.filter(|_| body.top_speed > 0.0) {
                let frequency = period.recip();
                self.add(LOOP.over(frequency), || format!("\"{}\", which loops at {frequency:.0} Hz", object.name));
            }
        }
    }

    fn add_winds(&mut self, scene: &Scene) {
        let mut total_rate = 0.0;
        for field in &scene.fields {
            if let FieldKind::Wind { rate, .. } = field.kind {
                total_rate += rate;
            }
        }
        self.add(WIND.over(total_rate), || format!("wind or drag at a `rate` of {total_rate}"));
    }
}

impl Duty<'_> {
    /// The longest substep at which all three modes are stable about an overlap.
    fn longest_substep(&self, spring: &Spring, overlap: f64, factors: ModeFactors) -> f64 {
        let overlap = overlap.min(self.grain.radius);
        let modes = [
            spring.normal(overlap).times(factors.normal),
            spring.sliding(overlap).times(factors.sliding),
            spring.rolling(overlap).times(factors.rolling),
        ];
        modes.into_iter().map(|mode| mode.longest_substep()).fold(f64::INFINITY, f64::min)
    }

    fn in_impact(&self, spring: &Spring) -> Lengths {
        let speed = spring.with_snap(self.demands.speed);
        let peak = spring.impact_overlap(speed);
        let model_fineness = if spring.is_hertz() { 1.0 } else { LINEAR_FINENESS };
        let count_fineness = if self.in_bed { 1.0 } else { LONE_FINENESS };
        let time = spring.impact_time(speed) / model_fineness;
        let resolved = time / AUTOMATIC_PER_IMPACT / count_fineness;
        Lengths {
            automatic: resolved.min(SAFETY * self.longest_substep(spring, peak, PAIR)),
            fair: time / FAIR_PER_IMPACT,
            stable: self.longest_substep(spring, peak * spring.damped_share(), ModeFactors::only_normal(1.0)),
        }
    }

    fn at_rest(&self, spring: &Spring) -> Lengths {
        let overlap = spring.resting_overlap(self.load);
        let factors = if self.in_bed { BED } else { PAIR };
        let quiet = self.longest_substep(spring, overlap, factors);
        // Friction and rolling resistance have limits, so those modes chatter where the normal one would blow up.
        let unbounded = ModeFactors::only_normal(factors.normal.min(MAX_REFUSING_FACTOR));
        let stable = self.longest_substep(spring, overlap, unbounded);
        Lengths { automatic: SAFETY * quiet, fair: FAIR_AT_REST * quiet, stable }
    }

    fn in_flight(&self) -> Lengths {
        let time_per_radius = self.population.group.sphere_radius_range().0 / self.demands.speed;
        Lengths {
            automatic: AUTOMATIC_TRAVEL * time_per_radius,
            fair: FAIR_TRAVEL * time_per_radius,
            stable: f64::INFINITY,
        }
    }

    /// Warns if the overlap could pass a radius.
    fn softness_warning(&self, spring: &Spring) -> Option<String> {
        let speed = self.demands.impact_speed;
        let cause = if spring.resting_overlap(self.load) > self.grain.radius {
            "under their load and cohesion".to_owned()
        } else if spring.impact_overlap(speed) * spring.damped_share() > self.grain.radius {
            format!("at the {speed:.0} m/s that the scene allows")
        } else {
            return None;
        };
        let name = &self.population.group.name;
        Some(format!(
            "particles \"{name}\" are so soft that {cause} they could overlap by more than their radius, and pass \
             through thin things"
        ))
    }
}

/// The speed of a surface wave: that of a shear wave, √(G / ρ), times a linear fit in Poisson's ratio.
fn rayleigh_speed(material: &Material) -> f64 {
    (material.shear_modulus() / material.density).sqrt() * (0.1631 * material.poisson_ratio + 0.8766)
}

fn populations<'a>(scene: &'a Scene, particles: &PlacedParticles) -> Vec<Population<'a>> {
    let count_of = |id, group: &Group| match group.emitter() {
        Some(emitter) => emitter.due_by(f64::INFINITY),
        None => particles.count_of(id) as u64,
    };
    scene.groups_with_ids().map(|(id, group)| Population { group, count: count_of(id, group) }).collect()
}

/// The group's particle that makes the fastest contact.
fn fastest_of(group: &Group, scene: &Scene) -> Sphere {
    let material = group.material;
    let (smallest, largest) = group.radius_range;
    // A clump is stiffest at its largest sphere.
    let (size, felt) = group.shape.as_ref().map_or((1.0, 1.0), |it| (it.radius_range().1, it.least_felt_share()));
    match group.fixed {
        true => Sphere { material, radius: size * largest, mass: f64::INFINITY },
        false => {
            Sphere { material, radius: size * smallest, mass: felt * scene.materials[material].particle_mass(smallest) }
        }
    }
}

/// The force on one contact at the bottom of a bed: a column's weight, doubled for the chains that carry most of it.
fn bed_load(group: &Group, moving_count: u64, scene: &Scene, demands: &Demands) -> f64 {
    let (radius, _) = group.radius_range;
    let materials = scene.groups.iter().filter(|group| !group.fixed).map(|group| &scene.materials[group.material]);
    let heaviest = materials.map(|material| material.particle_mass(radius)).fold(0.0, f64::max);
    let in_column = (1.0 + demands.depth / (2.0 * radius)).min(moving_count as f64);
    2.0 * in_column * heaviest * demands.acceleration
}

fn solids(scene: &PlacedScene) -> impl Iterator<Item = &Object> {
    scene.objects.iter().filter(|object| object.role == Role::Solid && object.meets_particles)
}

pub fn wall_materials(scene: &PlacedScene) -> BTreeSet<MaterialId> {
    let walled = scene.domain.iter().any(|domain| domain.walls().next().is_some());
    let ground = scene.terrain.iter().flat_map(|terrain| terrain.materials());
    solids(scene).map(|object| object.material).chain(ground).chain(walled.then_some(MaterialId::DEFAULT)).collect()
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
