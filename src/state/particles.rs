//! The particles on the host, with one vector for each quantity.

use glam::{DQuat, DVec3};

use super::group_id::GroupId;

/// Declares [`ParticleColumns`] and its row, [`Particle`], from one list of columns.
macro_rules! particle_columns {
    ($($(#[$doc:meta])* $column:ident: $element:ty,)+) => {
        /// Any number of particles. Every column but the last holds one entry for each particle.
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct ParticleColumns {
            $($(#[$doc])* pub $column: Vec<$element>,)+
            /// It may end early, and the rest are not turned. So it takes no memory in a scene of plain spheres.
            pub rotation: Vec<DQuat>,
        }

        /// One row of [`ParticleColumns`], for handling a single particle. Many particles are always kept as columns.
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub struct Particle {
            $($(#[$doc])* pub $column: $element,)+
            /// Only clumps and the grains of a scene with bonds have theirs followed.
            pub rotation: DQuat,
        }

        impl ParticleColumns {
            pub fn len(&self) -> usize {
                let count = self.id.len();
                $(debug_assert_eq!(self.$column.len(), count, "the length of `{}`", stringify!($column));)+
                count
            }

            /// A copy of the particle at an index, which need not be its id.
            #[inline]
            pub fn row(&self, index: usize) -> Particle {
                let rotation = self.rotation.get(index).copied().unwrap_or(DQuat::IDENTITY);
                Particle { $($column: self.$column[index],)+ rotation }
            }

            #[inline]
            pub fn push(&mut self, particle: Particle) {
                if particle.rotation != DQuat::IDENTITY {
                    self.rotation.resize(self.id.len(), DQuat::IDENTITY);
                    self.rotation.push(particle.rotation);
                }
                $(self.$column.push(particle.$column);)+
            }

            /// Makes room for this many more particles.
            pub fn reserve(&mut self, count: usize) {
                $(self.$column.reserve(count);)+
            }
        }
    };
}

// A new column is one more line here. The state's hash, the checkpoint and the exports are released formats, so each of
// them names the columns that it holds, and takes in a new one only when it is told to.
particle_columns! {
    /// It never changes, and no two particles of a run share it.
    id: u32,
    group: GroupId,
    /// That of its centre of mass.
    position: DVec3,
    /// For a clump, that of a sphere of the same volume.
    radius: f64,
    velocity: DVec3,
    spin: DVec3,
    /// The sum of the magnitudes of the normal forces on the particle.
    load: f64,
}

impl ParticleColumns {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Particle> + Clone {
        (0..self.len()).map(|index| self.row(index))
    }

    /// The index of the particle with this id. The ids must ascend, as they do in a state.
    pub fn index_of(&self, id: u32) -> Option<usize> {
        self.id.binary_search(&id).ok()
    }
}

impl Extend<Particle> for ParticleColumns {
    fn extend<Rows: IntoIterator<Item = Particle>>(&mut self, rows: Rows) {
        let rows = rows.into_iter();
        let (at_least, _) = rows.size_hint();
        self.reserve(at_least);
        rows.for_each(|particle| self.push(particle));
    }
}

impl FromIterator<Particle> for ParticleColumns {
    fn from_iter<Rows: IntoIterator<Item = Particle>>(rows: Rows) -> Self {
        let mut columns = Self::default();
        columns.extend(rows);
        columns
    }
}
