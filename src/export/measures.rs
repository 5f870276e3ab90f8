//! The measures' files, in the folder `measures`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::DVec3;

use crate::error::Result;
use crate::files;
use crate::formats::npy::{F64, write_shaped_header};
use crate::formats::raster::{MapRaster, RasterFormat};
use crate::formats::table::{inert, row_writer};
use crate::formats::vtk::{Array, Cell, ImageData, PolyData};
use crate::placement::PlacedScene;
use crate::scene::{Cells, Dimensions, MapFormat, MapGrid, Measure, MeasureKind, Scene};
use crate::state::{Arrival, CellMeans, Findings, GroupId, ObjectState, Rasters, Rock, RockMotion, WornPart};

pub const FOLDER: &str = "measures";

/// The files that a scene's measures are written to.
pub fn paths_of(scene: &Scene, out: &Path) -> Vec<PathBuf> {
    scene.measures.iter().flat_map(|measure| names_of(scene, measure)).map(|name| out.join(FOLDER).join(name)).collect()
}

/// The names of a measure's files. A map has its rasters in the order of `Rasters::NAMES`, and then any `.prj` files.
fn names_of(scene: &Scene, measure: &Measure) -> Vec<String> {
    let with_extensions =
        |extensions: &[&str]| extensions.iter().map(|extension| format!("{}.{extension}", measure.name)).collect();
    let rasters =
        |extension: &str| Rasters::NAMES.map(|raster| format!("{}/{raster}.{extension}", measure.name)).to_vec();
    match &measure.kind {
        MeasureKind::Grid(_) => with_extensions(&["vti", "npy"]),
        MeasureKind::Surface(..) => with_extensions(&["vtp"]),
        MeasureKind::Barrier(_) => with_extensions(&["csv"]),
        MeasureKind::Map(_, MapFormat::Tif) => rasters("tif"),
        MeasureKind::Map(grid, MapFormat::Asc) => match raster_on(scene, grid, &[]).projection_text() {
            Some(_) => [rasters("asc"), rasters("prj")].concat(),
            None => rasters("asc"),
        },
        MeasureKind::Load(_) | MeasureKind::Bulk(_) | MeasureKind::Heap(_) => Vec::new(),
    }
}

/// Writes one measure's files, with the objects where they now stand.
pub fn write(
    out: &Path,
    scene: &PlacedScene,
    measure: &Measure,
    findings: &Findings,
    objects: &[ObjectState],
) -> Result<()> {
    for (number, name) in names_of(scene, measure).into_iter().enumerate() {
        files::write_output(out, &out.join(FOLDER).join(name), |file| match (&measure.kind, findings) {
            (MeasureKind::Grid(cells), Findings::Grid(means)) if number == 0 => write_image(file, cells, means),
            (MeasureKind::Grid(cells), Findings::Grid(means)) => write_array(file, cells, means),
            (MeasureKind::Map(grid, format), Findings::Map(rasters)) => match rasters.all().get(number) {
                Some(values) => write_raster(file, scene, grid, *format, values),
                None => file.write_all(raster_on(scene, grid, &[]).projection_text().unwrap_or_default().as_bytes()),
            },
            (_, Findings::Surface(parts)) => write_surface(file, scene, parts, objects),
            (_, Findings::Barrier(arrivals)) => write_arrivals(file, scene, arrivals),
            _ => Err(io::Error::other("the scene holds no particle to measure")),
        })?;
    }
    Ok(())
}

fn write_image(file: &mut dyn Write, cells: &Cells, means: &[CellMeans]) -> io::Result<()> {
    let size = cells.cell_size();
    // The one layer of a 2D scene is as thick as its cells are wide.
    let spacing = if size.z == 0.0 { size.with_z(size.x) } else { size };
    let origin = cells.bounds.min - 0.5 * (spacing - size);
    let cell_data = vec![
        Array::new("solid_fraction", means.iter().map(|cell| cell.solid_fraction)),
        Array::new("velocity", means.iter().map(|cell| cell.velocity)),
        Array::new("stress", means.iter().map(|cell| cell.stress.to_cols_array())),
        Array::new("temperature", means.iter().map(|cell| cell.temperature)),
    ];
    ImageData { origin, spacing, cells: cells.counts.as_usizevec3().to_array(), cell_data }.write(file)
}

