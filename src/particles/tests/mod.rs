mod neighbours;
mod reference;
mod replay;
mod support;
