//! What the device holds for each particle.
//!
//! To add an attribute, add a column to `state` if a substep both reads it from neighbours and changes it, and
//! otherwise to `store`. It then has memory, starts as zero in placed and emitted particles, moves in a sort, and
//! goes through checkpoints. Shaders load and save it by name, and the host gets and sets it by name.
//!
//! Put a new column behind a switch with `when`. Other scenes then pay nothing, and their checkpoints keep their bytes.

use crate::declaration::{Access, ColumnSet, Interface, Item, NOTHING, column};

pub fn particle_columns() -> Interface {
    let sets = vec![state(), store(), binned(), boundary_sums(), sphere_sums(), census(), shown()];
    // Released checkpoints have this order. Any other saved attribute follows, in the order of its declaration.
    let saved_first = vec![
        "links.id",
        "links.group",
        "tile.index",
        "head.position",
        "head.radius",
        "motion.inverse_mass",
        "motion.velocity",
        "turning.spin",
    ];
    Interface { name: "particle_columns", items: vec![Item::Columns { sets, saved_first }] }
}

fn state() -> ColumnSet {
    let columns = vec![
        column("head", "All that it takes to tell whether two particles touch.")
            .holds("uvec3", "position", "Counts within a tile: see `space.glsl`.")
            .holds("float", "radius", "Negative once the particle has been removed.")
            .in_2d(["position.x", "position.y", "material", "radius"]),
        column("motion", "")
            .holds("vec3", "velocity", "Half a substep behind the position.")
            .holds("float", "inverse_mass", "0 for a fixed particle.")
            .in_2d(["velocity.x", "velocity.y", "spin.z", "inverse_mass"]),
        column("turning", "")
            .holds("vec3", "spin", "Half a substep behind the position.")
            .holds_unsaved("uint", "material", "That of the particle's group.")
            .only_in_3d(),
        column("yielding", "How easily a clump gives way at this sphere: see `felt_mass.glsl`.")
            .holds("uvec3", "levers", "")
            .holds("uint", "sharers", "It is 0 unless the sphere is in a clump that can move.")
            .when("HAS_CLUMPS"),
    ];
    let doc = "The moving state. There are two copies, which swap after each substep.";
    ColumnSet { name: "state", doc, access: Access::WholeParticle, columns }
}

fn store() -> ColumnSet {
    let columns = vec![
        column("anchor", "What the last rebuild found. Its lists hold while each particle stays near its anchor.")
            .holds_unsaved("uvec3", "position", "A little ahead of where the particle was then.")
            .holds_unsaved(
                "uint",
                "neighbours",
                "The length of its list, its last contacts, and the bit `NEAR_BOUNDARY`.",
            )
            .in_2d(["position.x", "position.y", NOTHING, "neighbours"]),
        column("tile", "")
            .holds("ivec3", "index", "The tile that holds the anchor.")
            .holds_unsaved("uint", "memory_block", "Where the pool has its other contacts with boundaries, or 0.")
            .in_2d(["index.x", "index.y", NOTHING, "memory_block"]),
        column("links", "")
            .holds("uint", "id", "")
            .holds("uint", "group", "")
            .holds_unsaved("uint", "block", "Where the pool has the rest of its neighbour list, or 0.")
            .holds_unsaved("uint", "near_flags", "Which boundaries are near: see `boundaries.glsl`."),
        column("near_solids", "The indices of the near solids, two to a word.").when("HAS_SOLIDS").uncleared(),
        column(
            "near_mesh",
            "The triangles that the particle can reach on one solid, as `triangle_list.glsl` holds them.",
        )
        .holds_unsaved("uvec3", "late", "")
        .holds_unsaved("uint", "source", "That solid, or `NO_SOURCE`.")
        .when("HAS_SOLID_MESHES")
        .uncleared(),
        column("near_triangles", "The early part of that list.").when("HAS_SOLID_MESHES").uncleared(),
        column("journey", "What the maps and the barriers know of the particle.")
            .holds("vec3", "start", "In metres from the origin of space.")
            .holds("uint", "marks", "A bit for each barrier that it has met, and `HAS_STARTED`.")
            .when("FOLLOWS_ROCKS"),
        column("trail", "").holds("vec3", "end", "Where the maps last saw it.").when("FOLLOWS_ROCKS"),
        column("clump_part", "The particle's place in a clump: see `clumps.glsl`.")
            .holds("uint", "row", "That of its sphere in the shapes, or `NO_SHAPE`.")
            .holds_unsaved("uint", "leader", "The index of the clump's first sphere.")
            .holds_unsaved("uint", "next", "That of its next sphere, or `END_OF_LIST`.")
            .when("HAS_CLUMPS"),
        column("clump_head", "This and the next two describe a whole clump. Only its leader has them.")
            .holds("uvec3", "position", "That of its centre of mass.")
            .holds("float", "radius", "That of a sphere of the same volume.")
            .when("HAS_CLUMPS"),
        column("clump_motion", "").holds("vec3", "velocity", "").when("HAS_CLUMPS"),
        column("clump_turning", "")
            .holds("vec3", "momentum", "Its angular momentum, as the spin that this would give to that sphere.")
            .when("HAS_CLUMPS"),
        column("attitude", "How a grain is turned: see `attitude.glsl`.")
            .holds("ivec4", "counts", "")
            .when("HAS_ATTITUDES"),
        // A checkpoint lists the springs of the contacts that exist, apart from the particles' rows.
        column("boundary_sliding", "The first contact with a boundary: see `boundary_memory.glsl`.")
            .when("HAS_BOUNDARIES"),
        column("boundary_rolling", "Its rolling spring.").when("HAS_BOUNDARIES").when("ROLLING").uncleared(),
        column("neighbour_list", "See `neighbour_lists.glsl`.").repeated_by("LIST_RECORDS").uncleared(),
        column("contact_history", "The springs of the contacts with the first listed neighbours.")
            .repeated_by("HISTORY_COLUMNS")
            .uncleared(),
    ];
    let doc = "What lasts from one substep to the next, and has one copy.";
    ColumnSet { name: "store", doc, access: Access::Lasting("store"), columns }
}

