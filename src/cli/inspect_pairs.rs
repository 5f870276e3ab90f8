//! What `scree inspect` says of each pair of materials that particles can bring together.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::material::{ContactModel, MaterialId, Surface};
use crate::prepare::PreparedScene;
use crate::report::words::short;
use crate::scene::Group;
use crate::substeps::wall_materials;

/// In m/s². A grain is weighed under this in a scene without gravity.
const STANDARD_GRAVITY: f64 = 9.81;

pub struct Pair<'a> {
    names: [&'a str; 2],
    surface: Surface,
    /// The force that it takes to pull the smallest grain off, in N and in its own weights.
    pull_off: f64,
    pull_off_in_weights: f64,
}

/// Where several contacts have the same two materials, it gives the one that holds a grain most firmly.
pub fn pairs(scene: &PreparedScene) -> Vec<Pair<'_>> {
    let mut pairs: BTreeMap<[MaterialId; 2], Pair> = BTreeMap::new();
    for group in scene.groups.iter().filter(|group| !group.fixed) {
        let grains = scene.groups.iter().map(|other| (other.material, other.sphere_radius_range().0));
        for (material, radius) in grains.chain(wall_materials(scene).into_iter().map(|wall| (wall, f64::INFINITY))) {
            let pair = Pair::of(scene, group, material, radius);
            let key = [group.material.min(material), group.material.max(material)];
            if pairs.get(&key).is_none_or(|known| known.pull_off_in_weights < pair.pull_off_in_weights) {
                pairs.insert(key, pair);
            }
        }
    }
    pairs.into_values().collect()
}

impl<'a> Pair<'a> {
    /// The group's smallest grain against a sphere of some material and radius.
    fn of(scene: &'a PreparedScene, group: &Group, other: MaterialId, other_radius: f64) -> Self {
        let surface = scene.materials.surface(group.material, other);
        let modulus = scene.materials.effective_youngs_modulus(group.material, other);
        let radius = (group.sphere_radius_range().0.recip() + other_radius.recip()).recip();
        // Hertz's force less the cohesion's, 4 E a³ / 3 R - π c a², is least at a = π c R / 2 E. The linear law has the same.
        let pull = PI * surface.cohesion;
        let of_cohesion = pull * pull * pull * radius * radius / (12.0 * modulus * modulus);
        let pull_off = match scene.contact.model {
            ContactModel::Hertz if surface.adhesion > 0.0 && surface.cohesion > 0.0 => {
                with_both(surface.adhesive_pull_off(radius), pull, radius, modulus)
            }
            _ => surface.adhesive_pull_off(radius) + of_cohesion,
        };
        let gravity = Some(scene.gravity.length()).filter(|&pull| pull > 0.0).unwrap_or(STANDARD_GRAVITY);
        let weight = gravity * scene.materials[group.material].particle_mass(group.radius_range.0);
        let names = [group.material, other].map(|id| scene.materials[id].name.as_str());
        Self { names, surface, pull_off, pull_off_in_weights: pull_off / weight }
    }

    pub fn describe(&self) -> Value {
        json!({
            "materials": self.names,
            "friction": self.surface.friction,
            "restitution": self.surface.restitution,
            "rolling_friction": self.surface.rolling_friction,
            "cohesion": self.surface.cohesion,
            "adhesion": self.surface.adhesion,
            "pull_off_force": self.pull_off,
            "pull_off_in_weights": self.pull_off_in_weights,
        })
    }

    pub fn summarise(&self) -> String {
        let Surface { friction, restitution, rolling_friction, cohesion, adhesion } = self.surface;
        let mut parts = vec![format!("friction {}", short(friction)), format!("restitution {}", short(restitution))];
        let optional = [
            ("rolling friction", rolling_friction, ""),
            ("cohesion", cohesion, " Pa"),
            ("adhesion", adhesion, " J/m²"),
        ];
        for (name, value, unit) in optional.into_iter().filter(|&(_, value, _)| value > 0.0) {
            parts.push(format!("{name} {}{unit}", short(value)));
        }
        if self.pull_off > 0.0 {
            let (newtons, weights) = (short(self.pull_off), short(self.pull_off_in_weights));
            parts.push(format!("pull-off force {newtons} N, or {weights} grain weights"));
        }
        format!("{} on {}: {}", self.names[0], self.names[1], parts.join(", "))
    }
}

/// The greatest pull of a JKR contact that has cohesion too, among a range of radii of the contact. `pull` is π times
/// the cohesion.
fn with_both(of_adhesion: f64, pull: f64, radius: f64, modulus: f64) -> f64 {
    const SAMPLES: u32 = 1000;
    let stiffness = 4.0 * modulus / (3.0 * radius);
    let pull_at = |width: f64| {
        let of_hertz = stiffness * width * width * width;
        let of_neck = 2.0 * (of_adhesion * of_hertz).sqrt();
        // The cohesion acts on π R times the overlap, which is less than π a² by what the neck draws in.
        let area = width * width - 2.0 / 3.0 * of_neck / (stiffness * width);
        of_neck + pull * area.max(0.0) - of_hertz
    };
    let widest = libm::cbrt(4.0 * of_adhesion / stiffness) + pull / stiffness;
    (1..=SAMPLES).map(|sample| pull_at(widest * f64::from(sample) / f64::from(SAMPLES))).fold(0.0, f64::max)
}
