//! The exit statuses other than success. A higher one is graver.

use crate::error::Error;

/// A check or an expectation failed.
pub const FAILED: u8 = 1;
pub const BAD_INPUT: u8 = 2;
/// There is no device, the simulation blew up, or the disk is full.
pub const COULD_NOT_RUN: u8 = 3;
/// This is what shells report after Ctrl-C: 128 plus the number of SIGINT.
pub const INTERRUPTED: u8 = 130;

pub fn status_of(error: &Error) -> u8 {
    match error {
        Error::Input(_) => BAD_INPUT,
        Error::Run(_) => COULD_NOT_RUN,
    }
}
