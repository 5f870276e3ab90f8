//! Exporting a run as a glTF model that has the colours and the cameras of its frames.

use glam::{DMat3, DQuat, DVec3};

use crate::error::Result;
use crate::export::{Appearance, Exporter, Lens, Viewpoint};
use crate::geometry::Pose;
use crate::prepare::PreparedScene;
use crate::render::{Looks, PictureOptions, View};
use crate::report::Report;
use crate::scene::{Body, Camera};
use crate::state::{Event, State};

/// A camera's lens is looked at this many times in a run, to see whether it changes.
const LENS_CHECKS: u32 = 256;
/// A change by less than this share is rounding.
const LENS_ROUNDING: f64 = 1e-9;

/// About what the frames show and the model will not.
pub fn warnings(scene: &PreparedScene) -> impl Iterator<Item = String> {
    let zooming = scene.render.cameras.iter().filter(|camera| changes_lens(camera, scene.time_at(scene.steps)));
    let of_lenses = zooming.map(|camera| {
        format!(
            "camera \"{}\" keeps its first lens in scene.glb, since glTF animates only where a camera is",
            camera.name
        )
    });
    of_lenses.chain(sparse_keys(scene))
}

fn changes_lens(camera: &Camera, duration: f64) -> bool {
    let lens_at = |check: u32| {
        let aim = camera.aim_at(duration * f64::from(check) / f64::from(LENS_CHECKS));
        // Without a position, a camera in perspective takes in another height by moving.
        let height = aim.height.filter(|_| camera.orthographic || aim.position.is_some());
        DVec3::new(aim.fov, aim.zoom, height.unwrap_or(1.0))
    };
    (1..=LENS_CHECKS).any(|check| !(lens_at(check) / lens_at(0)).abs_diff_eq(DVec3::ONE, LENS_ROUNDING))
}

/// Dynamic objects cut corners if they get fewer keys than there are frames.
fn sparse_keys(scene: &PreparedScene) -> Option<String> {
    let (samples, frames) = (scene.report.every, scene.render.every);
    (samples > frames && scene.bodies.iter().any(Body::is_dynamic)).then(|| {
        format!(
            "dynamic objects get a key in scene.glb only every {samples} steps. For one at each frame, add \
             --set report.every={frames}"
        )
    })
}

pub fn export(
    exporter: &Exporter,
    scene: &PreparedScene,
    pictures: &PictureOptions,
    report: &Report,
    events: &[Event],
) -> Result<()> {
    let looks = Looks::new(scene, pictures)?;
    let appearance = Appearance {
        terrain_color: looks.terrain_color,
        object_colors: looks.object_colors.clone(),
        viewpoints: &|state: &State| looks.views(state).map(|(name, view)| viewpoint_of(name, view)).collect(),
    };
    exporter.write_model(scene, &appearance, report.samples.values(), events)
}

fn viewpoint_of(name: &str, view: View) -> Viewpoint {
    let [right, down, ahead] = [0, 1, 2].map(|axis| view.view_from_world.row(axis));
    // An orthographic view may see behind its eye, which the format does not allow. Moving the eye back shows the same.
    let back = (-view.near).max(0.0);
    let pose =
        Pose { position: view.eye - back * ahead, rotation: DQuat::from_mat3(&DMat3::from_cols(right, -down, -ahead)) };
    let far = (!view.perspective).then_some(view.far + back);
    let lens = Lens { half_size: 0.5 * view.extent() / view.focal, near: view.near + back, far };
    Viewpoint { name: name.to_owned(), pose, lens }
}
