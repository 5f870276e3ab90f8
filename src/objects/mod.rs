//! Rigid objects against each other, the terrain and the walls. Only this module names Rapier.
//!
//! `contact` finds where dynamic objects touch, `solver` has Rapier stop them there, and `impact` makes them rebound.
//! `sweep` follows the pairs that do not push. `step` puts these in order.

mod contact;
mod gauge;
mod health;
mod impact;
mod log;
mod mover;
mod neighbours;
mod pace;
mod presence;
mod readout;
mod rolling;
mod sag;
mod solver;
mod stage;
mod step;
mod sweep;
mod touches;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::contact::Pair;
use self::log::Log;
use self::mover::Mover;
use self::solver::Solver;
use self::stage::Stage;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::placement::PlacedScene;
use crate::query::vertex_test::VertexTest;
use crate::state::{Event, State};

pub struct Objects {
    stage: Stage,
    run: Run,
    vertex_test: VertexTest,
    warnings: Vec<String>,
}

/// Everything that changes.
#[derive(Serialize, Deserialize)]
struct Run {
    step: u64,
    /// One for each body, and a last one for the terrain and the walls.
    movers: Vec<Mover>,
    /// For each object.
    present: Vec<bool>,
    collected: Vec<bool>,
    pairs: Vec<Pair>,
    solver: Solver,
    log: Log,
    /// Whether things may touch that have not moved into touch, as at the start.
    is_new: bool,
    /// The bodies that have been found below the terrain.
    strays: BTreeSet<usize>,
}

impl Objects {
    pub fn new(scene: &Arc<PlacedScene>, gpu: &Gpu) -> Result<Self> {
        Self::start(scene, gpu, None, &[])
    }

    /// Goes on from a checkpoint: exactly if `exact` holds what [`Self::save`] gave, else from the physical state and
    /// the events so far.
    pub fn resume(
        scene: &Arc<PlacedScene>,
        gpu: &Gpu,
        state: &State,
        events: &[Event],
        exact: Option<&[u8]>,
    ) -> Result<Self> {
        let unfit = || Error::Input("the checkpoint's objects do not fit this scene".to_owned());
        if state.objects.len() != scene.objects.len() {
            return Err(unfit());
        }
        let Some(bytes) = exact else { return Self::start(scene, gpu, Some(state), events) };
        let mut run: Run = postcard::from_bytes(bytes).map_err(|_| unfit())?;
        if (run.step, run.movers.len(), run.present.len()) != (state.step, scene.bodies.len() + 1, scene.objects.len())
        {
            return Err(unfit());
        }
        run.solver.connect();
        Ok(Self { stage: Stage::new(scene), run, vertex_test: VertexTest::new(gpu), warnings: Vec::new() })
    }

    /// Everything that an exact resume needs, in a form that only this solver revision reads.
    pub fn save(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(&self.run)
            .map_err(|error| Error::Run(format!("could not store the objects' state: {error}")))
    }

    /// From the scene's start, or from a later state.
    fn start(scene: &Arc<PlacedScene>, gpu: &Gpu, state: Option<&State>, events: &[Event]) -> Result<Self> {
        let (stage, step) = (Stage::new(scene), state.map_or(0, |state| state.step));
        let mut movers: Vec<Mover> = scene.bodies.iter().map(|body| Mover::new(body, scene.gravity)).collect();
        for (mover, body) in movers.iter_mut().zip(&scene.bodies).filter(|(_, body)| body.is_dynamic()) {
            if let Some(root) = state.map(|state| state.objects[body.root]).filter(|root| root.present) {
                mover.place(body, root.pose, root.velocity, root.spin);
            }
        }
        movers.push(Mover::default());
        let is_due = |object: usize| scene.objects[object].lifetime.covers(step);
        let objects: Vec<usize> = (0..scene.objects.len()).collect();
        let present: Vec<bool> =
            objects.iter().map(|&object| state.map_or(is_due(object), |state| state.objects[object].present)).collect();
        let mut collected = vec![false; objects.len()];
        for &object in &objects {
            let with_parent = scene.objects[object].parent.is_some_and(|parent| collected[parent]);
            collected[object] = with_parent || (is_due(object) && !present[object]);
        }
        let (solver, log) = (Solver::new(&stage, &movers), Log::after(&stage, events));
        let run = Run {
            step,
            movers,
            present,
            collected,
            pairs: Vec::new(),
            solver,
            log,
            is_new: true,
            strays: BTreeSet::new(),
        };
        let mut started = Self { stage, run, vertex_test: VertexTest::new(gpu), warnings: Vec::new() };
        started.check_for_blow_up()?;
        started.follow_paths(scene.time_at(step));
        started.restage(&objects);
        Ok(started)
    }
}

/// A pair in the one order by which it is looked up.
fn sorted<T: Ord + Copy>([a, b]: [T; 2]) -> [T; 2] {
    [a.min(b), a.max(b)]
}
