//! Rigid objects against each other, the terrain and the walls.
//!
//! Start reading at `step`, which has the whole step.
//!
//! - `grouping` divides the dynamic bodies into islands, and each `island` moves its own through substeps.
//! - `contact` finds where solids touch, `joints` measures how they are joined, and `solver` finds the impulses.
//! - `passage` follows the pairs that do not push each other, such as a sensor and what enters it.
//! - `links` tells the device what light bodies may be pushed against, and `copies` takes the device's answer.
//! - `head_start` steps some islands early, while the device is still moving the particles.
//!
//! These words come up in every file:
//!
//! | Word | Meaning |
//! |---|---|
//! | Object | One shape of the scene |
//! | Body | The objects that move as one. It is fixed, dynamic, or on a path (kinematic) |
//! | Party | One side of a contact: an object, the terrain or the domain's walls |
//! | Host, visitor | The first and the second party of a manifold. The normal points from the host to the visitor |
//! | Member, slot | A dynamic body of an island, and the index of any body within that island |
//! | Spin | An angular velocity |
//! | A body's reach | Its bounding radius about its centre |
//! | Push (the noun) | The impulse that particles have given a body in one step |
//! | Forcing | The acceleration and the torque that a body gets from gravity, its own force and its push |
//! | Key of a path | A keyframe, at which its motion may change abruptly |
//! | Image | One of a thing's copies across periodic sides, numbered by whole periods |
//! | Natural speed | A body's reach over the time that it takes to topple. Tolerances of speed are shares of it |

mod bodies;
mod change;
mod contact;
mod copies;
mod dynamic;
mod grouping;
mod head_start;
mod health;
mod inertia;
mod island;
mod joints;
mod leg;
mod links;
mod log;
mod passage;
mod paths;
mod periods;
mod presence;
mod profile;
mod readout;
mod rigid;
mod run;
mod scale;
mod sleepers;
mod slender;
mod solver;
mod start;
mod step;
mod traits;
mod unwrapped;
mod world;

pub use run::Objects;
