//! The particle solver's buffers, switches, flags and constants.

use crate::declaration::Item::{self, Binding, BindingPair, Choice, Flags, Float, Switches, Uint};
use crate::declaration::Switch::{Bool, Count};
use crate::declaration::{Interface, Scalar};

const TERRAIN_SOURCE: u32 = 6;
const MAX_TRIED_SUPPORTS: u32 = 24;
const MAX_TRIED_JOINTS: u32 = 4;
const RECORDS_PER_SUPPORT: u32 = 3;
const RECORDS_PER_JOINT: u32 = 13;
const MOBILITY_SUPPORTS: u32 = 6;
const MOBILITY_JOINTS: u32 = MOBILITY_SUPPORTS + RECORDS_PER_SUPPORT * MAX_TRIED_SUPPORTS;

pub fn particles() -> Interface {
    let items = [buffers(), switches(), choices(), flags(), constants()].into_iter().flatten().collect();
    Interface { name: "particles", items }
}

fn buffers() -> Vec<Item> {
    vec![
        Binding("PARAMS", "The scene's constants."),
        Binding("CONTROL", "The state of the pipeline."),
        Binding("LAUNCHES", "The sizes of the dispatches that the device decides on."),
        Binding("PAIRS", "The contact parameters of each pair of materials."),
        BindingPair("CURRENT", "The particles' moving state before this substep."),
        BindingPair("NEXT", "What this substep works out for each particle."),
        BindingPair("STORE", "The particles' lasting columns, and then the pool for what few of them need."),
        BindingPair("GRID", "The counts and starts of the grid's buckets, and the partial sums between the two."),
        BindingPair("BINNED", "The particles in the grid's order, during a rebuild."),
        BindingPair("NEAR_LIST", "The indices of the particles that are near a boundary."),
        BindingPair("DEFERRED_LIST", "The indices of those that `lone_touches.comp` has left to the boundary stage."),
        BindingPair("OLD_INDICES", "During a sort, the old index of the particle that goes to each new one."),
        BindingPair("STAGING", "During a sort, the columns that are on their way to the new order."),
        Binding("LISTED", "The contacts that a census has listed."),
        Binding("FIELDS", "The force fields during this step."),
        Binding("SOLIDS", "The objects that particles meet, as they stand at this substep."),
        Binding("TALLIES", "The loads on each solid, and what has passed through it."),
        Binding("SOLID_TREE", "A bounding-volume tree over the boxes that the solids sweep in this step."),
        Binding("LATTICES", "Where the periodic images of the terrain and of each solid lie in this step."),
        Binding("GROUPS", "How many particles each group has gained and lost."),
        Binding("GROUP_SAMPLES", "The sums over each group in a sample."),
        Binding("OCCUPANCIES", "What is inside each sensor and sink in a sample."),
        Binding("OFFERS", "The places that an emitter offers."),
        Binding("EMISSION", "What that emitter has to do."),
        Binding("BODIES", "The bodies as the step begins."),
        Binding("PROGRESS", "What has happened to each body since."),
        Binding("WAYPOINTS", "The bodies on paths that are not steady in this step, after each of some substeps."),
        Binding("PAST_POSES", "Where each sensor and sink stood one substep ago, if any of them moves."),
        Binding("MOBILITIES", "How freely each solid of a light body gives way, and how each solid's surface moves."),
        Binding("MOUNTS", "Where each solid sits on its body."),
        Binding("SUPPORTS", "The points that the bodies rest on."),
        Binding("MEMBERSHIPS", "Each body's place in a linked set, if the scene has any."),
        Binding("LINKS", "The points at which the bodies of those sets touch something, or may in this step."),
        Binding("LINK_STATES", "What has happened at each of them since the step began."),
        Binding("JOINTS", "The joints of those sets."),
        Binding("JOINT_PROGRESS", "What has happened at each joint since the step began."),
        Binding("SEEN_LOADS", "Each solid's summed force and torque as of the last substep."),
        Binding("CLUMP_SHAPES", "The spheres of each shape of clump."),
        BindingPair("CLUMP_LIST", "The index of each clump's leader."),
        BindingPair("BONDS", "The bonds, and where the grains are that they join."),
    ]
}