fn binned() -> ColumnSet {
    let columns = vec![
        column("sorted_head", "In the grid's order, each particle's anchor and radius.")
            .holds("uvec3", "position", "")
            .holds("float", "radius", ""),
        column("sorted_cell", "In the grid's order, which particle that is.")
            .holds("uint", "tagged_index", "Its index, with its level in the bits above.")
            .holds("ivec3", "cell", ""),
        column("bin", "By index, where each particle has been counted.")
            .holds("uint", "rank", "How many came into its bucket before it. A sort puts its new index here.")
            .holds("ivec3", "cell", ""),
    ];
    let doc = "What a rebuild works with.";
    ColumnSet { name: "binned", doc, access: Access::ShortLived("binned"), columns }
}

/// These lie in the records that the particle's own thread is about to write, and so cost no memory and no cache line.
/// They go through the binding of `next`, because a compiler may assume that two bindings do not overlap.
fn boundary_sums() -> ColumnSet {
    let columns = vec![
        column("boundary_force", "")
            .holds("vec3", "force", "In the units of `forces.glsl`, as are the load and the torque.")
            .holds("float", "tally", "The load in a census, and otherwise the count of the contacts."),
        column("boundary_torque", "").holds("vec3", "torque", "").holds(
            "float",
            "deepest",
            "The deepest overlap, or a negative number if a contact was violent.",
        ),
        column("boundary_counts", "In a census, how many boundaries of each kind the particle touches.")
            .holds("uint", "terrain", "")
            .holds("uint", "objects", "")
            .holds("uint", "walls", ""),
    ];
    let doc = "The first part of a substep's work on a particle: its contacts with boundaries.";
    ColumnSet { name: "boundary_sums", doc, access: Access::ShortLived("next"), columns }
}

/// These take the place of the sums over boundaries, once the particle's own thread has read those.
fn sphere_sums() -> ColumnSet {
    let columns = vec![
        column("sphere_force", "").holds("vec3", "force", "").holds(
            "float",
            "tally",
            "Its load in a census, and otherwise its count of contacts.",
        ),
        column("sphere_torque", "").holds("vec3", "torque", "").holds(
            "float",
            "tally",
            "Its deepest overlap in a census, and otherwise its count of contacts with boundaries.",
        ),
    ];
    let doc = "What all the contacts of a clump's sphere add up to, in the units of `forces.glsl`.";
    ColumnSet { name: "sphere_sums", doc, access: Access::ShortLived("next"), columns }
}

fn census() -> ColumnSet {
    let columns = vec![
        column("census_motion", "").holds("vec3", "velocity", "At the same time as the position.").holds(
            "float",
            "load",
            "The sum of the magnitudes of the normal forces.",
        ),
        column("census_turning", "").holds("vec3", "spin", "At the same time as the position.").holds(
            "float",
            "deepest",
            "The deepest overlap.",
        ),
        column("census_counts", "How many things of each kind the particle touches.")
            .holds("uint", "particles", "Each pair is counted by one of its two.")
            .holds("uint", "terrain", "")
            .holds("uint", "objects", "")
            .holds("uint", "walls", ""),
    ];
    let doc = "What a census works out for each particle, in place of its next state.";
    ColumnSet { name: "census", doc, access: Access::ShortLived("next"), columns }
}

fn shown() -> ColumnSet {
    let columns = vec![
        column("shown_coarse", "").holds("vec3", "position", "").holds("float", "radius", ""),
        column("shown_fine", "").holds("vec3", "position", "").holds("uint", "id", ""),
        column("shown_look", "")
            .holds("uint", "group", "")
            .holds("float", "speed", "")
            .holds("float", "load", "")
            .holds("float", "of_grain", ""),
    ];
    let doc = "What frames are drawn from, in place of a census. `src/state/shown.rs` has the same records.";
    ColumnSet { name: "shown", doc, access: Access::ShortLived("next"), columns }
}
