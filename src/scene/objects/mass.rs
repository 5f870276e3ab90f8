//! The mass and inertia of a body of several shapes.

use glam::{DMat3, DVec3};

use super::object::{Object, Role};
use crate::geometry::inertia_of_point;
use crate::material::Materials;

pub(super) struct Mass {
    pub total: f64,
    pub center: DVec3,
    /// About `center`.
    pub inertia: DMat3,
}

/// In the body's frame. Sensors weigh nothing, unless there is nothing else.
pub(super) fn of_parts(parts: &[&Object], materials: &Materials) -> Mass {
    let has_solid = parts.iter().any(|part| part.role == Role::Solid);
    let weighed = parts.iter().filter(|part| part.role == Role::Solid || !has_solid);
    let masses: Vec<Mass> = weighed.map(|part| of_part(part, materials[part.material].density)).collect();
    let total: f64 = masses.iter().map(|mass| mass.total).sum();
    let center = masses.iter().map(|mass| mass.center * mass.total).sum::<DVec3>() / total;
    // The parallel axis theorem moves each inertia to the common centre.
    let about_center = |mass: &Mass| mass.inertia + inertia_of_point(mass.center - center) * mass.total;
    Mass { total, center, inertia: masses.iter().map(about_center).sum() }
}

fn of_part(part: &Object, density: f64) -> Mass {
    let properties = part.shape.mass_properties();
    let body_from_part = DMat3::from_quat(part.local.rotation);
    Mass {
        total: density * properties.volume,
        center: part.local.to_world(properties.center),
        inertia: body_from_part * properties.inertia * body_from_part.transpose() * density,
    }
}
