//! Making one object for each row of a table.

use glam::DVec3;

use super::copies_spec::CopiesSpec;
use super::filter::Filters;
use super::flatten::{CopyInfo, ListBuilder};
use super::spec::{MotionSpec, ObjectSpec};
use crate::formats::table::{Extras, Row, Subject, read_table};
use crate::geometry::Bounds;
use crate::scene::context::Context;
use crate::scene::coordinates::Frame;
use crate::scene::fault::{Checked, Fault, Within};
use crate::scene::path::Orientation;
use crate::scene::values::{Dimensions, MAX_REACH, Turn, Vector};

impl CopiesSpec {
    /// Adds every copy of `original`, which is the object that has this `copies` key.
    pub(super) fn add(&self, original: &ObjectSpec, builder: &mut ListBuilder, context: &Context) -> Checked<()> {
        original.check_motion_keys(false)?;
        Orientation::resolve(original.rotation, original.quaternion, context.dimensions)?;
        let offset = context.vector("position", original.position.as_ref())?;
        let frame = Frame::new(self.coordinates, context).within("copies")?;
        let rows = self.rows(original, builder.objects_left(), &frame, context).within("file").within("copies")?;

        let crowd = self.independent.then(|| builder.new_crowd());
        let mut copy = original.clone();
        tag_with_own_names(&mut copy)?;
        for ((row, extras), number) in rows.into_iter().zip(1..) {
            let at_line = |why: String| Fault::new(format!("{}, line {}: {why}", self.file, row.line));
            let placed = Row { position: frame.to_scene(row.position) + offset, ..row };
            let applied = apply_row(&mut copy, original, placed, extras, context);
            applied.map_err(at_line).within("file").within("copies")?;
            number_names(&mut copy, original, number);
            builder.add_root(&copy, CopyInfo { copy: Some(number), crowd })?;
        }
        Ok(())
    }

    fn rows(
        &self,
        original: &ObjectSpec,
        max_rows: usize,
        frame: &Frame,
        context: &Context,
    ) -> Checked<Vec<(Row, Extras)>> {
        let table = read_table(&context.folder.join(&self.file), Subject::Object, max_rows).map_err(Fault::new)?;
        if context.dimensions == Dimensions::Three && !table.has_z && original.position.is_none() {
            let mend = "Add one, or give the object a `position` such as [0, 0, 1], which is added to each row";
            return Err(Fault::new(format!("{} has no z column. {mend}", self.file)));
        }
        frame.check(Bounds::of_points(table.rows.iter().map(|row| row.position)))?;
        for warning in table.warnings {
            context.warn(format!("object \"{}\": {warning}", original.name));
        }
        Ok(table.rows.into_iter().zip(table.extras).collect())
    }
}

/// Makes the name of an object, and of each below it, a tag of that object.
fn tag_with_own_names(spec: &mut ObjectSpec) -> Checked<()> {
    Filters::check_tag(&spec.name).within("name")?;
    spec.tags.push(spec.name.clone());
    let mut children = spec.children.iter_mut().enumerate();
    children.try_for_each(|(index, child)| tag_with_own_names(child).within(index).within("children"))
}

fn number_names(copy: &mut ObjectSpec, original: &ObjectSpec, number: usize) {
    copy.name = format!("{}-{number}", original.name);
    for (copy, original) in copy.children.iter_mut().zip(&original.children) {
        number_names(copy, original, number);
    }
}

/// Gives a copy the values of a row, and the original's where the row has none.
fn apply_row(
    copy: &mut ObjectSpec,
    original: &ObjectSpec,
    row: Row,
    extras: Extras,
    context: &Context,
) -> Result<(), String> {
    check_row(original, &row, &extras, context)?;
    let dimensions = context.dimensions;
    let vector = |vector: DVec3| Vector(vector.to_array()[..dimensions.count()].to_vec());
    let turn = |turn: DVec3| Turn::of(turn, dimensions);
    copy.position = Some(vector(row.position));
    (copy.rotation, copy.quaternion) = match extras {
        Extras { angles: None, quaternion: None, .. } => (original.rotation, original.quaternion),
        Extras { angles, quaternion, .. } => (angles.map(turn), quaternion),
    };
    let orientation = Orientation::resolve(copy.rotation, copy.quaternion, dimensions);
    orientation.map_err(|fault| format!("the quaternion {}", fault.message))?;
    if moves(original) {
        copy.velocity = row.velocity.map(vector).or_else(|| original.velocity.clone());
        copy.spin = row.spin.map(turn).or(original.spin);
    }
    Ok(())
}

fn moves(spec: &ObjectSpec) -> bool {
    matches!(spec.motion, Some(MotionSpec::Dynamic | MotionSpec::Steady))
}

fn check_row(original: &ObjectSpec, row: &Row, extras: &Extras, context: &Context) -> Result<(), String> {
    let [velocity, spin, angles] = [row.velocity, row.spin, extras.angles].map(Option::unwrap_or_default);
    let out_of_plane = [row.position.z, velocity.z, spin.x, spin.y, angles.x, angles.y];
    let has_ground = || context.terrain.is_some_and(|map| map.height_under(row.position).is_some());
    let why = if context.dimensions == Dimensions::Two && out_of_plane != [0.0; 6] {
        "z, vz, wx, wy, rx and ry must be 0 in a 2D scene. Clear them, or set `dimensions` to 3"
    } else if row.position.abs().max_element() > MAX_REACH {
        return Err(format!("the position is past the limit of {MAX_REACH} m"));
    } else if extras.angles.is_some() && extras.quaternion.is_some() {
        "the row has both angles and a quaternion. Keep one of the two"
    } else if !moves(original) && [velocity, spin] != [DVec3::ZERO; 2] {
        "a velocity or a spin has no effect on a fixed object. Give the object \"motion\": \"dynamic\", or clear it"
    } else if original.above_ground && !has_ground() {
        "`above_ground` finds no terrain at this place. Move it, or remove the row"
    } else {
        return Ok(());
    };
    Err(why.to_owned())
}
