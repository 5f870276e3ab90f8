//! Reading users' files, in whichever way their programs saved them.

#[cfg(test)]
pub mod damage;
mod excerpt;
mod numbers;
mod paths;
mod read;
#[cfg(test)]
mod tests;

pub use excerpt::excerpt;
pub use numbers::Numbers;
pub use paths::is_at_or_below;
pub use read::{MAX_TEXT_BYTES, MIB, from_bytes, open, read_bytes, read_text, read_text_up_to, unreadable};
