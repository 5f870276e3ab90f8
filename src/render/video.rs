//! Making a video of a run's frames with ffmpeg.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::output::FrameFile;
use super::paints::BACKGROUND;
use crate::error::{Error, Result};
use crate::files;
use crate::scene::{Color, Scene};

/// These codecs need even sides, and players assume BT.709.
const TO_YUV: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709,format=yuv420p";
const TO_YUVA: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white@0,scale=out_color_matrix=bt709,format=yuva420p";
const TAG_COLORS: [&str; 6] = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"];
/// A palette for each frame, since one for them all would hold every frame in memory.
const TO_PALETTE: &str = "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer";

/// A GIF gives each frame's time in hundredths of a second, and browsers treat a time of less than two as ten.
const MAX_GIF_FPS: f64 = 50.0;

/// A video that ffmpeg is known to be able to make.
pub struct Video {
    path: PathBuf,
    format: &'static str,
    options: Vec<&'static str>,
}

impl Video {
    pub fn prepare(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let Some(format) = ["mp4", "webm", "gif"].into_iter().find(|format| *format == extension) else {
            return Err(Error::Input(format!("--video {}: end the name in .mp4, .webm or .gif", path.display())));
        };
        if path.is_dir() {
            return Err(Error::Input(format!("--video {} is a folder. Name a file", path.display())));
        }
        let listed = ffmpeg().arg("-encoders").output().map_err(|error| {
            Error::Run(format!(
                "--video needs ffmpeg, which could not be started ({error}). \
                 Install it (`sudo apt install ffmpeg` on Debian and Ubuntu), or leave --video out"
            ))
        })?;
        let encoders = String::from_utf8_lossy(&listed.stdout);
        let has = |encoder: &str| encoders.split_whitespace().any(|word| word == encoder);
        let yuv = |codec: &[&'static str]| [&TAG_COLORS[..], codec].concat();
        let options = match format {
            "mp4" if has("libx264") => {
                yuv(&["-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-movflags", "+faststart"])
            }
            "mp4" if has("mpeg4") => yuv(&["-c:v", "mpeg4", "-q:v", "2"]),
            "webm" if has("libvpx-vp9") => yuv(&["-c:v", "libvpx-vp9", "-cpu-used", "5", "-crf", "28", "-b:v", "0"]),
            "gif" if has("gif") => Vec::new(),
            _ => return Err(Error::Run(format!("this ffmpeg has no encoder for .{format}. Choose another format"))),
        };
        Ok(Self { path: path.to_owned(), format, options })
    }

    /// Encodes the first camera's frames in the output folder `out`.
    pub fn make(&self, out: &Path, scene: &Scene) -> Result<()> {
        let fps = scene.render.fps;
        let frames = &out.join(FrameFile::Frame.folder());
        let failed = |cause: String| {
            let video = self.path.display();
            let frames = frames.display();
            Error::Run(format!("ffmpeg could not make {video}: {cause}. The frames are in {frames}"))
        };
        // ffmpeg gives `%`, `:` and `-` in paths a meaning, so it sees only names of ours.
        let made = tempfile::Builder::new().prefix(files::PARTIAL_PREFIX).tempfile_in(frames);
        let made = made.map_err(|error| failed(error.to_string()))?.into_temp_path();
        let output = ffmpeg()
            .current_dir(frames)
            .args(["-y", "-framerate", &fps.to_string(), "-i", "%06d.png"])
            .args(&self.options)
            .args(["-vf", &self.filter(fps, scene.render.is_transparent())])
            .args(["-f", self.format])
            .arg(made.file_name().unwrap_or_default())
            .output()
            .map_err(|error| failed(error.to_string()))?;
        if !output.status.success() {
            return Err(failed(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
        }
        files::write_output(out, &self.path, |file| io::copy(&mut File::open(&made)?, file).map(drop))
    }

    /// Only WebM keeps alpha. MP4 has none, and that of a GIF is too coarse for smooth edges.
    fn filter(&self, fps: f64, is_transparent: bool) -> String {
        let last = if self.format == "gif" { gif_filter(fps) } else { TO_YUV.to_owned() };
        match (is_transparent, self.format) {
            (false, _) => last,
            (true, "webm") => TO_YUVA.to_owned(),
            (true, _) => format!("{},{last}", laid_over(BACKGROUND)),
        }
    }
}

/// The ffmpeg filter that lays a transparent frame over a plain colour.
fn laid_over(Color([red, green, blue]): Color) -> String {
    let plain = format!("format=rgb24,lutrgb=r={red}:g={green}:b={blue}");
    format!("split[under][over];[under]{plain}[plain];[plain][over]overlay=format=rgb")
}

/// A GIF that is too fast for browsers leaves some frames out, and so keeps its speed.
fn gif_filter(fps: f64) -> String {
    if fps > MAX_GIF_FPS { format!("fps={MAX_GIF_FPS}:eof_action=pass,{TO_PALETTE}") } else { TO_PALETTE.to_owned() }
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-loglevel", "error"]).stdin(Stdio::null());
    command
}
