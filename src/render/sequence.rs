//! Drawing a run's frames into its folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npyz::WriterBuilder;

use super::moment::Moment;
use super::options::PictureOptions;
use super::output::{FrameFile, write_png};
use super::renderer::Renderer;
use super::video::Video;
use super::writer::{BackgroundWriter, FileContents};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::json;
use crate::prepare::PreparedScene;

/// Numbers a run's frames, draws them with every camera, and makes the video at the end.
pub struct FrameSequence {
    scene: Arc<PreparedScene>,
    renderer: Renderer,
    folder: PathBuf,
    next_number: u64,
    video: Option<Video>,
    writer: BackgroundWriter,
}

impl FrameSequence {
    /// Frames are numbered from `first_number`, which is 0 unless the run is resumed.
    pub fn new(
        gpu: &Gpu,
        scene: &Arc<PreparedScene>,
        folder: &Path,
        options: &PictureOptions,
        first_number: u64,
    ) -> Result<Self> {
        Ok(Self {
            scene: scene.clone(),
            video: options.video.as_deref().map(Video::prepare).transpose()?,
            renderer: Renderer::new(gpu, scene, options)?,
            folder: folder.to_owned(),
            next_number: first_number,
            writer: BackgroundWriter::start(folder),
        })
    }

    pub fn wants_particle_contacts(&self) -> bool {
        self.renderer.wants_particle_contacts()
    }

    /// Draws the next frame with each camera. Its files are written in the background.
    pub fn record(&mut self, moment: Moment) -> Result<()> {
        let settings = &self.scene.render;
        let step = moment.state.step;
        for (camera, name) in self.renderer.camera_names().into_iter().enumerate() {
            let path = |kind: FrameFile| kind.path(&self.folder, (camera > 0).then_some(&name), self.next_number);
            let image = self.renderer.draw_with(camera, moment)?;
            self.writer.write(path(FrameFile::Frame), Box::new(move |file| write_png(file, &image, step)))?;
            if !(settings.depth || settings.ids) {
                continue;
            }
            let data = self.renderer.draw_data(camera, moment)?;
            if settings.depth {
                self.writer.write(path(FrameFile::Depth), npy_image(data.size, data.depth))?;
            }
            if settings.ids {
                self.writer.write(path(FrameFile::Ids), npy_image(data.size, data.ids))?;
            }
            let matrices = json::readable(&data.camera);
            self.writer.write(path(FrameFile::Camera), Box::new(move |file| file.write_all(matrices.as_bytes())))?;
        }
        self.next_number += 1;
        Ok(())
    }

    /// Waits until every frame so far is on disk.
    pub fn flush(&mut self) -> Result<()> {
        std::mem::replace(&mut self.writer, BackgroundWriter::start(&self.folder)).finish()
    }

    /// Waits for the last files, and makes the video if one was asked for.
    pub fn finish(mut self) -> Result<()> {
        self.writer.finish()?;
        match &self.video {
            Some(video) => video.make(&self.folder, &self.scene),
            None => Ok(()),
        }
    }
}

/// A NumPy array with one row for each row of pixels.
fn npy_image<T: npyz::AutoSerialize + Send + 'static>([width, height]: [u32; 2], values: Vec<T>) -> FileContents {
    Box::new(move |file| {
        let options = npyz::WriteOptions::new().default_dtype().shape(&[height.into(), width.into()]);
        let mut writer = options.writer(file).begin_nd()?;
        writer.extend(values)?;
        writer.finish()
    })
}
