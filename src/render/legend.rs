//! Labelled colour bars, down the right side of a picture.

use glam::DVec2;

use super::pen::{INK, PANEL_OPACITY, PAPER, Pen, text_width};
use crate::scene::Color;

/// The size of a legend's panel, and the margin inside it, in lines of text.
const SIZE: DVec2 = DVec2::new(12.0, 3.5);
const PADDING: f64 = 0.6;
/// A name is cut short beyond this many letters.
const MAX_NAME_LETTERS: usize = 16;

#[derive(PartialEq)]
pub struct Legend {
    /// The name of the measure, if the legend is for one.
    pub name: Option<String>,
    /// The quantity, with its unit.
    pub title: String,
    /// From the low end up.
    pub colors: Vec<Color>,
    /// Each label's place as a share of the bar, and its text. A label that would run into an earlier one is left out.
    pub labels: Vec<(f64, String)>,
}

/// `em` is the height of a line of text in pixels. The numbers that multiply it below are the layout.
pub fn draw_all(pen: &mut Pen, legends: &[&Legend], frame_width: f64, em: f64) {
    let widths = legends.iter().map(|legend| text_width(&legend.heading(), 0.85 * em) + 2.0 * PADDING * em);
    let size = DVec2::new(widths.fold(SIZE.x * em, f64::max), SIZE.y * em);
    for (row, legend) in legends.iter().enumerate() {
        let corner = DVec2::new(frame_width - size.x - 0.8 * em, 0.8 * em + row as f64 * (size.y + 0.4 * em));
        legend.draw(pen, corner, size, em);
    }
}

impl Legend {
    fn heading(&self) -> String {
        let Some(name) = &self.name else { return self.title.clone() };
        let start: String = name.chars().take(MAX_NAME_LETTERS).collect();
        format!("{start}{}: {}", if start == *name { "" } else { "…" }, self.title)
    }

    fn draw(&self, pen: &mut Pen, corner: DVec2, size: DVec2, em: f64) {
        let small = 0.75 * em;
        pen.panel(corner, corner + size, 0.3 * em, PANEL_OPACITY, |_| PAPER);
        pen.text(corner + DVec2::new(PADDING, 0.35) * em, &self.heading(), 0.85 * em, INK);
        let low = corner + DVec2::new(PADDING, 1.5) * em;
        let high = corner + DVec2::new(size.x - PADDING * em, 2.2 * em);
        let count = self.colors.len();
        pen.panel(low, high, 0.12 * em, 1.0, |share| self.colors[((share * count as f64) as usize).min(count - 1)]);
        let mut taken: Vec<[f64; 2]> = Vec::new();
        for (share, text) in &self.labels {
            let width = text_width(text, small);
            let place = low.x + share * (high.x - low.x);
            let left = (place - 0.5 * width).min(high.x - width).max(low.x);
            if taken.iter().any(|&[from, to]| left < to && from < left + width) {
                continue;
            }
            taken.push([left - 0.3 * em, left + width + 0.3 * em]);
            pen.text(DVec2::new(left, high.y + 0.25 * em), text, small, INK);
            // A measure's labels need not be evenly spaced, so a mark shows where each belongs.
            if self.name.is_some() && 0.0 < *share && *share < 1.0 {
                pen.line(DVec2::new(place, high.y), DVec2::new(place, high.y + 0.18 * em), 0.06 * em, INK);
            }
        }
    }
}

pub fn three_figures(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
