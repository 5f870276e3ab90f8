//! The files that frames become, and finding them again.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use image::DynamicImage;

use crate::scene::Camera;

/// The folders of a run that hold numbered pictures. Each camera but the first has a folder inside them.
pub const FOLDERS: [&str; 4] =
    [FrameFile::Frame.folder(), FrameFile::Depth.folder(), FrameFile::Ids.folder(), FrameFile::Camera.folder()];

/// The PNG text chunk that holds a frame's step.
const STEP_KEYWORD: &str = "Step";

/// The files that one camera writes for one frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameFile {
    Frame,
    Depth,
    Ids,
    Camera,
}

/// A frame in an output folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    pub number: u64,
    pub step: u64,
}

impl FrameFile {
    pub const fn folder(self) -> &'static str {
        match self {
            Self::Frame => "frames",
            Self::Depth => "depth",
            Self::Ids => "ids",
            Self::Camera => "cameras",
        }
    }

    fn file_name(self, number: u64) -> String {
        let extension = match self {
            Self::Frame => "png",
            Self::Depth | Self::Ids => "npy",
            Self::Camera => "json",
        };
        format!("{number:06}.{extension}")
    }

    /// `camera` is None for the first camera, which has no folder of its own.
    pub fn path(self, folder: &Path, camera: Option<&str>, number: u64) -> PathBuf {
        folder.join(self.folder()).join(camera.unwrap_or_default()).join(self.file_name(number))
    }
}

/// Where the first camera's frame of this number lies in an output folder.
pub fn frame_path(folder: &Path, number: u64) -> PathBuf {
    FrameFile::Frame.path(folder, None, number)
}

/// The frame that a file belongs to, if its path within an output folder is one that a run writes.
pub fn frame_number(relative: &Path) -> Option<u64> {
    let parts: Vec<&str> = relative.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    let (folder, name) = match parts[..] {
        [folder, name] => (folder, name),
        [folder, camera, name] if Camera::is_valid_name(camera) => (folder, name),
        _ => return None,
    };
    let kind = [FrameFile::Frame, FrameFile::Depth, FrameFile::Ids, FrameFile::Camera]
        .into_iter()
        .find(|kind| kind.folder() == folder)?;
    let number = name.split_once('.')?.0.parse().ok()?;
    (kind.file_name(number) == name).then_some(number)
}

/// The first camera's frames in an output folder, in order.
pub fn frames_in(folder: &Path) -> Vec<Frame> {
    let frame = |number| Some(Frame { number, step: step_of(&frame_path(folder, number))? });
    let mut frames: Vec<Frame> = numbers_in(folder).filter_map(frame).collect();
    frames.sort();
    frames
}

/// The path of the first camera's last frame within an output folder, with `/` between its parts.
pub fn last_frame_in(folder: &Path) -> Option<String> {
    numbers_in(folder)
        .max()
        .map(|number| format!("{}/{}", FrameFile::Frame.folder(), FrameFile::Frame.file_name(number)))
}

/// The names of the cameras after the first that drew a frame, sorted.
pub fn other_cameras_in(folder: &Path, number: u64) -> Vec<String> {
    let drew =
        |name: &String| Camera::is_valid_name(name) && FrameFile::Frame.path(folder, Some(name), number).is_file();
    let mut names: Vec<String> = names_in_frames(folder).filter(drew).collect();
    names.sort();
    names
}

fn names_in_frames(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder.join(FrameFile::Frame.folder())).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

fn numbers_in(folder: &Path) -> impl Iterator<Item = u64> + use<> {
    names_in_frames(folder).filter_map(|name| frame_number(&Path::new(FrameFile::Frame.folder()).join(name)))
}

/// The step that a picture shows. None if Scree did not write it.
pub fn step_of(file: &Path) -> Option<u64> {
    let file = BufReader::new(File::open(file).ok()?);
    let reader = png::Decoder::new(file).read_info().ok()?;
    let chunk = reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == STEP_KEYWORD)?;
    chunk.text.parse().ok()
}

/// An sRGB PNG that notes its step, compressed for speed. The image is RGB or RGBA of 8 bits.
pub fn write_png(file: &mut dyn Write, image: &DynamicImage, step: u64) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, image.width(), image.height());
    encoder.set_color(if image.has_alpha() { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    encoder.add_text_chunk(STEP_KEYWORD.to_owned(), step.to_string())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.as_bytes())?;
    Ok(writer.finish()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_runs_own_names_have_a_frame_number() {
        for own in ["frames/000012.png", "frames/top/000012.png", "depth/000012.npy", "cameras/a-b/000012.json"] {
            assert_eq!(frame_number(Path::new(own)), Some(12), "{own}");
        }
        for other in ["frames/12.png", "frames/000012.jpg", "frames/+00012.png", "frames/a b/000012.png", "000012.png"]
        {
            assert_eq!(frame_number(Path::new(other)), None, "{other}");
        }
    }

    #[test]
    fn frames_remember_their_steps() {
        let folder = tempfile::tempdir().unwrap();
        for (number, step) in [(1, 25), (0, 0)] {
            let path = frame_path(folder.path(), number);
            crate::files::write_whole(&path, |file| write_png(file, &DynamicImage::new_rgb8(2, 2), step)).unwrap();
        }
        assert_eq!(frames_in(folder.path()), [Frame { number: 0, step: 0 }, Frame { number: 1, step: 25 }]);
    }
}
