//! Drawing a run's frames, and writing them while the run goes on.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use npyz::WriterBuilder;

use super::output::{Kind, write_png};
use super::video::Video;
use super::{Moment, PictureArgs, Renderer};
use crate::error::{Error, Result};
use crate::files;
use crate::gpu::Gpu;
use crate::scene::Scene;

/// Drawing waits while this many files are queued, which bounds memory.
const QUEUED_FILES: usize = 2;

type Contents = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send>;

pub struct Recorder {
    scene: Arc<Scene>,
    renderer: Renderer,
    folder: PathBuf,
    next_number: u64,
    video: Option<Video>,
    writer: Writer,
}

/// A thread that encodes and writes files in order, and stops at the first failure.
struct Writer {
    queue: Option<SyncSender<(PathBuf, Contents)>>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Recorder {
    /// Frames are numbered from `first_number`, which is 0 unless the run is resumed.
    pub fn new(gpu: &Gpu, scene: &Arc<Scene>, folder: &Path, args: &PictureArgs, first_number: u64) -> Result<Self> {
        Ok(Self {
            scene: scene.clone(),
            video: args.video.as_deref().map(Video::prepare).transpose()?,
            renderer: Renderer::new(gpu, scene, args)?,
            folder: folder.to_owned(),
            next_number: first_number,
            writer: Writer::start(),
        })
    }

    pub fn wants_particle_contacts(&self) -> bool {
        self.renderer.wants_particle_contacts()
    }

    /// Draws the next frame with each camera. Its files are written in the background.
    pub fn record(&mut self, moment: Moment) -> Result<()> {
        let (settings, step) = (&self.scene.render, moment.state.step);
        for (camera, name) in self.renderer.camera_names().into_iter().enumerate() {
            let path = |kind: Kind| kind.path(&self.folder, (camera > 0).then_some(&name), self.next_number);
            let image = self.renderer.draw_with(camera, moment)?;
            self.writer.write(path(Kind::Frame), Box::new(move |file| write_png(file, &image, step)))?;
            if !(settings.depth || settings.ids) {
                continue;
            }
            let data = self.renderer.draw_data(camera, moment.state)?;
            if settings.depth {
                self.writer.write(path(Kind::Depth), array(data.size, data.depth))?;
            }
            if settings.ids {
                self.writer.write(path(Kind::Ids), array(data.size, data.ids))?;
            }
            self.writer.write(path(Kind::Camera), Box::new(move |file| writeln!(file, "{:#}", data.camera)))?;
        }
        self.next_number += 1;
        Ok(())
    }

    /// Waits until every frame so far is on disk.
    pub fn flush(&mut self) -> Result<()> {
        std::mem::replace(&mut self.writer, Writer::start()).finish()
    }

    /// Waits for the last files, and makes the video if one was asked for.
    pub fn finish(mut self) -> Result<()> {
        self.writer.finish()?;
        match &self.video {
            Some(video) => video.make(&self.folder.join(Kind::Frame.folder()), self.scene.render.fps),
            None => Ok(()),
        }
    }
}

fn array<T: npyz::AutoSerialize + Send + 'static>([width, height]: [u32; 2], values: Vec<T>) -> Contents {
    Box::new(move |file| {
        let options = npyz::WriteOptions::new().default_dtype().shape(&[height.into(), width.into()]);
        let mut writer = options.writer(file).begin_nd()?;
        writer.extend(values)?;
        writer.finish()
    })
}

impl Writer {
    fn start() -> Self {
        let (queue, queued) = sync_channel::<(PathBuf, Contents)>(QUEUED_FILES);
        let write_all = move || queued.into_iter().try_for_each(|(path, contents)| files::write_whole(&path, contents));
        Self { queue: Some(queue), thread: Some(thread::spawn(write_all)) }
    }

    fn write(&mut self, path: PathBuf, contents: Contents) -> Result<()> {
        match self.queue.as_ref().map(|queue| queue.send((path, contents))) {
            Some(Ok(())) => Ok(()),
            _ => self.finish().and(Err(Error::Run("frames can no longer be written".to_owned()))),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.queue = None;
        let join = |thread: JoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.thread.take().map_or(Ok(()), join)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // A run that fails keeps the frames so far, and reports its own failure.
        let _ = self.finish();
    }
}
