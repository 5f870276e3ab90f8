//! Scenes on devices that lack something. Vulkano refuses every call that such a device would not allow.

use std::sync::Arc;

use serde_json::json;

use super::pretence::{self, Pretence};
use super::{Gpu, Needs};
use crate::error::Result;
use crate::prepare::PreparedScene;
use crate::prepare::testing::load;
use crate::run::{self, Options};
use crate::text::damage::assert_refused;

fn open(pretence: Pretence, needs: Needs) -> Result<Gpu> {
    Gpu::open_in(&pretence::instance(pretence), Some("lavapipe"), needs, None)
}

fn falling_grains() -> Arc<PreparedScene> {
    let grains = json!({"name": "sand", "radius": 0.1, "positions": [[0.5, 0.5, 0.1], [0.55, 0.5, 0.29]]});
    let domain = json!({"min": [0, 0, 0], "max": [1, 1, 1]});
    let scene = json!({"steps": 3, "domain": domain, "particles": [grains], "render": {"size": [64, 48]}});
    Arc::new(load(scene))
}

#[test]
fn a_compute_only_device_gives_the_same_report_and_says_that_it_cannot_draw() {
    let scene = falling_grains();
    let report_on = |gpu: &Gpu| {
        let folder = tempfile::tempdir().unwrap();
        run::run(gpu, &scene, &Options::report_only(folder.path().to_owned()), &mut Vec::new()).unwrap();
        std::fs::read(folder.path().join(run::REPORT)).unwrap()
    };
    let gpu = open(Pretence::ComputeOnly, Needs::COMPUTE).unwrap();
    assert!(report_on(&gpu) == report_on(&Gpu::validated()));
    assert_refused(run::picture_at(&gpu, &scene, 0, None, Vec::new()), &["cannot draw"]);
    assert_refused(open(Pretence::ComputeOnly, Needs::FRAMES), &["cannot draw", "--no-frames"]);
}

#[test]
fn a_device_short_of_timestamps_or_storage_buffers_says_so() {
    assert!(open(Pretence::NoTimestamps, Needs::FRAMES).is_ok());
    assert_refused(open(Pretence::NoTimestamps, Needs::ALL), &["no timestamps", "--profile"]);
    assert_refused(open(Pretence::FourStorageBuffers, Needs::COMPUTE), &["4 storage buffers"]);
}

#[test]
fn a_portability_subset_draws_the_same_frame() {
    let frame_on = |gpu: Gpu| run::picture_at(&gpu, &falling_grains(), 0, None, Vec::new()).unwrap().unwrap();
    let gpu = open(Pretence::MoltenVk, Needs::FRAMES).unwrap();
    assert!(gpu.device.enabled_extensions().khr_portability_subset);
    assert!(frame_on(gpu) == frame_on(Gpu::validated()));
}
