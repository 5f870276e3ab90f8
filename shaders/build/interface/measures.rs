//! The layout of the measures' buffer, which `shaders/particles/measures.glsl` describes.

use crate::declaration::Item::{BindingPair, Choice, Float, Switches, Uint};
use crate::declaration::Switch::{Bool, Count};
use crate::declaration::{Interface, Scalar};

const OPEN_FLAGS: u32 = 12;
const MAX_MEASURES: u32 = 256;

pub fn measures() -> Interface {
    let switches = Switches {
        name: "MeasureSwitches",
        doc: "The measures that a scene has. No other result depends on them.",
        members: vec![
            Count("GRIDS", "The lattices of these four kinds lie in this order. Each bulk measure has a grid too."),
            Count("BULKS", ""),
            Count("HEAPS", ""),
            Count("MAPS", ""),
            Bool("HAS_LOADS", ""),
            Bool("HAS_SURFACES", ""),
            Bool("HAS_BARRIERS", ""),
        ],
    };
    let gauges = Choice {
        name: "GaugeCode",
        prefix: "GAUGE",
        stored_as: Scalar::Uint,
        doc: "What a gauge on a wall, the terrain or a solid does with each contact.",
        variants: vec![("LOAD", ""), ("SURFACE", "")],
    };
    let items = vec![
        BindingPair("MEASURES", "What the measures ask for, and their sums."),
        switches,
        gauges,
        Uint("SCALES_HEADER", 0, "The address of the four scales."),
        Uint("LOADS_HEADER", 4, "That of the loads' slots, their count, the count of stripes, and the sources' table."),
        Uint("LISTS_HEADER", 8, "That of the arrivals' count, their list, its room, and the run-outs."),
        Uint("OPEN_FLAGS", OPEN_FLAGS, "That of a word for each measure, which is 1 while its window is open."),
        Uint("LATTICES_START", OPEN_FLAGS + MAX_MEASURES, ""),
        Uint("LATTICE_WORDS", 20, ""),
        Uint("GAUGE_WORDS", 12, ""),
        Uint("FACET_WORDS", 16, "Three planes through its edges, and its own."),
        Uint("LOAD_WORDS", 16, "A force, a torque and a power, as sums of two words."),
        Uint("ARRIVAL_WORDS", 20, ""),
        Uint("CELL_AMOUNTS", 0, "The sums of a cell start with the count, the mass and the volume."),
        Uint("CELL_MOMENTUM", 3, ""),
        Uint("CELL_SQUARES", 6, "The diagonal of the momentum's flux."),
        Uint("CELL_PRODUCTS", 9, "Its parts xy, yz and zx."),
        Uint("CELL_VIRIAL", 12, ""),
        Uint("CELL_CONTACTS", 21, ""),
        Uint("CELL_SUMS", 22, "A cell of a bulk measure goes on with a count and a mass for each group."),
        Uint("HAS_STARTED", 1 << 31, "In a particle's marks: the maps have seen it."),
        Uint("VOXEL_HASH_Y", 0x9e37_79b1, "A voxel's bucket is its x, plus its y and z times these."),
        Uint("VOXEL_HASH_Z", 0x85eb_ca77, ""),
        Float("RUNOUT_UNITS", 4_294_967_296.0, "The counts in a run-out as long as the terrain, and in its square."),
        Float("WEAR_SHARE", 1.0 / 256.0, "A facet's sums run through the whole run, so their units are coarser."),
    ];
    Interface { name: "measures", items }
}
