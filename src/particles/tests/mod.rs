mod lone_touches;
mod neighbours;
mod reference;
mod replay;
mod sums;
mod support;