fn write_array(file: &mut dyn Write, cells: &Cells, means: &[CellMeans]) -> io::Result<()> {
    let [columns, rows, layers] = cells.counts.as_usizevec3().to_array();
    let fields: [(&str, &str, &[usize]); 5] = [
        ("center", F64, &[3]),
        ("solid_fraction", F64, &[]),
        ("velocity", F64, &[3]),
        ("stress", F64, &[3, 3]),
        ("temperature", F64, &[]),
    ];
    write_shaped_header(file, &fields, &[layers, rows, columns])?;
    for (index, cell) in means.iter().enumerate() {
        let place = [index % columns, index / columns % rows, index / (columns * rows)].map(|count| count as f64 + 0.5);
        let center = cells.bounds.min + DVec3::from(place) * cells.cell_size();
        let parts: [&[f64]; 5] = [
            &center.to_array(),
            &[cell.solid_fraction],
            &cell.velocity.to_array(),
            &cell.stress.to_cols_array(),
            &[cell.temperature],
        ];
        parts.into_iter().flatten().try_for_each(|number| file.write_all(&number.to_le_bytes()))?;
    }
    Ok(())
}

fn raster_on<'a>(scene: &'a Scene, grid: &MapGrid, values: &'a [f64]) -> MapRaster<'a> {
    let terrain = scene.terrain.as_ref();
    MapRaster {
        columns: grid.counts.x as usize,
        rows: grid.counts.y as usize,
        values,
        corner: grid.corner,
        cell: grid.cell,
        map: terrain.and_then(|terrain| terrain.map.as_ref()),
        system: terrain.and_then(|terrain| terrain.coordinate_system.as_ref()),
    }
}

fn write_raster(
    file: &mut dyn Write,
    scene: &Scene,
    grid: &MapGrid,
    format: MapFormat,
    values: &[f32],
) -> io::Result<()> {
    let values: Vec<f64> = values.iter().map(|&value| value.into()).collect();
    let format = match format {
        MapFormat::Tif => RasterFormat::GeoTiff,
        MapFormat::Asc => RasterFormat::Ascii,
    };
    raster_on(scene, grid, &values).write(format, file)
}

fn write_surface(
    file: &mut dyn Write,
    scene: &PlacedScene,
    parts: &[WornPart],
    objects: &[ObjectState],
) -> io::Result<()> {
    let cell = if scene.dimensions == Dimensions::Two { Cell::Line } else { Cell::Triangle };
    let facets = || parts.iter().flat_map(|part| part.facets.iter().map(move |facet| (part, facet)));
    let points = facets().flat_map(|(part, facet)| {
        let in_world = move |corner: DVec3| part.object.map_or(corner, |object| objects[object].pose.to_world(corner));
        facet.corners.map(in_world).into_iter().take(cell as usize)
    });
    let wear = || parts.iter().flat_map(|part| part.wear.iter().copied());
    let cell_data = vec![
        Array::new("wear", wear()),
        Array::new("wear_per_area", wear().zip(facets()).map(|(wear, (_, facet))| wear / facet.area)),
        Array::new("pressure", parts.iter().flat_map(|part| part.pressure.iter().copied())),
        Array::new("area", facets().map(|(_, facet)| facet.area)),
        Array::new(
            "object",
            parts.iter().zip(0u32..).flat_map(|(part, number)| part.facets.iter().map(move |_| number)),
        ),
    ];
    let name_of = |part: &WornPart| part.object.map_or("domain", |object| scene.objects[object].name.as_str());
    PolyData {
        names: parts.iter().map(name_of).collect(),
        connectivity: Array::new("connectivity", 0..facets().count() as u32 * cell as u32),
        points: Array::new("Points", points),
        cell,
        point_data: Vec::new(),
        cell_data,
    }
    .write(file)
}

fn write_arrivals(file: &mut dyn Write, scene: &PlacedScene, arrivals: &[Arrival]) -> io::Result<()> {
    let map = scene.terrain.as_ref().and_then(|terrain| terrain.map.as_ref());
    let map_columns = if map.is_some() { ",map_x,map_y" } else { "" };
    writeln!(file, "time,name,id,x,y,z,mass,vx,vy,vz,speed,energy,height{map_columns}")?;
    let mut table = row_writer(file);
    for &Arrival { time, rock, position, motion: RockMotion { mass, velocity, energy, height } } in arrivals {
        let (name, id) = match rock {
            Rock::Particle { id, group } => (&scene.groups[GroupId::from(group)].name, Some(id)),
            Rock::Object(object) => (&scene.objects[object].name, None),
        };
        let on_map: Vec<f64> = scene.map_coordinates_of(position).iter().flat_map(|place| place.to_array()).collect();
        table.serialize((
            time,
            inert(name),
            id,
            position,
            mass,
            velocity,
            velocity.length(),
            energy,
            height,
            on_map,
        ))?;
    }
    table.flush()
}
