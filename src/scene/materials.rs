//! The `materials` and `contact` sections.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, Fault, Within, between, not_negative, positive};
use crate::material::{ContactLaw, ContactModel, Material, MaterialId, Materials, Roughness, Surface};

/// The device holds a table of every pair.
const MAX_MATERIALS: usize = 64;

/// In degrees. With more roughness, the steepest tilts would overhang.
const MAX_ROUGHNESS: f64 = 30.0;

/// Materials by name, 64 at most. The one called `default` is used by whatever names no material, including walls and
/// terrain. It also supplies the values that the other materials leave out.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct MaterialsSpec(BTreeMap<String, MaterialSpec>);

/// What a particle, an object or the ground is made of.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MaterialSpec {
    /// The density, in kg/m³. Default 2500.
    density: Option<f64>,
    /// The stiffness in a Hertz contact, in Pa. Run time grows with its square root. Default 1e7.
    youngs_modulus: Option<f64>,
    /// Poisson's ratio, from 0 to 0.5. Default 0.3.
    poisson_ratio: Option<f64>,
    /// The coefficient of sliding friction. Default 0.5.
    friction: Option<f64>,
    /// The share of its closing speed that a head-on collision gives back, from 0 to 1. Default 0.3.
    restitution: Option<f64>,
    /// The coefficient of rolling resistance. The largest rolling torque is this times the effective radius times the
    /// normal force. Default 0.
    rolling_friction: Option<f64>,
    /// The pull between touching particles, in Pa over the contact's area. Default 0.
    cohesion: Option<f64>,
    /// The work of adhesion between touching particles, in J/m². The force that pulls them apart is 1.5 π × this × the
    /// effective radius, whatever their stiffness. Default 0.
    adhesion: Option<f64>,
    /// For the terrain only: the standard deviation of a seeded tilt of its surface at each contact, in degrees from 0
    /// to 30. Default 0.
    roughness: Option<f64>,
    /// The distance over which the tilt of `roughness` changes, in m. Default 0.5.
    roughness_length: Option<f64>,
}

/// The force law between particles and whatever they touch.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContactSpec {
    /// How the force grows with the overlap. Default "hertz".
    #[serde(default)]
    model: ModelSpec,
    /// The normal stiffness of the linear model, in N/m. The tangential stiffness is 2/7 of it.
    stiffness: Option<f64>,
    /// Scales the tangential damping. Default 1.
    tangential_damping: Option<f64>,
    /// Values for chosen pairs of materials, in place of those that the mixing rule gives.
    #[serde(default)]
    pairs: Vec<PairSpec>,
}

/// How the force grows with overlap.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ModelSpec {
    /// Hertz-Mindlin, from the materials' Young's moduli and Poisson's ratios.
    #[default]
    Hertz,
    /// A linear spring of the given `stiffness`.
    Linear,
}

/// The contact between two materials. What is left out follows the mixing rule.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PairSpec {
    /// The names of the two materials, in either order.
    materials: [String; 2],
    /// The coefficient of sliding friction. Default: the geometric mean of the two.
    friction: Option<f64>,
    /// The coefficient of restitution, from 0 to 1. Default: the geometric mean of the two.
    restitution: Option<f64>,
    /// The coefficient of rolling resistance. Default: the larger of the two.
    rolling_friction: Option<f64>,
    /// The cohesion, in Pa over the contact's area. Default: the smaller of the two.
    cohesion: Option<f64>,
    /// The work of adhesion, in J/m². Default: the smaller of the two.
    adhesion: Option<f64>,
}

pub fn resolve(materials: &MaterialsSpec, contact: &ContactSpec) -> Checked<(Materials, ContactLaw)> {
    let mut materials = Materials::new(materials.resolve().within("materials")?);
    for (index, pair) in contact.pairs.iter().enumerate() {
        pair.add_to(&mut materials).within(index).within("pairs").within("contact")?;
    }
    Ok((materials, contact.law().within("contact")?))
}

impl MaterialsSpec {
    /// Warns of each `roughness` that no `ground` has, since it does nothing for an object or a particle.
    pub fn idle_roughness(&self, materials: &Materials, ground: &[MaterialId]) -> Vec<String> {
        let is_ground = |name: &str| ground.iter().any(|&id| materials[id].name == name);
        // The default material hands its roughness on to the others.
        let is_used =
            |name: &str| is_ground(name) || (name == materials[MaterialId::DEFAULT].name && !ground.is_empty());
        let idle = self.0.iter().filter(|(name, spec)| spec.roughness > Some(0.0) && !is_used(name));
        idle.map(|(name, _)| format!("the `roughness` of \"{name}\" has no effect, since no terrain is made of it"))
            .collect()
    }

    fn resolve(&self) -> Checked<Vec<Material>> {
        let mut default = Material::default();
        if let Some(spec) = self.0.get(&default.name) {
            default = spec.resolve(&default.name, &default).within(&default.name)?;
        }
        let mut list = vec![default.clone()];
        for (name, spec) in self.0.iter().filter(|(name, _)| **name != default.name) {
            list.push(spec.resolve(name, &default).within(name)?);
        }
        match list.len() {
            ..=MAX_MATERIALS => Ok(list),
            count => Err(Fault::new(format!("has {count} materials with `default`, but the limit is {MAX_MATERIALS}"))),
        }
    }
}

