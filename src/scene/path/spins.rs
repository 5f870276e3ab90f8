//! Spins that act one inside another, and what they add up to.

use glam::DVec3;

/// Directions that differ by less than this many radians are the same, and so are sizes within this share.
pub const ROUNDING: f64 = 1e-9;

/// Two spins work against each other if the cosine of the angle between them is below this.
const OPPOSED: f64 = -0.5;

/// The parts of a spin at one moment, in world axes. Each part carries the axes of all later ones round with it.
///
/// So the angle between two neighbours never changes, and neither does the size of their sum. Neighbours about one
/// axis are a single part, and if they cancel, the parts on either side of them become neighbours.
#[derive(Debug, Clone, Default)]
pub struct Spins {
    parts: Vec<DVec3>,
    sum_of_sizes: f64,
}

impl Spins {
    /// Adds a part inside all the earlier ones.
    pub fn add(&mut self, spin: DVec3) {
        let size = spin.length();
        self.sum_of_sizes += size;
        let merged = spin + self.parts.pop_if(|outer| are_parallel(*outer, spin)).unwrap_or_default();
        if merged.length() > ROUNDING * size {
            self.parts.push(merged);
        }
    }

    /// The whole spin, if that keeps its size and its direction.
    pub fn steady(&self) -> Option<DVec3> {
        (self.parts.len() <= 1).then(|| self.parts.iter().sum())
    }

    /// An upper bound on the size of the whole spin, for as long as each part keeps its own.
    pub fn top(&self) -> f64 {
        let mut parts = self.parts.iter().copied().peekable();
        let mut top = 0.0;
        while let Some(outer) = parts.next() {
            let opposed = parts.next_if(|inner| inner.dot(outer) < OPPOSED * inner.length() * outer.length());
            top += (outer + opposed.unwrap_or_default()).length();
        }
        top
    }

    /// Whether some parts work against each other.
    pub fn some_cancel(&self) -> bool {
        self.top() < (1.0 - ROUNDING) * self.sum_of_sizes
    }
}

/// Either may point the opposite way, or be zero.
pub fn are_parallel(a: DVec3, b: DVec3) -> bool {
    a.cross(b).length() <= ROUNDING * a.length() * b.length()
}
