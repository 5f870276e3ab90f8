//! Particles whose positions the user gives, in a list or in a file.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Seed;
use super::sizes::checked_radius;
use crate::checkpoint::Checkpoint;
use crate::formats::table::{Row, read_particle_table};
use crate::scene::advice::advise;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within};
use crate::scene::values::{Dimensions, Vector};
use crate::scene::{Domain, Side};
use crate::state::Particle;

/// A group's index, or in a checkpoint, its name.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a group's index or name")]
pub enum GroupChoice {
    Index(u32),
    Name(String),
}

/// At least one particle, with no radius yet.
pub fn list(positions: &[Vector], context: &Context) -> Checked<Vec<Seed>> {
    if positions.is_empty() {
        return Err(Fault::new("is empty. Give a position, or remove the group"));
    }
    let seed = |position: &Vector| Ok(Seed { position: position.resolve(context.dimensions)?, ..Seed::default() });
    positions.iter().enumerate().map(|(index, position)| seed(position).within(index)).collect()
}

/// At least one particle from a table or a checkpoint. A radius that the file lacks is 0.
pub fn read(
    file: &str,
    group: Option<&GroupChoice>,
    context: &Context,
    warnings: &mut Vec<String>,
) -> Checked<Vec<Seed>> {
    let path = context.folder.join(file);
    let is_checkpoint = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scree"));
    let (rows, names) = match is_checkpoint {
        true => read_checkpoint(&path, context.dimensions),
        false => read_table(&path, context.dimensions, warnings).map(|rows| (rows, Vec::new())),
    }
    .map_err(|problem| Fault::at("file", problem))?;
    let wanted = match group {
        None => None,
        Some(GroupChoice::Index(index)) => Some(*index),
        Some(GroupChoice::Name(name)) => Some(names.iter().position(|known| known == name).ok_or_else(|| {
            let known = names.iter().map(String::as_str);
            let advice = if is_checkpoint { advise(name, known) } else { "A table's groups go by index".to_owned() };
            Fault::at("file_group", format!("{file} has no group called \"{name}\". {advice}"))
        })? as u32),
    };
    let chosen = rows.into_iter().filter(|(_, group)| wanted.is_none() || *group == wanted);
    match (chosen.map(|(seed, _)| seed).collect::<Vec<_>>(), wanted) {
        (seeds, _) if !seeds.is_empty() => Ok(seeds),
        (_, Some(index)) => Err(Fault::at("file_group", format!("{file} has no particle whose `group` is {index}"))),
        (_, None) => Err(Fault::at("file", format!("{file} holds no particles"))),
    }
}

/// Particles, each with the index of its group in the file.
type Rows = Vec<(Seed, Option<u32>)>;

/// Also returns the names of the groups.
fn read_checkpoint(path: &Path, dimensions: Dimensions) -> Result<(Rows, Vec<String>), String> {
    let Checkpoint { header, state, .. } = Checkpoint::read(path).map_err(|error| error.to_string())?;
    if header.dimensions != dimensions.count() {
        return Err(format!("{} is from a {}D scene. Set `dimensions` to match", path.display(), header.dimensions));
    }
    let row = |Particle { position, radius, velocity, spin, group, .. }| {
        (Seed { position, radius, velocity, spin }, Some(group))
    };
    Ok((state.particles.rows().map(row).collect(), header.groups))
}

fn read_table(path: &Path, dimensions: Dimensions, warnings: &mut Vec<String>) -> Result<Rows, String> {
    let table = read_particle_table(path)?;
    if dimensions == Dimensions::Three && !table.has_z {
        return Err(format!("{} has no z column. Add one, or set `dimensions` to 2", path.display()));
    }
    warnings.extend(table.warnings);
    let row = |row: Row| {
        let (position, velocity, spin) = (row.position, row.velocity.unwrap_or_default(), row.spin.unwrap_or_default());
        let at_line = |problem: &str| format!("{}, line {}: {problem}", path.display(), row.line);
        if dimensions == Dimensions::Two && [position.z, velocity.z, spin.x, spin.y] != [0.0; 4] {
            return Err(at_line("z, vz, wx and wy must be 0 in a 2D scene. Clear them, or set `dimensions` to 3"));
        }
        let radius = row.radius.map_or(Ok(0.0), checked_radius);
        let radius = radius.map_err(|fault| at_line(&format!("the radius {}", fault.message)))?;
        Ok((Seed { position, radius, velocity, spin }, row.group))
    };
    table.rows.into_iter().map(row).collect()
}

/// Wraps particles into a periodic domain, refuses any behind a wall, and warns of any beyond an open side.
pub fn fit_to_domain(seeds: &mut [Seed], domain: Option<&Domain>, fixed: bool) -> Checked<Option<String>> {
    let Some(Domain { bounds, sides }) = domain else { return Ok(None) };
    let mut leaving = 0;
    for (index, seed) in seeds.iter_mut().enumerate() {
        let mut leaves = false;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let (place, low, high) = (seed.position[axis], bounds.min[axis], bounds.max[axis]);
            match sides[axis][usize::from(place > high)] {
                Side::Periodic if !(low..high).contains(&place) => {
                    seed.position[axis] = low + (place - low).rem_euclid(high - low);
                }
                _ if (low..=high).contains(&place) => {}
                Side::Open if !fixed => leaves = true,
                _ => {
                    return Err(Fault::new(format!(
                        "puts particle {index} at {name} = {place}, outside the domain, which runs from {low} to {high}. \
                         Move it, or enlarge the domain"
                    )));
                }
            }
        }
        leaving += usize::from(leaves);
    }
    Ok((leaving > 0).then(|| format!("{leaving} start beyond an open side of the domain, and are removed at once")))
}
