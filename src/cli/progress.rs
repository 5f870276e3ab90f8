//! A run's progress: a bar on a terminal, and a plain line now and then in a log.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal;
use crate::run::Watcher;

const BETWEEN_LINES: Duration = Duration::from_secs(10);
const TEMPLATE: &str = "{prefix:.bold} {wide_bar:.cyan/dim} step {human_pos}/{human_len}, {eta} left ";

pub struct Progress {
    name: String,
    /// What each warning starts with.
    prefix: String,
    steps: u64,
    bar: Option<ProgressBar>,
    has_started: bool,
    /// When the run's first step ended, and its number.
    first: Option<(Instant, u64)>,
    last_line: Instant,
}

impl Progress {
    pub fn new(name: &str, steps: u64) -> Self {
        let plain = std::env::var_os("CI").is_some() || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let bar = (io::stderr().is_terminal() && !plain).then(|| {
            let style = ProgressStyle::with_template(TEMPLATE).expect("the template is fixed").progress_chars("━╸─");
            ProgressBar::new(steps).with_style(style).with_prefix(name.to_owned()).with_finish(ProgressFinish::AndClear)
        });
        Self {
            name: name.to_owned(),
            prefix: String::new(),
            steps,
            bar,
            has_started: false,
            first: None,
            last_line: Instant::now(),
        }
    }

    /// For one of several runs, whose warnings must say which.
    pub fn among_others(name: &str, steps: u64) -> Self {
        Self { prefix: format!("{name}: "), ..Self::new(name, steps) }
    }
}

impl Watcher for Progress {
    fn progress(&mut self, step: u64) {
        // The driver compiles its shaders in the first step, which would spoil the estimate.
        if !self.has_started {
            self.has_started = true;
            return;
        }
        let (began, first_step) = *self.first.get_or_insert_with(|| (Instant::now(), step));
        if let Some(bar) = &self.bar {
            bar.set_position(step);
            if step == first_step {
                bar.reset_eta();
            }
        } else if step > first_step && self.last_line.elapsed() >= BETWEEN_LINES {
            self.last_line = Instant::now();
            let steps_done = (step - first_step) as f64;
            let steps_left = (self.steps - step) as f64;
            let seconds = began.elapsed().as_secs_f64() * steps_left / steps_done;
            let left = HumanDuration(Duration::from_secs(seconds.clamp(1.0, 1e9) as u64));
            terminal::note(format_args!("{}: step {step} of {}, about {left} left", self.name, self.steps));
        }
    }

    fn warning(&mut self, text: String) {
        let text = self.prefix.clone() + &text;
        match &self.bar {
            Some(bar) => bar.suspend(|| terminal::warn(text)),
            None => terminal::warn(text),
        }
    }
}
