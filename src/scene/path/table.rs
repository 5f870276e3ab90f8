//! A path whose keys are the rows of a table.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::leg::Key;
use super::orientation::Orientation;
use crate::formats::table::{Extras, Row, Subject, Table, read_table};
use crate::geometry::Bounds;
use crate::scene::context::Context;
use crate::scene::coordinates::{Coordinates, Frame};
use crate::scene::ease::Ease;
use crate::scene::fault::{Checked, Fault, Within};
use crate::scene::values::{AXIS_NAMES, Dimensions, MAX_REACH, Turn};

/// A table with a row for each key. Motion between two rows is at constant speed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathTableSpec {
    /// A CSV table, relative to the scene file, with the columns time, x, y and z. It may also have rx, ry and rz in
    /// degrees, or qx, qy, qz and qw.
    file: String,
    /// The coordinates that the table's x and y are in. Default "scene".
    coordinates: Option<Coordinates>,
}

impl PathTableSpec {
    /// `position` gives the height if the table has none, and `orientation` holds until a row has its own.
    pub(super) fn keys(
        &self,
        max_rows: usize,
        context: &Context,
        position: Option<DVec3>,
        mut orientation: Orientation,
        place: impl Fn(DVec3) -> Checked<DVec3>,
    ) -> Checked<Vec<Key>> {
        let frame = Frame::new(self.coordinates, context)?;
        let table = self.read(max_rows, context, position).within("file")?;
        frame.check(Bounds::of_points(table.rows.iter().map(|row| row.position))).within("file")?;

        let mut keys: Vec<Key> = Vec::with_capacity(table.rows.len());
        for (row, extras) in table.rows.iter().zip(&table.extras) {
            let at_line = |why: String| Fault::at("file", format!("{}, line {}: {why}", self.file, row.line));
            check_row(row, extras, keys.last(), context.dimensions).map_err(at_line)?;
            orientation = orientation_of(extras, context.dimensions).map_err(at_line)?.unwrap_or(orientation);
            let placed = place(frame.to_scene(row.position));
            let position = placed.map_err(|fault| at_line(format!("the position {}", fault.message)))?;
            keys.push(Key { time: extras.time, position, orientation, ease: Ease::Linear });
        }
        for doubt in [late_start(&table, context), wrapped_angle(&table)].into_iter().flatten() {
            context.warn(format!("{}, {doubt}", self.file));
        }
        for warning in table.warnings {
            context.warn(warning);
        }
        Ok(keys)
    }

    fn read(&self, max_rows: usize, context: &Context, position: Option<DVec3>) -> Checked<Table> {
        let mut table = read_table(&context.folder.join(&self.file), Subject::Key, max_rows).map_err(Fault::new)?;
        if context.dimensions == Dimensions::Three && !table.has_z {
            let mend = "Add one, or put a `position` such as [0, 0, 1] beside `path`, whose z then serves";
            let position = position.ok_or_else(|| Fault::new(format!("{} has no z column. {mend}", self.file)))?;
            table.rows.iter_mut().for_each(|row| row.position.z = position.z);
        }
        Ok(table)
    }
}

fn check_row(row: &Row, extras: &Extras, previous: Option<&Key>, dimensions: Dimensions) -> Result<(), String> {
    let time = extras.time;
    let angles = extras.angles.unwrap_or_default();
    if time < 0.0 {
        return Err(format!("the time is {time}, but must be 0 or more"));
    }
    if let Some(before) = previous.map(|key| key.time).filter(|&before| before >= time) {
        return Err(format!(
            "the time is {time}, but must be after that of the row before, at {before}. Sort the rows by time, and \
             keep one for each time"
        ));
    }
    if row.position.abs().max_element() > MAX_REACH {
        return Err(format!("the position is past the limit of {MAX_REACH} m"));
    }
    if dimensions == Dimensions::Two && [row.position.z, angles.x, angles.y] != [0.0; 3] {
        return Err("z, rx and ry must be 0 in a 2D scene. Clear them, or set `dimensions` to 3".to_owned());
    }
    Ok(())
}

fn orientation_of(extras: &Extras, dimensions: Dimensions) -> Result<Option<Orientation>, String> {
    if extras.angles.is_some() && extras.quaternion.is_some() {
        return Err("the row has both angles and a quaternion. Keep one of the two".to_owned());
    }
    let turn = extras.angles.map(|angles| Turn::of(angles, dimensions));
    Orientation::resolve(turn, extras.quaternion, dimensions)
        .map_err(|fault| format!("the quaternion {}", fault.message))
}

/// Warns of a path that starts after the run's end, since a game's clock has often run for long before a recording.
fn late_start(table: &Table, context: &Context) -> Option<String> {
    let first = table.extras[0].time;
    let end = context.dt * context.steps as f64;
    let line = table.rows[0].line;
    (first > 0.0 && first >= end && end > 0.0).then(|| {
        format!("line {line}: the path starts at {first} s, when the run is over. Count its times from the run's start")
    })
}

/// Recorded angles usually jump by a full turn where they leave their range, which a path takes for a fast spin.
fn wrapped_angle(table: &Table) -> Option<String> {
    const HALF_TURN: f64 = 180.0;
    let could_wrap = |from: f64, to: f64| (to - from).abs() > HALF_TURN && (to - from).abs() < 2.0 * HALF_TURN;
    table.extras.windows(2).zip(&table.rows[1..]).find_map(|(pair, row)| {
        let (from, to) = pair[0].angles.zip(pair[1].angles)?;
        let axis = (0..3).find(|&axis| could_wrap(from[axis], to[axis]))?;
        Some(format!(
            "line {}: r{} goes from {} to {}, which is taken as a turn the long way round. If it only wraps round, let \
             it count on past a full turn, or give qx, qy, qz and qw instead",
            row.line, AXIS_NAMES[axis], from[axis], to[axis]
        ))
    })
}
