//! What an id image holds where there is no particle.

pub const BACKGROUND_ID: i32 = -1;
pub const TERRAIN_ID: i32 = -2;
pub const DOMAIN_ID: i32 = -3;
/// Object `n` has the id `FIRST_OBJECT_ID - n`.
pub const FIRST_OBJECT_ID: i32 = -4;