fn switches() -> Vec<Item> {
    vec![
        Switches {
            name: "SceneSwitches",
            doc: "The parts of the shaders that a scene uses. The rest are compiled out.",
            members: vec![
                Bool("PLANAR", "The scene is 2D."),
                Bool("HERTZ", "The contact law is Hertz-Mindlin, and not linear."),
                Bool("ROLLING", "Some contact has rolling friction."),
                Bool("COHESION", ""),
                Bool("ADHESION", ""),
                Bool("HAS_CLUMPS", "Some grains are made of several spheres."),
                Bool("HAS_BONDS", ""),
                Bool("HAS_ATTITUDES", "It matters how grains are turned, as it does for clumps and for bonds."),
                Bool("MIXED_MATERIALS", "The particles are not all of one material."),
                Bool("PERIODIC", ""),
                Bool("HAS_BOUNDARIES", "Particles can touch something other than each other."),
                Bool("HAS_TERRAIN", ""),
                Bool("HAS_GROUND_TYPES", "The terrain's material differs from place to place."),
                Bool("HAS_ROUGHNESS", "Some of the terrain is rough."),
                Bool("HAS_SOLIDS", ""),
                Bool("HAS_SOLID_MESHES", "Some solid that stops particles is a mesh or a hull."),
                Bool("HAS_FIELDS", ""),
                Bool("HAS_WAYPOINTS", "Some solid is on a path whose velocity or spin can change within a step."),
                Bool("HAS_LIGHT_BODIES", "Some body is light beside the heaviest particle."),
                Bool("HAS_LINKED_SETS", "Some body that particles meet is light, or is held by a joint."),
                Bool("HAS_JOINTS", "A linked set may have joints."),
                Bool("HAS_BELTS", "The surface of some object moves along it."),
                Bool("HAS_SENSORS", "Some solid is a sensor or a sink."),
                Bool("HAS_MOVING_SENSORS", ""),
                Bool("HAS_EMITTERS", ""),
                Bool("FOLLOWS_ROCKS", "The scene has a map or a barrier."),
                Count("GRID_SECTIONS", "One for the ordinary groups together, and one for each independent group."),
                Count("COLUMN_SLOTS", "The neighbours that fit in a particle's columns. The rest go to the pool."),
                Count("LIST_RECORDS", "The records that hold their indices, four to each."),
                Count("HISTORY_RECORDS", "The records in one contact's history: one for each spring."),
                Count("HISTORY_COLUMNS", "The records that hold the histories of all the slots in the columns."),
            ],
        },
        Switches {
            name: "StorageSwitches",
            doc: "How the particles lie in memory. No result depends on it.",
            members: vec![
                Count("LEVELS", "The classes of size, each with a grid of its own."),
                Count("STATE_WIDTH", "The records that each particle has in the moving state."),
                Count("STORE_WIDTH", "The records that each particle has in the store's columns."),
                Count("STATE_PARTS", "The buffers that each state is split into."),
                Count("STORE_PARTS", "The same for the store."),
                Bool("OVERSIZE_STATE", "A state is larger than a storage buffer may be, so it is written as texels."),
                Bool("OVERSIZE_STORE", "The same for the store."),
                Bool("OVERSIZE_BONDS", "The same for the bonds."),
            ],
        },
        Switches {
            name: "WorkSwitches",
            doc: "How the work is divided among shaders and threads. No result depends on it.",
            members: vec![
                Count("ROW_WORKGROUPS", "The most workgroups in one row of a dispatch."),
                Bool("FUSES_WALLS", "The substep works out the contacts with walls too, which saves a dispatch."),
                Bool(
                    "TRIES_LONE_TOUCHES",
                    "`lone_touches.comp` runs first, and the boundary stage takes only the rest.",
                ),
                Bool("SHARES_CONTACTS", "The lanes of a subgroup help each other with their contacts."),
                Bool("SKIPS_BRANCHES", "The driver is a lavapipe that skips a branch which no lane takes."),
                Bool("PREFETCHES", "The particles overflow a CPU's caches, so the substep fetches them ahead."),
            ],
        },
    ]
}