impl MaterialSpec {
    fn resolve(&self, name: &str, base: &Material) -> Checked<Material> {
        let given = [self.friction, self.restitution, self.rolling_friction, self.cohesion, self.adhesion];
        Ok(Material {
            name: name.to_owned(),
            density: positive("density", self.density.unwrap_or(base.density))?,
            youngs_modulus: positive("youngs_modulus", self.youngs_modulus.unwrap_or(base.youngs_modulus))?,
            poisson_ratio: between("poisson_ratio", self.poisson_ratio.unwrap_or(base.poisson_ratio), 0.0, 0.5)?,
            surface: surface(given, base.surface)?,
            roughness: self.roughness(base.roughness)?,
        })
    }

    fn roughness(&self, base: Roughness) -> Checked<Roughness> {
        let degrees = self.roughness.map(|degrees| between("roughness", degrees, 0.0, MAX_ROUGHNESS)).transpose()?;
        Ok(Roughness {
            angle: degrees.map_or(base.angle, f64::to_radians),
            length: positive("roughness_length", self.roughness_length.unwrap_or(base.length))?,
        })
    }
}

fn surface(given: [Option<f64>; 5], base: Surface) -> Checked<Surface> {
    let [friction, restitution, rolling_friction, cohesion, adhesion] = given;
    Ok(Surface {
        friction: not_negative("friction", friction.unwrap_or(base.friction))?,
        restitution: between("restitution", restitution.unwrap_or(base.restitution), 0.0, 1.0)?,
        rolling_friction: not_negative("rolling_friction", rolling_friction.unwrap_or(base.rolling_friction))?,
        cohesion: not_negative("cohesion", cohesion.unwrap_or(base.cohesion))?,
        adhesion: not_negative("adhesion", adhesion.unwrap_or(base.adhesion))?,
    })
}

impl ContactSpec {
    fn law(&self) -> Checked<ContactLaw> {
        let model = match (self.model, self.stiffness) {
            (ModelSpec::Hertz, None) => ContactModel::Hertz,
            (ModelSpec::Linear, Some(stiffness)) => {
                ContactModel::Linear { stiffness: positive("stiffness", stiffness)? }
            }
            (ModelSpec::Hertz, Some(_)) => {
                let mend = "Add \"model\": \"linear\", or set the materials' `youngs_modulus` instead";
                return Err(Fault::at("stiffness", format!("belongs to the linear model. {mend}")));
            }
            (ModelSpec::Linear, None) => return Err(Fault::at("model", "is linear, which needs a `stiffness` in N/m")),
        };
        let tangential_damping = not_negative("tangential_damping", self.tangential_damping.unwrap_or(1.0))?;
        Ok(ContactLaw { model, tangential_damping })
    }
}

impl PairSpec {
    fn add_to(&self, materials: &mut Materials) -> Checked<()> {
        let id = |name: &String| -> Checked<MaterialId> {
            materials.find(name).ok_or_else(|| {
                Fault::at("materials", format!("no material is called \"{name}\". Add it to the scene's `materials`"))
            })
        };
        let [first, second] = &self.materials;
        let a = id(first)?;
        let b = id(second)?;
        let given = [self.friction, self.restitution, self.rolling_friction, self.cohesion, self.adhesion];
        let surface = surface(given, materials.surface(a, b))?;
        match materials.override_surface(a, b, surface) {
            None => Ok(()),
            Some(_) => Err(Fault::at("materials", "names a pair that is already listed. Merge the two entries")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn resolved(materials: Value, contact: Value) -> Checked<Materials> {
        Ok(resolve(&from_value(materials).unwrap(), &from_value(contact).unwrap())?.0)
    }

    #[test]
    fn default_comes_first_and_fills_the_gaps() {
        let materials = resolved(json!({"cork": {"density": 200}, "default": {"friction": 0.1}}), json!({})).unwrap();
        let list: Vec<&Material> = materials.iter().collect();
        assert_eq!((list[0].name.as_str(), list[0].density), ("default", 2500.0));
        assert_eq!((list[1].density, list[1].surface.friction, list[1].surface.restitution), (200.0, 0.1, 0.3));
    }

    #[test]
    fn a_pair_replaces_only_what_it_names() {
        let pairs = json!({"pairs": [{"materials": ["ice", "default"], "friction": 0.02}]});
        let materials = resolved(json!({"ice": {"restitution": 0.9}}), pairs).unwrap();
        let ice = materials.find("ice").unwrap();
        assert_eq!(materials.surface(MaterialId::DEFAULT, ice).friction, 0.02);
        assert_eq!(materials.surface(ice, MaterialId::DEFAULT).restitution, (0.9f64 * 0.3).sqrt());
        assert_eq!(materials.surface(ice, ice).friction, 0.5);
    }

    #[test]
    fn mistakes_name_their_key() {
        let keys = |materials, contact| resolved(materials, contact).unwrap_err().keys.join(".");
        assert_eq!(keys(json!({"a": {"restitution": 1.2}}), json!({})), "materials.a.restitution");
        assert_eq!(keys(json!({}), json!({"stiffness": 1e5})), "contact.stiffness");
        assert_eq!(keys(json!({}), json!({"model": "linear"})), "contact.model");
        assert_eq!(keys(json!({}), json!({"pairs": [{"materials": ["a", "b"]}]})), "contact.pairs.0.materials");
    }
}
