//! The limit on the number of particles.

use crate::scene::fault::{Checked, Fault};

/// The most particles that a scene may hold. Each sphere of a clump counts as one.
pub const MAX_PARTICLES: u64 = 100_000_000;

/// How many more particles a scene may start with.
#[derive(Debug)]
pub struct Allowance(u64);

impl Allowance {
    pub const FULL: Self = Self(MAX_PARTICLES);

    pub fn left(&self) -> usize {
        self.0 as usize
    }

    pub fn take(&mut self, count: u64) -> Checked<()> {
        self.0 = self.0.checked_sub(count).ok_or_else(|| {
            Fault::new(format!(
                "gives a count of {count} particles, which takes the scene past its limit of {MAX_PARTICLES}"
            ))
        })?;
        Ok(())
    }
}