fn choices() -> Vec<Item> {
    vec![
        Choice {
            name: "LaunchSize",
            prefix: "LAUNCH",
            stored_as: Scalar::Uint,
            doc: "The rows of `LAUNCHES`, by which the device decides how many threads a dispatch has.",
            variants: vec![
                ("PARTICLES", "A thread for each particle."),
                ("TEAMS", "A team of threads for each particle."),
                ("SAMPLE", "A thread for each `SAMPLED_PER_THREAD` particles."),
                ("NEAR", "A thread for each particle that is near a boundary."),
                ("DEFERRED_EVEN", "A thread for each of those that a substep with an even clock has deferred."),
                ("DEFERRED_ODD", ""),
                (
                    "CHECK",
                    "One thread, if a check of the lists would change anything. Only the software build keeps it.",
                ),
                ("REBUILD_PARTICLES", "A thread for each particle, if a rebuild is due."),
                ("REBUILD_RUNS", "A thread for each run of buckets, if a rebuild is due."),
                ("REFRESH_PARTICLES", "A thread for each particle, if the near list is due for a refresh."),
            ],
        },
        Choice {
            name: "BodyTask",
            prefix: "BODIES",
            stored_as: Scalar::Uint,
            doc: "What `bodies.comp` does to each body before it places the body's solids.",
            variants: vec![
                ("START_STEP", "Takes the motion that the host has given it."),
                ("ADVANCE", "Moves it through one substep."),
                ("PLACE", "Nothing. This only hands a new allowance on to the solids."),
            ],
        },
        Choice {
            name: "RoleCode",
            prefix: "ROLE",
            stored_as: Scalar::Float,
            doc: "What an object does to particles.",
            variants: vec![("SOLID", "Stops them."), ("SENSOR", "Counts them."), ("SINK", "Counts and removes them.")],
        },
        Choice {
            name: "JointCode",
            prefix: "JOINT",
            stored_as: Scalar::Uint,
            doc: "A kind of joint.",
            variants: vec![
                ("HINGE", "A fixed joint is one whose limits leave it no room."),
                ("SLIDER", ""),
                ("BALL", ""),
                ("ROPE", ""),
            ],
        },
        Choice {
            name: "GroupSum",
            prefix: "SUM",
            stored_as: Scalar::Uint,
            doc: "The rows of four in `GroupSample::sums`. A weighted sum has a row of whole and one of fine parts.",
            variants: vec![
                ("WHOLE_POSITION", "The offset from the lowest tile, and then the mass."),
                ("FINE_POSITION", ""),
                ("WHOLE_VELOCITY", "The velocity, and then its square."),
                ("FINE_VELOCITY", ""),
                ("WHOLE_SPIN", "The spin, and then its square times that of the radius."),
                ("FINE_SPIN", ""),
                ("CONTACTS", "With particles, the terrain, objects and walls."),
                ("COUNTS", "The particles, those below the ground, and the two words of their hash."),
                ("OFF_MAP", "The particles that have no ground under or over them, and three spare sums."),
            ],
        },
        Choice {
            name: "BondColumn",
            prefix: "BOND",
            stored_as: Scalar::Uint,
            doc: "The records of each bond. The last four are worked out in every substep.",
            variants: vec![
                ("ENDS", "The ids of its two grains, its `BondFate`, and the clock at which it met that."),
                ("FIRST_FRAME", "The rotation from the beam's frame, whose x runs along it, to its first grain's."),
                ("SECOND_FRAME", ""),
                ("SPRINGS", "Its length at rest, and its stiffnesses against stretching, bending and twisting."),
                ("SUNK", "Once it has broken, the overlap that its grains' contact does not count."),
                ("LIMITS", "Its damping time, one over its radius, and its two strengths times its area."),
                ("FORCE", "On its first grain, and then its tension."),
                ("FIRST_TORQUE", "On its first grain, and then its greatest tensile stress times its area."),
                ("SECOND_TORQUE", "The same with its second grain, and its greatest shear stress."),
                ("CHORD", "From its first grain to its second. Only the measures have it worked out."),
            ],
        },
        Choice {
            name: "BondFate",
            prefix: "FATE",
            stored_as: Scalar::Uint,
            doc: "What has become of a bond.",
            variants: vec![("INTACT", ""), ("BROKEN", ""), ("GONE", "One of its grains has been removed.")],
        },
        Choice {
            name: "FieldCode",
            prefix: "FIELD",
            stored_as: Scalar::Float,
            doc: "A kind of force field.",
            variants: vec![("OFF", ""), ("ATTRACT", ""), ("SWIRL", ""), ("WIND", "")],
        },
    ]
}

fn flags() -> Vec<Item> {
    vec![
        Flags {
            module: "flag",
            doc: "The bits of `PushConstants::flags`.",
            bits: vec![
                ("FORCE_REBUILD", "The neighbour lists are rebuilt, whether or not a particle has asked for that."),
                ("REFRESH_NEAR", "The objects have changed, so the near list is made again."),
                ("ONLY_ANCHORS", "No particle can meet another, so the rebuild makes no grid."),
                ("JUST_SORTED", "A sort has dropped the removed particles, so the count has changed."),
                ("CHECK_FOLLOWS", "The neighbour lists are checked before the next substep."),
                ("STEP_ENDS", "The next substep starts a step."),
                ("CENSUS", "The contacts are only measured, between two steps."),
                ("MEASURE_LOADS", "The loads on every object are wanted, and not only those that move one."),
                ("MEASURE_GRIDS", "The grids take a snapshot in this substep."),
                ("MEASURE_DEPOSITS", "This census also finds where on the maps the particles lie."),
                ("SHOW_BONDS", "The frame is coloured by what has become of the bonds."),
            ],
        },
        Flags {
            module: "halt",
            doc: "The bits of `Control::halt_reasons`. The host sees to the first four, and replays from the halt.",
            bits: vec![
                ("STORE_FULL", "The pool has no room for a block."),
                ("LISTS_STALE", "A particle has used up its half of the skin between two checks."),
                ("BODY_STRAYED", "A body has moved farther than the near list allows for."),
                ("FIRST_DEEP", "An overlap has grown deep for the first time."),
                ("BLOWN_UP", "A force or a speed is beyond what any stable contact gives."),
                ("LIST_TOO_LONG", "A particle has more neighbours than its anchor can count."),
                ("SEARCH_CUT", "The driver has ended a loop early."),
                ("BOND_TOO_LONG", "A bond has been stretched to where positions would wrap."),
            ],
        },
    ]
}

