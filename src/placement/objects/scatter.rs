//! Placing the members of a scatter: seeded shapes of random proportions and paints, without overlap.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};

use super::shapes::{self, direction};
use super::sides::Sides;
use super::site::Site;
use crate::geometry::{Pose, Shape};
use crate::random::Random;
use crate::scene::{Checked, Color, Dimensions, Fault, ObjectList, Scatter, ScatterShapes, Scene};

/// How many places are tried for one shape before the region counts as full.
const MAX_TRIES: usize = 500;

/// A settled shape follows the slope of the ground within this share of its radius.
const FOOTPRINT_SHARE: f64 = 0.5;

/// The ranges of a random paint's saturation and value, which make it clear but not garish.
const SATURATIONS: [f64; 2] = [0.55, 0.8];
const VALUES: [f64; 2] = [0.75, 0.95];

/// Adds every member to `list`, clear of what is there already.
pub fn place(scatter: &Scatter, scene: &Scene, list: &mut ObjectList) -> Checked<()> {
    let mut site = Site::new(scene, &list.objects, shapes::widest(&scatter.shapes), scatter.is_independent());
    let mut random = Random::new(scene.seed, &format!("scatter {}", scatter.name));
    // Paints have their own stream, so that a new palette moves nothing.
    let mut paints = Random::new(scene.seed, &format!("scatter paints {}", scatter.name));
    let count = scatter.members.len();
    // A shape that is to settle needs its sides. If all members have one shape, those are found only once.
    let mut sides = None;
    for number in 0..count {
        let shape = shapes::draw(&scatter.shapes, &mut random, scene.dimensions);
        if scatter.settled && (number == 0 || matches!(scatter.shapes, ScatterShapes::Drawn { .. })) {
            sides = Some(Sides::of(&shape, scene.dimensions));
        }
        let attempt = |_| try_place(scatter, &shape, sides.as_ref(), scene.dimensions, &mut site, &mut random);
        let found = (0..MAX_TRIES).find_map(attempt);
        let Some(mut pose) = found else {
            let mend = "Ask for fewer or smaller ones, a larger region, or a wider range of `height`";
            let slope =
                if scatter.settled { ". `settled` also needs ground that they would not tip over on" } else { "" };
            return Err(Fault::at("count", format!("is {count}, but only {number} found room. {mend}{slope}")));
        };
        pose.rotation = pose.rotation.normalize();
        if scene.dimensions == Dimensions::Two {
            pose.position.z = 0.0;
        }
        let paint = match &scatter.palette {
            Some(palette) => palette[paints.index(palette.len())],
            None => any_hue(&mut paints),
        };
        scatter.add_member(list, number, shape, pose, Some(paint), &scene.materials)?;
    }
    Ok(())
}

/// One attempt at a random pose, which the site keeps if it is free. `sides` are those of a shape that is to settle.
fn try_place(
    scatter: &Scatter,
    shape: &Shape,
    sides: Option<&Sides>,
    dimensions: Dimensions,
    site: &mut Site,
    random: &mut Random,
) -> Option<Pose> {
    let position = any_position(scatter, random)?;
    let rotation = match sides {
        Some(sides) => {
            let ground_normal = site.ground_normal(position, FOOTPRINT_SHARE * shape.bounding_radius())?;
            sides.any_rotation(ground_normal, random)?
        }
        None => any_rotation(random, dimensions, scatter.tumbled),
    };
    let [lowest, highest] = scatter.heights;
    site.take(shape, Pose { position, rotation }, random.between(lowest, highest))
}

/// None if the draw has missed the scatter's area.
fn any_position(scatter: &Scatter, random: &mut Random) -> Option<DVec3> {
    let Some(area) = &scatter.area else {
        let region = scatter.region;
        return Some([0, 1, 2].map(|axis| random.between(region.min[axis], region.max[axis])).into());
    };
    let point = area.covered_point(random.unit(), DVec2::new(random.unit(), random.unit()));
    area.contains(point).then(|| point.extend(0.0))
}

fn any_rotation(random: &mut Random, dimensions: Dimensions, tumbled: bool) -> DQuat {
    let heading = DQuat::from_rotation_z(random.between(0.0, TAU));
    match (dimensions, tumbled) {
        (Dimensions::Two, false) => DQuat::IDENTITY,
        (Dimensions::Two, true) | (Dimensions::Three, false) => heading,
        (Dimensions::Three, true) => DQuat::from_rotation_arc(DVec3::Z, direction(random)) * heading,
    }
}

fn any_hue(random: &mut Random) -> Color {
    // The hue counts sixths of the colour wheel.
    let hue = random.between(0.0, 6.0);
    let [saturation, value] = [SATURATIONS, VALUES].map(|[low, high]| random.between(low, high));
    // From HSV to RGB: the three channels follow one trapezoid round the wheel, a third of a turn apart.
    Color([5.0, 3.0, 1.0].map(|offset: f64| {
        let sector = (offset + hue) % 6.0;
        let dimming = sector.min(4.0 - sector).clamp(0.0, 1.0);
        (255.0 * value * (1.0 - saturation * dimming)).round() as u8
    }))
}
