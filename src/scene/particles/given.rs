//! Particles whose positions the user gives, in a list or in a file.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::allowance::Allowance;
use super::sizes::{Sizes, checked_radius};
use crate::checkpoint::Checkpoint;
use crate::formats::table::{Limits, Row, read_clump_table, read_particle_table};
use crate::scene::advice::advise;
use crate::scene::context::Context;
use crate::scene::domain::{Domain, Side};
use crate::scene::fault::{Checked, Fault, Within};
use crate::scene::path::Orientation;
use crate::scene::values::{AXIS_NAMES, Dimensions, Vector};
use crate::state::{Particle, ParticleColumns};

/// The particles of `positions` or `file`, as they are written there.
#[derive(Debug, Clone, PartialEq)]
pub struct GivenParticles {
    /// The key that gives them.
    pub key: &'static str,
    /// At least one, with no id or group yet. A radius that is not given is [`Self::NO_RADIUS`].
    pub particles: ParticleColumns,
    /// The missing radii are drawn from these sizes. It is None only if no radius is missing.
    pub sizes: Option<Sizes>,
    /// Whether a particle that would cut the ground is raised until it rests on it.
    pub clears_ground: bool,
}

/// A group's index, or in a checkpoint, its name.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a group's index or name")]
pub enum GroupChoice {
    Index(u32),
    Name(String),
}

impl GivenParticles {
    pub const NO_RADIUS: f64 = 0.0;

    pub fn count_without_radius(&self) -> usize {
        self.particles.radius.iter().filter(|&&radius| radius == Self::NO_RADIUS).count()
    }

    /// The smallest and the largest radius, including the missing radii that are still to be drawn.
    pub(super) fn radius_range(&self) -> (f64, f64) {
        let given = self.particles.radius.iter().copied().filter(|&radius| radius != Self::NO_RADIUS);
        let missing = self.sizes.iter().flat_map(|sizes| sizes.quantiles(self.count_without_radius()));
        given.chain(missing).fold((f64::INFINITY, 0.0), |(low, high), radius| (low.min(radius), high.max(radius)))
    }

    /// Refuses a particle that lies behind a wall, and gives a warning if any lies beyond an open side.
    pub(super) fn check_against(&self, domain: &Domain, fixed: bool) -> Checked<Option<String>> {
        let mut leaving = 0;
        for (index, position) in self.particles.position.iter().enumerate() {
            let mut leaves = false;
            for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
                let place = position[axis];
                let low = domain.bounds.min[axis];
                let high = domain.bounds.max[axis];
                if (low..=high).contains(&place) {
                    continue;
                }
                let [low_side, high_side] = domain.sides[axis];
                let crossed_side = if place > high { high_side } else { low_side };
                match crossed_side {
                    Side::Periodic => {}
                    Side::Open if !fixed => leaves = true,
                    Side::Open | Side::Wall => {
                        return Err(Fault::new(format!(
                            "puts particle {index} at {name} = {place}, outside the domain, which runs from {low} to \
                             {high}. Move it, or enlarge the domain"
                        )));
                    }
                }
            }
            leaving += usize::from(leaves);
        }
        Ok((leaving > 0).then(|| format!("{leaving} start beyond an open side of the domain, and are removed at once")))
    }
}

/// At least one particle, with no radius yet.
pub fn list(positions: &[Vector], context: &Context) -> Checked<ParticleColumns> {
    if positions.is_empty() {
        return Err(Fault::new("is empty. Give a position, or remove the group"));
    }
    let particle_at = |position: &Vector| {
        let position = position.resolve(context.dimensions)?;
        Ok(Particle { position, radius: GivenParticles::NO_RADIUS, ..Particle::default() })
    };
    positions.iter().enumerate().map(|(index, position)| particle_at(position).within(index)).collect()
}

/// Which of a table's columns matter to a group.
#[derive(Debug, Clone, Copy)]
pub struct WantedColumns {
    /// Whether a table for a 3D scene must have a z column.
    pub heights: bool,
    pub rotations: bool,
}

/// At least one particle from a table or a checkpoint.
pub fn read(
    file: &str,
    choice: Option<&GroupChoice>,
    wanted: WantedColumns,
    context: &Context,
    allowance: &Allowance,
    warnings: &mut Vec<String>,
) -> Checked<ParticleColumns> {
    let path = context.folder.join(file);
    let is_checkpoint = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scree"));
    let mut table =
        |group| read_table(&path, Limits::new(allowance.left(), group), wanted, context.dimensions, warnings);
    let contents = match choice {
        _ if is_checkpoint => read_checkpoint(&path, context.dimensions),
        Some(GroupChoice::Name(name)) => {
            let message = format!("{file} has no group called \"{name}\". A table's groups go by index");
            return Err(Fault::at("file_group", message));
        }
        Some(&GroupChoice::Index(group)) => table(Some(group)),
        None => table(None),
    };
    let contents = contents.map_err(|problem| Fault::at("file", problem))?;
    match choice {
        Some(choice) => contents.of_group(choice, file).within("file_group"),
        None if contents.groups.is_empty() => Err(Fault::at("file", format!("{file} holds no particles"))),
        None => Ok(contents.particles),
    }
}