fn constants() -> Vec<Item> {
    vec![
        Uint("WORKGROUP_SIZE", 128, ""),
        Uint("SMALL_WORKGROUP_SIZE", 32, "For the shaders that have few threads, with much work in each."),
        Uint("SHARING_LANES", 8, "The lanes of a subgroup, if they help each other with their contacts."),
        Uint("TEAM_SIZE", 16, "The threads that share one particle's substep in a small scene on a GPU."),
        Uint("HALTED", 1 << 31, "In `Control::halt_clock`: the bits below are those of a clock."),
        Uint("MAX_LEVELS", 8, ""),
        Uint("SECTION_RECORDS", 16, "The records that hold a byte for each group, which is its section of the grid."),
        Uint("MAX_SUPPORTS", 8, "The most points that hold up a body that is in no linked set."),
        Uint("MAX_TRIED_SUPPORTS", MAX_TRIED_SUPPORTS, "The most that a push on a light body is tried against."),
        Uint("MAX_TRIED_JOINTS", MAX_TRIED_JOINTS, "The same for its joints."),
        Uint("END_OF_LIST", u32::MAX, "In place of a body, a particle, or the end of a link: there is none."),
        Uint("LIGHT_BODY_PARTICLES", 100, "A dynamic body is light if it weighs less than this many of a particle."),
        Uint("RECORDS_PER_SUPPORT", RECORDS_PER_SUPPORT, "This and the next four lay out a row: see `supports.glsl`."),
        Uint("RECORDS_PER_JOINT", RECORDS_PER_JOINT, ""),
        Uint("MOBILITY_SUPPORTS", MOBILITY_SUPPORTS, ""),
        Uint("MOBILITY_JOINTS", MOBILITY_JOINTS, ""),
        Uint("MOBILITY_RECORDS", MOBILITY_JOINTS + RECORDS_PER_JOINT * MAX_TRIED_JOINTS, ""),
        Uint("NO_COURSE", u32::MAX, "In a body: it has no waypoints in this step."),
        Uint("RUN_LENGTH", 64, "The buckets that one thread of the prefix sum takes."),
        Uint("BLOCK_RUNS", 64, "The runs of buckets that share one partial sum."),
        Uint("SAMPLED_PER_THREAD", 64, "The particles that one thread sums. 32 bits hold their sums."),
        Float("SAMPLE_UNITS", 2_097_152.0, "What the largest possible term of a sample counts as."),
        Uint("STAGED_RECORDS", 3, "The records of each particle that the sort moves at a time."),
        Uint("BOUNDARY_HISTORIES", 4, "The contacts with boundaries that a particle remembers."),
        Uint(
            "NEIGHBOUR_COUNT_BITS",
            19,
            "In an anchor: the bits that count the neighbours. The next ones mark contacts.",
        ),
        Uint("NEAR_BOUNDARY", 1 << 31, "In an anchor's count of neighbours: the particle is on the near list."),
        Uint("TERRAIN_SOURCE", TERRAIN_SOURCE, "The sources before it are the low and high sides of x, y and z."),
        Uint("FIRST_SOLID_SOURCE", TERRAIN_SOURCE + 1, ""),
        Uint("SIDES_AND_TERRAIN", (2 << TERRAIN_SOURCE) - 1, "A bit for each source that is not a solid."),
        Uint("SOLID_INDEX_BITS", 16, "The bits in which a particle's list of near solids names one."),
        Uint("NO_SHAPE", 0, "In place of a row of the clumps' shapes: the particle is a grain by itself."),
        Uint("RECORDS_PER_SPHERE", 4, "In one such row: see `clumps.glsl`."),
        Float("ATTITUDE_COUNTS", 1_073_741_824.0, "What 1 counts as in the quaternion of an attitude."),
        Uint("BOUNDARY_PARTNER", 1 << 31, "In a listed contact: the partner is a source, and not a particle."),
    ]
}
