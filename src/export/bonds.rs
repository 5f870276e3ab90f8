//! The bonds, as a table and as lines for ParaView.

use std::io::{self, Write};

use glam::DVec3;

use crate::formats::table::{inert, row_writer};
use crate::formats::vtk::{Array, Cell, PolyData};
use crate::scene::Scene;
use crate::state::{Bond, BondLoad, Fate, State};

/// One row for every bond that has been made.
pub fn write_table(file: &mut dyn Write, scene: &Scene, state: &State) -> io::Result<()> {
    writeln!(file, "id,other_id,bonds,state,ended_at,length,radius,tension,tensile_stress,shear_stress")?;
    let mut table = row_writer(file);
    for (bond, &BondLoad { tension, tensile_stress, shear_stress }) in state.bonds.list.iter().zip(&state.bonds.loads) {
        let (fate, time) = match bond.fate {
            Fate::Intact => ("intact", None),
            Fate::Broken { time } => ("broken", Some(time)),
            Fate::Gone { time } => ("removed", Some(time)),
        };
        let name = inert(&scene.bonds[bond.kind].name);
        table.serialize((
            bond.ends,
            name,
            fate,
            time,
            bond.length,
            bond.radius,
            tension,
            tensile_stress,
            shear_stress,
        ))?;
    }
    table.flush()
}

/// One line for each intact bond.
pub fn write_lines(file: &mut dyn Write, scene: &Scene, state: &State) -> io::Result<()> {
    let intact = || state.bonds.list.iter().zip(&state.bonds.loads).filter(|(bond, _)| bond.fate == Fate::Intact);
    let data = PolyData {
        names: scene.bonds.iter().map(|kind| kind.name.as_str()).collect(),
        points: Array::new("position", intact().flat_map(|(bond, _)| ends_of(scene, state, bond))),
        cell: Cell::Line,
        connectivity: Array::new("connectivity", 0..2 * intact().count() as u32),
        point_data: Vec::new(),
        cell_data: vec![
            Array::new("bonds", intact().map(|(bond, _)| bond.kind as u32)),
            Array::new("radius", intact().map(|(bond, _)| bond.radius)),
            Array::new("tension", intact().map(|(_, load)| load.tension)),
            Array::new("tensile_stress", intact().map(|(_, load)| load.tensile_stress)),
            Array::new("shear_stress", intact().map(|(_, load)| load.shear_stress)),
        ],
    };
    data.write(file)
}

/// A bond across a periodic side sticks out of the domain, so that it is not drawn all the way across.
fn ends_of(scene: &Scene, state: &State, bond: &Bond) -> [DVec3; 2] {
    let index_of = |id: u32| state.particles.index_of(id).expect("the grains of an intact bond are present");
    let [first, second] = bond.ends.map(|id| state.particles.position[index_of(id)]);
    [first, scene.domain.as_ref().map_or(second, |domain| domain.image_near(second, first))]
}