/// What a table or a checkpoint holds.
#[derive(Default)]
struct FileContents {
    particles: ParticleColumns,
    /// For each particle, the index of its group in the file.
    groups: Vec<Option<u32>>,
    /// Only a checkpoint names its groups.
    group_names: Vec<String>,
}

impl FileContents {
    fn of_group(&self, choice: &GroupChoice, file: &str) -> Checked<ParticleColumns> {
        let wanted = match choice {
            GroupChoice::Index(index) => *index,
            GroupChoice::Name(name) => self.find_group(name, file)?,
        };
        if !self.groups.contains(&Some(wanted)) {
            return Err(Fault::new(format!("{file} has no particle whose `group` is {wanted}")));
        }
        let chosen = self.particles.rows().zip(&self.groups).filter(|&(_, &group)| group == Some(wanted));
        Ok(chosen.map(|(particle, _)| particle).collect())
    }

    fn find_group(&self, name: &str, file: &str) -> Checked<u32> {
        if let Some(index) = self.group_names.iter().position(|known| known == name) {
            return Ok(index as u32);
        }
        let advice = advise(name, self.group_names.iter().map(String::as_str));
        Err(Fault::new(format!("{file} has no group called \"{name}\". {advice}")))
    }
}

fn read_checkpoint(path: &Path, dimensions: Dimensions) -> Result<FileContents, String> {
    let (Checkpoint { header, state, .. }, _) = Checkpoint::read(path).map_err(|error| error.to_string())?;
    if header.dimensions != dimensions.count() {
        return Err(format!("{} is from a {}D scene. Set `dimensions` to match", path.display(), header.dimensions));
    }
    let mut contents = FileContents { group_names: header.groups, ..FileContents::default() };
    for Particle { position, radius, velocity, spin, rotation, group, .. } in state.particles.rows() {
        contents.particles.push(Particle { position, radius, velocity, spin, rotation, ..Particle::default() });
        contents.groups.push(Some(group.into()));
    }
    Ok(contents)
}

fn read_table(
    path: &Path,
    limits: Limits,
    wanted: WantedColumns,
    dimensions: Dimensions,
    warnings: &mut Vec<String>,
) -> Result<FileContents, String> {
    let table = if wanted.rotations { read_clump_table(path, limits) } else { read_particle_table(path, limits) }?;
    if dimensions == Dimensions::Three && wanted.heights && !table.has_z {
        let mend = "Add one, set `dimensions` to 2, or lay the particles on the terrain with \"above_ground\": true";
        return Err(format!("{} has no z column. {mend}", path.display()));
    }
    warnings.extend(table.warnings);
    let mut contents = FileContents::default();
    contents.particles.reserve(table.rows.len());
    let mut quaternions = table.extras.iter().map(|extras| extras.quaternion);
    for row in table.rows {
        let at_line = |problem| format!("{}, line {}: {problem}", path.display(), row.line);
        contents.particles.push(particle_of(&row, quaternions.next().flatten(), dimensions).map_err(at_line)?);
        contents.groups.push(row.group);
    }
    Ok(contents)
}

fn particle_of(row: &Row, quaternion: Option<[f64; 4]>, dimensions: Dimensions) -> Result<Particle, String> {
    let position = row.position;
    let velocity = row.velocity.unwrap_or_default();
    let spin = row.spin.unwrap_or_default();
    if dimensions == Dimensions::Two && [position.z, velocity.z, spin.x, spin.y] != [0.0; 4] {
        return Err("z, vz, wx and wy must be 0 in a 2D scene. Clear them, or set `dimensions` to 3".to_owned());
    }
    let radius = match row.radius {
        Some(radius) => checked_radius(radius).map_err(|fault| format!("the radius {}", fault.message))?,
        None => GivenParticles::NO_RADIUS,
    };
    let orientation = Orientation::resolve(None, quaternion, dimensions);
    let rotation = orientation.map_err(|fault| format!("the quaternion {}", fault.message))?.map(Orientation::rotation);
    Ok(Particle { position, radius, velocity, spin, rotation: rotation.unwrap_or_default(), ..Particle::default() })
}
