//! Frames that are kept beside a baseline.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use image::{DynamicImage, GenericImageView, Rgb, RgbImage, Rgba};

use super::target::CheckTarget;
use crate::error::{Error, Result};
use crate::files::Ledger;
use crate::report::words::short;
use crate::scene::{ImageSettings, Scene};
use crate::viewer::ImagePair;
use crate::{files, render, run};

/// Where a failed check keeps its images, inside its output folder.
const FOLDER: &str = "images";
const ROLES: [&str; 3] = ["baseline", "new", "difference"];
const CHANGED: Rgb<u8> = Rgb([230, 0, 126]);

/// The path and the step of each kept frame, by the path of its baseline.
pub type KeptFrames = BTreeMap<PathBuf, Vec<(PathBuf, u64)>>;

/// A frame that does not match its baseline.
pub struct ImageMismatch {
    pub step: u64,
    pub sentence: String,
    /// In the order of `ROLES`.
    images: [Option<DynamicImage>; 3],
}

/// `baselines/hill.json` keeps its frame of step 40 as `baselines/hill.000040.png`.
fn path_of(baseline: &Path, step: u64) -> PathBuf {
    baseline.with_extension(format!("{step:06}.png"))
}

/// The baseline and the step that a kept frame belongs to.
pub fn owner_of(image: &Path) -> Option<(PathBuf, u64)> {
    let stem = image.with_extension("");
    let baseline = stem.with_extension("json");
    let step = stem.extension()?.to_str()?.parse().ok()?;
    (path_of(&baseline, step) == image).then_some((baseline, step))
}

/// The frames in a folder with their steps, by the baseline that they belong to.
pub fn kept_in(folder: &Path) -> KeptFrames {
    let mut frames = KeptFrames::new();
    for path in files::list(folder) {
        if let Some((baseline, step)) = owner_of(&path) {
            frames.entry(baseline).or_default().push((path, step));
        }
    }
    frames
}

pub fn compare(scene: &Scene, baseline: &Path, step: u64, new: &DynamicImage) -> Option<ImageMismatch> {
    let path = path_of(baseline, step);
    let frame = format!("the frame at step {step}");
    let (sentence, old, difference) = match image::open(&path).map(in_8_bits) {
        Err(_) if !path.exists() => (format!("{frame} has no baseline. `scree accept` stores one"), None, None),
        Err(error) => (format!("{frame} has a baseline that cannot be read, {}: {error}", path.display()), None, None),
        Ok(old) if old.dimensions() != new.dimensions() => {
            let size = |image: &DynamicImage| format!("{}×{}", image.width(), image.height());
            (format!("{frame} is {} instead of {}", size(new), size(&old)), Some(old), None)
        }
        Ok(old) => {
            let settings = &scene.check.images;
            let (share, difference) = difference(&old, new, settings);
            if share <= settings.pixel_share {
                return None;
            }
            let share = short(100.0 * share);
            let allowed = short(100.0 * settings.pixel_share);
            (format!("{frame} has changed in {share}% of its pixels, and {allowed}% may"), Some(old), Some(difference))
        }
    };
    Some(ImageMismatch { step, sentence, images: [old, Some(new.clone()), difference] })
}

fn in_8_bits(image: DynamicImage) -> DynamicImage {
    if image.has_alpha() { image.into_rgba8().into() } else { image.into_rgb8().into() }
}

/// A colour counts only as far as it is opaque, since the rest of it cannot be seen.
fn premultiplied(Rgba([red, green, blue, alpha]): Rgba<u8>) -> [u8; 4] {
    [red, green, blue, u8::MAX].map(|channel| (u16::from(channel) * u16::from(alpha) / 255) as u8)
}

/// The share of pixels that have changed, and a pale copy of the old image with those marked.
fn difference(old: &DynamicImage, new: &DynamicImage, settings: &ImageSettings) -> (f64, DynamicImage) {
    let mut changed = 0_u32;
    let marked = RgbImage::from_fn(old.width(), old.height(), |x, y| {
        let [was, is] = [old, new].map(|image| premultiplied(image.get_pixel(x, y)));
        if was.iter().zip(is).any(|(was, is)| was.abs_diff(is) > settings.color_tolerance) {
            changed += 1;
            return CHANGED;
        }
        // The mean of the three channels, squeezed into the lightest quarter of the greys.
        Rgb([192 + was[..3].iter().map(|channel| channel / 12).sum::<u8>(); 3])
    });
    (f64::from(changed) / f64::from(old.width() * old.height()), marked.into())
}

/// A file that has the name of a frame that the scene keeps, and that Scree did not draw.
pub fn other_file_in_the_way<'a>(scene: &Scene, target: &'a CheckTarget) -> Option<&'a PathBuf> {
    let mut wanted = target.kept_frames.iter().filter(|(_, step)| scene.check.images.steps.contains(step));
    wanted.find(|(path, step)| !is_frame_of(path, *step)).map(|(path, _)| path)
}

/// Kept frames come from version control, so no ledger lists them. Scree knows its own by the step noted in the PNG.
fn is_frame_of(path: &Path, step: u64) -> bool {
    render::step_of(path) == Some(step)
}

/// Stores the frames that no longer match and removes those no longer asked for. Says whether there were any.
pub fn accept(scene: &Scene, target: &CheckTarget, stills: &[(u64, DynamicImage)]) -> Result<bool> {
    let baseline = &target.baseline;
    let mut changed = false;
    // A frame within its tolerance stays, so that another driver's rounding does not show up in version control.
    for (step, image) in stills.iter().filter(|(step, image)| compare(scene, baseline, *step, image).is_some()) {
        files::write_whole(&path_of(baseline, *step), |file| render::write_png(file, image, *step))?;
        changed = true;
    }
    for (path, kept) in &target.kept_frames {
        if stills.iter().all(|(step, _)| step != kept) && is_frame_of(path, *kept) {
            files::remove(path)?;
            changed = true;
        }
    }
    Ok(changed)
}

impl ImageMismatch {
    /// Writes its images into a check's output folder.
    pub fn keep(&self, out: &Path) -> Result<ImagePair> {
        let mut names = [None, None, None];
        for ((role, image), name) in ROLES.iter().zip(&self.images).zip(&mut names) {
            if let Some(image) = image {
                let name = name.insert(format!("{FOLDER}/{role}.{:06}.png", self.step));
                files::write_output(out, &out.join(name), |file| render::write_png(file, image, self.step))?;
            }
        }
        let [baseline, new, difference] = names;
        Ok(ImagePair { title: format!("Step {}", self.step), baseline, new, difference })
    }
}

/// Removes what [`ImageMismatch::keep`] wrote in an earlier check. It refuses any other file of such a name.
pub fn clear(out: &Path) -> Result<()> {
    let folder = out.join(FOLDER);
    let mut kept = kept_in(&folder);
    let found: Vec<_> =
        ROLES.iter().filter_map(|role| kept.remove(&folder.join(role).with_extension("json"))).flatten().collect();
    if found.is_empty() {
        return Ok(());
    }
    let ledger = Ledger::read(out)?;
    let is_unlisted = !run::keeps_a_list(out, &ledger) && !folder.is_symlink();
    let is_ours = |path: &Path, step: u64| ledger.owns(path) || (is_unlisted && is_frame_of(path, step));
    if let Some((path, _)) = found.iter().find(|(path, step)| !is_ours(path, *step)) {
        return Err(Error::Input(files::not_ours(path, "--out")));
    }
    found.iter().try_for_each(|(path, _)| files::remove(path))?;
    // This fails, as it should, if the folder still holds other files.
    let _ = fs::remove_dir(folder);
    Ok(())
}
