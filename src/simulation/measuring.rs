//! Puts together what the particles and the dynamic objects give the measures.

use crate::error::{Error, Result};
use crate::measures::{MapSummary, ObjectRocks, arrival_figures};
use crate::particles::{Measured, Particles};
use crate::placement::PlacedScene;
use crate::scene::{MeasureKind, Role};
use crate::state::{Arrival, Figures, Findings, ObjectState, Rasters, State};

/// `of_particles` is None if the scene holds no particle. The state has all but its measures.
pub fn figures_of(
    scene: &PlacedScene,
    index: usize,
    of_particles: Option<Measured>,
    rocks: &ObjectRocks,
    state: &State,
) -> Figures {
    match (&scene.measures[index].kind, of_particles) {
        (_, Some(Measured::Whole(figures))) => figures,
        (MeasureKind::Map(..), of_particles) => {
            let own = if let Some(Measured::Map(summary)) = of_particles { summary } else { MapSummary::default() };
            let own = MapSummary { off_map: particles_off_map(scene, state), ..own };
            own.with(rocks.summary(index, scene, &state.objects)).figures()
        }
        (MeasureKind::Barrier(_), of_particles) => {
            let own = if let Some(Measured::Barrier(arrivals)) = of_particles { arrivals } else { &[] };
            arrival_figures(own.iter().chain(rocks.arrivals(index)))
        }
        _ => Figures::new(),
    }
}

/// `of_particles` is [`Findings::None`] if the scene holds no particle.
pub fn findings_of(
    scene: &PlacedScene,
    index: usize,
    of_particles: Findings,
    rocks: &ObjectRocks,
    objects: &[ObjectState],
) -> Findings {
    match (&scene.measures[index].kind, of_particles) {
        (MeasureKind::Map(grid, _), of_particles) => {
            let mut rasters = if let Findings::Map(own) = of_particles { own } else { Rasters::blank(grid.count()) };
            rocks.add_to(&mut rasters, index, grid, scene, objects);
            Findings::Map(rasters)
        }
        (MeasureKind::Barrier(_), of_particles) => {
            let mut arrivals: Vec<Arrival> = if let Findings::Barrier(own) = of_particles { own } else { Vec::new() };
            arrivals.extend(rocks.arrivals(index));
            arrivals.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.rock.cmp(&b.rock)));
            Findings::Barrier(arrivals)
        }
        (_, whole) => whole,
    }
}

/// All that has been gathered, in a form that only this solver revision reads.
pub fn save(rocks: &ObjectRocks, particles: Option<&mut Particles>) -> Result<Vec<u8>> {
    let of_particles = particles.map_or(Ok(Vec::new()), Particles::save_measures)?;
    postcard::to_stdvec(&(rocks, of_particles))
        .map_err(|error| Error::Run(format!("cannot store the measures: {error}")))
}

/// Gives the particles their share of what [`save`] gave, and returns that of the objects.
pub fn resume(scene: &PlacedScene, bytes: &[u8], particles: Option<&mut Particles>) -> Result<ObjectRocks> {
    let unfit = || Error::Input("the checkpoint's measures do not fit this scene. Run it from the start".to_owned());
    let (rocks, of_particles): (ObjectRocks, &[u8]) = postcard::from_bytes(bytes).map_err(|_| unfit())?;
    let suits = rocks.suit(scene) && particles.map_or(Ok(true), |particles| particles.resume_measures(of_particles))?;
    if suits { Ok(rocks) } else { Err(unfit()) }
}

/// Those beside the terrain, and those that have been removed other than by a sink.
fn particles_off_map(scene: &PlacedScene, state: &State) -> u64 {
    let moving = scene.groups.iter().zip(&state.sums.groups).filter(|(group, _)| !group.fixed);
    let sinks = state.sensors.iter().filter(|sensor| scene.objects[sensor.object].role == Role::Sink);
    let removed: u64 = state.groups.iter().map(|group| group.removed).sum();
    moving.map(|(_, sums)| sums.off_map).sum::<u64>() + removed.saturating_sub(sinks.map(|sink| sink.passed).sum())
}
