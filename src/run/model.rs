//! Exporting a run as a glTF model that has the colours and the cameras of its frames.

use glam::{DMat3, DQuat};

use crate::error::Result;
use crate::export::{Appearance, Exporter, Lens, Viewpoint};
use crate::geometry::Pose;
use crate::prepare::PreparedScene;
use crate::render::{Looks, PictureOptions, View};
use crate::report::Report;
use crate::scene::Body;
use crate::state::{Event, State};

/// Warns if dynamic objects would get fewer keys than there are frames, which makes them cut corners.
pub fn warning(scene: &PreparedScene) -> Option<String> {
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
