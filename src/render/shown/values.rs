//! A field's values and its unit. A value is NaN at a place that nothing has reached, and that place is not coloured.

use super::slice::cells_on;
use crate::scene::{Dimensions, MeasureKind, Scene, Shown, ShownField};
use crate::state::{CellMeans, Findings, Rasters, WornPart};

/// One value for each facet of a surface (part after part), each cell of a map, or each cell on a grid's slice.
pub fn of(scene: &Scene, shown: &Shown, findings: &Findings) -> Vec<f64> {
    match (&scene.measures[shown.measure].kind, findings) {
        (_, Findings::Surface(parts)) => of_surface(parts, shown.field),
        (_, Findings::Map(rasters)) => of_map(rasters, shown.field),
        (MeasureKind::Grid(cells), Findings::Grid(means)) => {
            cells_on(cells, shown.slice).map(|cell| of_cell(&means[cell], shown.field, scene.dimensions)).collect()
        }
        _ => Vec::new(),
    }
}

fn of_surface(parts: &[WornPart], field: ShownField) -> Vec<f64> {
    let of_facet = |part: &WornPart, facet: usize| match field {
        ShownField::Wear => part.wear[facet] / part.facets[facet].area,
        _ => part.pressure[facet],
    };
    parts.iter().flat_map(|part| (0..part.facets.len()).map(move |facet| unless_zero(of_facet(part, facet)))).collect()
}

fn of_map(rasters: &Rasters, field: ShownField) -> Vec<f64> {
    let amounts = |raster: &[f32]| raster.iter().map(|&amount| unless_zero(amount.into())).collect();
    let peaks = |raster: &[f32]| raster.iter().copied().map(f64::from).collect();
    match field {
        ShownField::Deposit => amounts(&rasters.deposit),
        ShownField::Thickness => amounts(&rasters.thickness),
        ShownField::Energy => peaks(&rasters.energy),
        ShownField::Speed => peaks(&rasters.speed),
        ShownField::Height => peaks(&rasters.height),
        _ => amounts(&rasters.passes),
    }
}

fn of_cell(cell: &CellMeans, field: ShownField, dimensions: Dimensions) -> f64 {
    let stress = cell.stress;
    match field {
        _ if cell.solid_fraction <= 0.0 => f64::NAN,
        ShownField::SolidFraction => cell.solid_fraction,
        ShownField::Pressure => (stress.x_axis.x + stress.y_axis.y + stress.z_axis.z) / dimensions.count() as f64,
        ShownField::Temperature => cell.temperature,
        _ => cell.velocity.length(),
    }
}

/// What a colour bar calls the field. In 2D an area is a length.
pub fn title(field: ShownField, kind: &MeasureKind, dimensions: Dimensions) -> &'static str {
    match (field, dimensions) {
        (ShownField::Wear, Dimensions::Two) => "wear, J/m",
        (ShownField::Wear, Dimensions::Three) => "wear, J/m²",
        (ShownField::Pressure, Dimensions::Two) => "pressure, N/m",
        (ShownField::Pressure, Dimensions::Three) => "pressure, Pa",
        (ShownField::Passes, _) => "passes",
        (ShownField::Deposit, _) => "rocks in a cell",
        (ShownField::Thickness, _) => "thickness, m",
        (ShownField::Energy, _) => "top energy, J",
        (ShownField::Speed, _) if matches!(kind, MeasureKind::Map(..)) => "top speed, m/s",
        (ShownField::Speed, _) => "speed, m/s",
        (ShownField::Height, _) => "top height, m",
        (ShownField::SolidFraction, _) => "solid fraction",
        (ShownField::Temperature, _) => "temperature, m²/s²",
    }
}

fn unless_zero(amount: f64) -> f64 {
    if amount > 0.0 { amount } else { f64::NAN }
}
