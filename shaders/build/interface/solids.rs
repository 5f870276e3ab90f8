//! Shapes and terrain on the device, and the two shaders that only ask questions about them.

use crate::declaration::Item::{Binding, Choice, Flags, Float, Int, Switches, Uint};
use crate::declaration::Switch::Bool;
use crate::declaration::{Interface, Scalar};

pub fn solids() -> Interface {
    let items = vec![
        Binding("SHAPES", ""),
        Binding("MESH_NODES", "The bounding-volume trees of all the meshes."),
        Binding("MESH_TRIANGLES", ""),
        Binding("GROUND", "The heightmap's size and spacing."),
        Binding("HEIGHTS", "The heights, and behind them the roughness of each material and the types of ground."),
        Uint("GROUND_TYPE_BITS", 6, "The bits in which a cell of ground names its material. Four cells share a word."),
        Uint("INDEX_ZERO", 0x4000_0000, "The bits of the float that stands for the index 0 in a table."),
        Float("HOLE", -1e18, "The height of a hole in the terrain, since drivers need not keep NaN."),
        Choice {
            name: "ShapeCode",
            prefix: "SHAPE",
            stored_as: Scalar::Float,
            doc: "A kind of shape.",
            variants: vec![
                ("CAPSULE", "A sphere is a capsule of no height."),
                ("BOX", ""),
                ("CYLINDER", ""),
                ("TUBE", ""),
                ("MESH", "A hull is a mesh too."),
            ],
        },
        Switches {
            name: "ShapeSwitches",
            doc: "The kinds of shape that a scene has. The rest are compiled out.",
            members: vec![
                Bool("HAS_CAPSULES", ""),
                Bool("HAS_BOXES", ""),
                Bool("HAS_LATHED", "Cylinders and tubes."),
                Bool("HAS_DATUMS", "Some mesh is measured from another point than its solid's origin."),
                Bool("HAS_MESHES", ""),
            ],
        },
    ];
    Interface { name: "solids", items }
}

pub fn probe() -> Interface {
    let items = vec![
        Uint("WORKGROUP_SIZE", 64, ""),
        Binding("PROBES", ""),
        Int("TERRAIN", -1, "The target that stands for the terrain. Any other is the index of a shape."),
    ];
    Interface { name: "probe", items }
}

pub fn vertex_test() -> Interface {
    let items = vec![
        Uint("WORKGROUP_SIZE", 64, "The samples in one job."),
        Binding("JOBS", ""),
        Binding("SAMPLES", ""),
        Binding("VERDICTS", ""),
        Int("TERRAIN", -1, "The target that stands for the terrain. One that is not negative is the index of a shape."),
        Int("WALL", -2, "The target that fills the side of its frame where z is negative."),
        Flags {
            module: "verdict",
            doc: "The bits of a verdict.",
            bits: vec![("HIT", "A sample lies inside the target."), ("CUT_SHORT", "The driver ended a search early.")],
        },
    ];
    Interface { name: "vertex_test", items }
}
