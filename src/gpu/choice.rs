//! Choosing the device to open.

use std::sync::Arc;

use vulkano::instance::Instance;

use super::abilities::Needs;
use super::arithmetic::find_flaw;
use super::candidates::{DeviceInfo, candidates};
use super::device::Gpu;
use super::loader::create_instance;
use super::shader_build::ShaderBuild;
use crate::error::{Error, Result};

/// A number below this is taken for an index even if there is no such device. A larger one may be part of a name.
const MAX_LIKELY_DEVICES: usize = 10;

impl Gpu {
    /// Opens the device that `wanted` gives by its index in the list or by part of its name, else the best that serves.
    pub fn open(wanted: Option<&str>, needs: Needs) -> Result<Self> {
        let build = ShaderBuild::requested()?;
        Self::open_in(&create_instance(Default::default())?, wanted, needs, build)
    }

    /// As [`Self::open`], for a run that has the cores to itself. Beside other runs it is slower.
    pub fn open_alone(wanted: Option<&str>, needs: Needs) -> Result<Self> {
        let open = || Self::open(wanted, needs);
        #[cfg(target_os = "linux")]
        {
            use super::failure::VulkanResult;
            super::workers::with_workers_spread(open, |gpu| gpu.as_ref().is_ok_and(|gpu| gpu.info.is_lavapipe()))
                .failed_to("open the device")?
        }
        #[cfg(not(target_os = "linux"))]
        open()
    }

    pub(super) fn open_in(
        instance: &Arc<Instance>,
        wanted: Option<&str>,
        needs: Needs,
        build: Option<ShaderBuild>,
    ) -> Result<Self> {
        let candidates = candidates(instance)?;
        let devices: Vec<DeviceInfo> = candidates.iter().map(|candidate| candidate.info.clone()).collect();
        let (gpu, mut warnings) = choose(&devices, wanted, needs, |index| {
            let gpu = Self::create(&candidates[index], build)?;
            let flaw = find_flaw(&gpu)?;
            Ok((gpu, flaw))
        })?;
        warnings.extend(gpu.shader_build.warning(build, &gpu.info.name));
        Ok(Self { warnings, ..gpu })
    }
}

/// The first device that serves, with a warning for each that was passed over. `open` gives a device by its index, and
/// the flaw in its arithmetic. One with a flaw serves only if no other does.
fn choose<D>(
    devices: &[DeviceInfo],
    wanted: Option<&str>,
    needs: Needs,
    open: impl Fn(usize) -> Result<(D, Option<&'static str>)>,
) -> Result<(D, Vec<String>)> {
    let indices = match wanted {
        Some(wanted) => vec![find(devices, wanted)?],
        None => (0..devices.len()).collect(),
    };
    let mut objections: Vec<String> = Vec::new();
    let mut first_flawed = None;
    for index in indices {
        let DeviceInfo { name, abilities, .. } = &devices[index];
        if let Some(shortfall) = abilities.shortfall(needs) {
            objections.push(format!("{name} {shortfall}"));
            continue;
        }
        match open(index) {
            Ok((device, None)) => {
                let warnings = objections.iter().map(|objection| format!("{objection}. Using {name} instead"));
                return Ok((device, warnings.collect()));
            }
            Ok((device, Some(flaw))) => {
                objections.push(format!("{name} {flaw}, so its results differ from those of other devices"));
                first_flawed.get_or_insert(device);
            }
            Err(Error::Run(cause)) => objections.push(format!("{name} does not start: {cause}")),
            Err(error) => return Err(error),
        }
    }
    let advice = match wanted {
        Some(_) => "Choose another --device from `scree devices`",
        None => "There is no other device. Lavapipe, which runs on the CPU, can do everything",
    };
    match first_flawed {
        Some(device) => Ok((device, objections)),
        None => Err(Error::Run(format!("{}. {advice}", objections.join(". ")))),
    }
}

fn find(devices: &[DeviceInfo], wanted: &str) -> Result<usize> {
    // Lavapipe calls its device llvmpipe.
    let part = wanted.to_lowercase().replace("lavapipe", "llvmpipe");
    let found = match wanted.parse::<usize>() {
        Ok(index) if index < devices.len() => Some(index),
        Ok(index) if index < MAX_LIKELY_DEVICES => None,
        _ => devices.iter().position(|device| device.name.to_lowercase().contains(&part)),
    };
    found.ok_or_else(|| {
        let known: Vec<String> =
            devices.iter().enumerate().map(|(i, device)| format!("{i} ({})", device.name)).collect();
        Error::Input(format!("--device {wanted} matches no device. Choose from: {}", known.join(", ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::abilities::Abilities;
    use crate::text::damage::assert_refused;

    /// Chooses among devices whose names say what is wrong with them.
    fn choose_among(names: &[&'static str], wanted: Option<&str>, needs: Needs) -> Result<(&'static str, Vec<String>)> {
        let describe = |&name: &&str| DeviceInfo {
            name: name.to_owned(),
            driver: String::new(),
            kind: "other",
            is_software: false,
            memory_bytes: 0,
            abilities: Abilities {
                draws: name != "Blind",
                has_timestamps: name != "Timeless",
                storage_buffers: if name == "Narrow" { 4 } else { 64 },
            },
        };
        choose(&names.iter().map(describe).collect::<Vec<_>>(), wanted, needs, |index| match names[index] {
            "Broken" => Err(Error::Run("it was lost".to_owned())),
            name => Ok((name, (name == "Hasty").then_some("fuses"))),
        })
    }

    #[test]
    fn a_device_is_passed_over_only_for_what_the_command_needs() {
        let names = ["Blind", "Timeless", "Whole"];
        assert_eq!(choose_among(&names, None, Needs::COMPUTE), Ok(("Blind", Vec::new())));
        assert_eq!(choose_among(&names, None, Needs::FRAMES).unwrap().0, "Timeless");
        assert_eq!(choose_among(&names, None, Needs::ALL).unwrap().0, "Whole");
    }

    #[test]
    fn each_device_that_is_passed_over_gets_a_warning() {
        let names = ["Narrow", "Blind", "Timeless", "Broken", "Hasty", "Whole"];
        let (chosen, warnings) = choose_among(&names, None, Needs::ALL).unwrap();
        assert_eq!((chosen, warnings.len()), ("Whole", 5));
        let causes = ["4 storage buffers", "--no-frames", "--profile", "it was lost", "results differ"];
        for ((warning, name), cause) in warnings.iter().zip(names).zip(causes) {
            assert!(warning.starts_with(name) && warning.contains(cause) && warning.contains("Whole"), "{warning}");
        }
    }

    #[test]
    fn no_other_device_stands_in_for_one_that_was_named() {
        let names = ["Blind", "Whole"];
        assert_refused(choose_among(&names, Some("blind"), Needs::FRAMES), &["Blind cannot draw", "another --device"]);
        assert_refused(choose_among(&["Narrow"], None, Needs::COMPUTE), &["storage buffers", "no other device"]);
    }

    #[test]
    fn a_device_with_other_arithmetic_serves_with_a_warning_if_it_is_named_or_alone() {
        for (names, wanted) in [(["Hasty", "Whole"], Some("0")), (["Hasty", "Narrow"], None)] {
            let (chosen, warnings) = choose_among(&names, wanted, Needs::COMPUTE).unwrap();
            assert!(chosen == "Hasty" && warnings[0].starts_with("Hasty fuses, so its results differ"), "{warnings:?}");
        }
    }
}
