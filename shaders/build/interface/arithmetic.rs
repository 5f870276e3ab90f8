//! The shader that tests a device's arithmetic.

use crate::declaration::Interface;
use crate::declaration::Item::{Binding, Uint};

pub fn arithmetic() -> Interface {
    let items = vec![Uint("WORKGROUP_SIZE", 64, "The trials, which make up one workgroup."), Binding("TRIALS", "")];
    Interface { name: "arithmetic", items }
}
