//! The `objects` and `scatter` sections.

mod amend;
mod axes;
mod body;
mod copies;
mod copies_spec;
mod filter;
mod flatten;
mod list;
mod mass;
mod object;
mod scatter;
mod scatter_spec;
mod spec;
#[cfg(test)]
mod tests;
mod words;

pub use amend::amend;
pub use body::{Body, Motion};
pub use filter::{Crowd, Filters};
pub use list::ObjectList;
pub use object::{Detection, Lifetime, Object, Role};
pub use scatter::{DrawnKind, Scatter, ScatterShapes};
pub use scatter_spec::ScatterSpec;
pub use spec::ObjectSpec;

use super::context::Context;
use super::fault::{Checked, Within};
use flatten::{CopyInfo, ListBuilder};
use words::KnownWords;

pub fn resolve(
    object_specs: &[ObjectSpec],
    scatter_specs: &[ScatterSpec],
    context: &Context,
) -> Checked<(ObjectList, Vec<Scatter>)> {
    let mut builder = ListBuilder::new(context);
    for (index, spec) in object_specs.iter().enumerate() {
        let added = match &spec.copies {
            Some(copies) => copies.add(spec, &mut builder, context),
            None => builder.add_root(spec, CopyInfo::default()),
        };
        added.within(index).within("objects")?;
    }
    let mut scatters = Vec::new();
    for (index, spec) in scatter_specs.iter().enumerate() {
        scatters.push(spec.resolve(&mut builder, context).within(index).within("scatter")?);
    }
    let listed = builder.finish();

    // A filter may name an object that comes later, so the filters are checked once every name is known.
    let words = KnownWords::of(&listed, &scatters);
    for (index, spec) in object_specs.iter().enumerate() {
        words.check(spec).within(index).within("objects")?;
    }
    for (index, spec) in scatter_specs.iter().enumerate() {
        words.check(&spec.template()).within(index).within("scatter")?;
    }
    Ok((listed, scatters))
}
