//! The time that each phase of the objects' step takes.

use std::time::Instant;

#[derive(Debug, Clone, Copy)]
pub enum StepPart {
    Islands,
    BroadPhase,
    NarrowPhase,
    Impacts,
    Contacts,
    Overlaps,
    Sensors,
}

const NAMES: [&str; 7] = [
    "objects: islands",
    "objects: broad phase",
    "objects: narrow phase",
    "objects: impacts",
    "objects: contact solver",
    "objects: overlaps",
    "objects: sensors and paths",
];

/// It reads the clock only once it has been started.
#[derive(Debug, Clone, Default)]
pub struct Stopwatch {
    last: Option<Instant>,
    seconds: [f64; NAMES.len()],
}

impl Stopwatch {
    pub fn new(is_running: bool) -> Self {
        Self { last: is_running.then(Instant::now), ..Self::default() }
    }

    pub fn is_running(&self) -> bool {
        self.last.is_some()
    }

    /// Counts the time since the last call towards a phase.
    pub fn lap(&mut self, part: StepPart) {
        if let Some(last) = &mut self.last {
            let now = Instant::now();
            self.seconds[part as usize] += (now - *last).as_secs_f64();
            *last = now;
        }
    }

    /// Times a job on a watch of its own, which any thread may do.
    pub fn time<T>(&self, part: StepPart, job: impl FnOnce() -> T) -> (T, Self) {
        let mut watch = Self::new(self.is_running());
        let result = job();
        watch.lap(part);
        (result, watch)
    }

    /// Counts the times of two jobs instead of the time since the last call.
    pub fn take_over(&mut self, watches: [Self; 2]) {
        watches.iter().for_each(|watch| self.add(watch));
        self.skip();
    }

    /// Counts the time since the last call towards nothing.
    pub fn skip(&mut self) {
        self.last = self.last.map(|_| Instant::now());
    }

    pub fn add(&mut self, other: &Self) {
        self.seconds.iter_mut().zip(other.seconds).for_each(|(own, other)| *own += other);
    }

    pub fn seconds(&self) -> impl Iterator<Item = (&'static str, f64)> {
        NAMES.into_iter().zip(self.seconds).filter(|&(_, seconds)| seconds > 0.0)
    }
}
