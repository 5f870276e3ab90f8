//! A joint as the scene file has it.

use std::collections::BTreeMap;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::drive::{JointSpringSpec, MotorSpec};
use super::joint::{Joint, JointKind};
use crate::scene::advice::unknown;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, between, only_for, positive};
use crate::scene::objects::{Body, Filters, Motion, ObjectList, Scatter};
use crate::scene::values::{Dimensions, MAX_REACH, Vector};
use crate::state::ObjectId;

/// A rope may be shorter than the way between its anchors by this share, since people round. It is then just taut.
const ROPE_ROUNDING: f64 = 1e-3;
const NO_LIMITS: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Joins a dynamic object to another object, or to the world. Anchors and axes are in world coordinates at the start.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JointSpec {
    /// The joint's name, which no other joint may have.
    name: String,
    /// What motion the joint allows.
    #[serde(rename = "type")]
    kind: JointKindSpec,
    /// The name of a dynamic object, or of a part of one.
    a: String,
    /// The name of any object on another body. The two bodies do not collide. Default: the world.
    b: Option<String>,
    /// Where the joint holds `a`, in m. Default: the position of `a`.
    anchor: Option<Vector>,
    /// For a rope: where it holds `b`, in m. Default: the position of `b`.
    anchor_b: Option<Vector>,
    /// The direction that a hinge turns about, counter-clockwise, or that a slider moves along. A hinge in 2D needs
    /// none.
    axis: Option<Vector>,
    /// For a rope: the farthest that its anchors can be apart, in m. Default: their distance at the start.
    length: Option<f64>,
    /// The least and the greatest position: in degrees for a hinge, and in m for a slider. Default: none.
    limits: Option<[f64; 2]>,
    spring: Option<JointSpringSpec>,
    motor: Option<MotorSpec>,
}

/// The kinds of joint.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum JointKindSpec {
    /// Turning about the axis through the anchor.
    Hinge,
    /// Moving along the axis, without turning.
    Slider,
    /// Any turning about the anchor.
    Ball,
    /// No motion.
    Fixed,
    /// Any motion that keeps the two anchors within its length.
    Rope,
}

/// The objects that a joint may name.
pub(super) struct Joinable<'a> {
    list: &'a ObjectList,
    by_name: BTreeMap<&'a str, ObjectId>,
    scatters: &'a [Scatter],
}

impl<'a> Joinable<'a> {
    pub fn new(list: &'a ObjectList, scatters: &'a [Scatter]) -> Self {
        let by_name = ObjectId::enumerate(&list.objects).map(|(id, object)| (object.name.as_str(), id)).collect();
        Self { list, by_name, scatters }
    }

    fn find(&self, name: &str) -> Checked<ObjectId> {
        if let Some(&object) = self.by_name.get(name) {
            return Ok(object);
        }
        if self.scatters.iter().flat_map(|scatter| &scatter.members).any(|member| member.name() == name) {
            return Err(Fault::new(format!(
                "\"{name}\" is scattered, so its place is not known. List it under `objects` to join it"
            )));
        }
        if name == "world" || Filters::SCENERY.contains(&name) {
            return Err(Fault::new(format!("\"{name}\" is not an object. To join `a` to the world, leave `b` out")));
        }
        Err(unknown("object", name, self.by_name.keys()))
    }
}

impl JointSpec {
    pub(super) fn resolve(&self, joinable: &Joinable, context: &Context) -> Checked<Joint> {
        if self.name.is_empty() {
            return Err(Fault::at("name", "is empty. Give the joint a name"));
        }
        self.check_keys()?;
        let dimensions = context.dimensions;
        let (a, b) = self.ends(joinable)?;
        let position_of = |object: ObjectId| joinable.list.objects[object].start.position;
        let anchor = place(self.anchor.as_ref(), dimensions).within("anchor")?.unwrap_or(position_of(a));
        let anchor_b = match (self.kind, place(self.anchor_b.as_ref(), dimensions).within("anchor_b")?) {
            (JointKindSpec::Rope, given) => given
                .or(b.map(position_of))
                .ok_or_else(|| Fault::new("is a rope with only one end. Add `anchor_b`, or an object `b`"))?,
            _ => anchor,
        };
        let (anchor, anchor_b, shift) = across_periodic_side([anchor, anchor_b], a, b, joinable.list, context);
        let kind = match self.kind {
            JointKindSpec::Hinge => JointKind::Hinge,
            JointKindSpec::Ball if dimensions == Dimensions::Two => JointKind::Hinge,
            JointKindSpec::Ball => JointKind::Ball,
            JointKindSpec::Slider => JointKind::Slider,
            JointKindSpec::Fixed => JointKind::Fixed,
            JointKindSpec::Rope => JointKind::Rope,
        };
        let mut joint = Joint {
            name: self.name.clone(),
            kind,
            a,
            b,
            anchor,
            anchor_b,
            shift,
            axis: self.axis(dimensions)?,
            limits: match kind {
                JointKind::Rope => [f64::NEG_INFINITY, self.slack(anchor_b.distance(anchor + shift))?],
                _ => self.limits().within("limits")?.map(|limit| unit_of(kind) * limit),
            },
            spring: None,
            motor: None,
        };
        self.set_drives(&mut joint)?;
        Ok(joint)
    }

    /// Gives a joint the spring and the motor of this spec.
    pub(super) fn set_drives(&self, joint: &mut Joint) -> Checked<()> {
        self.check_keys()?;
        joint.spring = self.spring.map_or(Ok(None), |spring| spring.resolve(unit_of(joint.kind))).within("spring")?;
        joint.motor = self.motor.map_or(Ok(None), MotorSpec::resolve).within("motor")?;
        Ok(())
    }

    /// Refuses keys that would have no effect.
    fn check_keys(&self) -> Checked<()> {
        const AXIAL: &str = "a hinge or a slider. Change the `type`, or remove it";
        const ROPE: &str = "a rope. Change the `type`, or remove it";
        let has_axis = matches!(self.kind, JointKindSpec::Hinge | JointKindSpec::Slider);
        let is_rope = self.kind == JointKindSpec::Rope;
        only_for([
            ("axis", self.axis.is_some(), has_axis, AXIAL),
            ("limits", self.limits.is_some(), has_axis, AXIAL),
            ("spring", self.spring.is_some(), has_axis, AXIAL),
            ("motor", self.motor.is_some(), has_axis, AXIAL),
            ("anchor_b", self.anchor_b.is_some(), is_rope, ROPE),
            ("length", self.length.is_some(), is_rope, ROPE),
        ])
    }

    fn ends(&self, joinable: &Joinable) -> Checked<(ObjectId, Option<ObjectId>)> {
        let ObjectList { objects, bodies } = joinable.list;
        let a = joinable.find(&self.a).within("a")?;
        let b = self.b.as_deref().map(|name| joinable.find(name)).transpose().within("b")?;
        let is_dynamic = |object: ObjectId| bodies[objects[object].body].is_dynamic();
        if !is_dynamic(a) {
            let mend = if b.is_some_and(is_dynamic) { "Swap `a` and `b`" } else { "Give it \"motion\": \"dynamic\"" };
            return Err(Fault::at("a", format!("\"{}\" is not dynamic, so no joint can move it. {mend}", self.a)));
        }
        if let Some(b) = b.filter(|&b| objects[b].body == objects[a].body) {
            let message = format!(
                "\"{}\" is on the same body as `a`. Name an object that moves apart from it, or leave `b` out for the world",
                objects[b].name
            );
            return Err(Fault::at("b", message));
        }
        b.map_or(Ok(()), |b| check_appearance([a, b], joinable.list)).within("b")?;
        Ok((a, b))
    }

    fn axis(&self, dimensions: Dimensions) -> Checked<DVec3> {
        let is_planar_hinge = self.kind == JointKindSpec::Hinge && dimensions == Dimensions::Two;
        let axis = match (&self.axis, self.kind) {
            (None, JointKindSpec::Hinge | JointKindSpec::Slider) if !is_planar_hinge => {
                let example = if dimensions == Dimensions::Two { "[1, 0]" } else { "[0, 0, 1]" };
                return Err(Fault::new(format!("has no `axis`. Add one, such as {example}")));
            }
            (None, _) => DVec3::Z,
            (Some(Vector(numbers)), _) if is_planar_hinge => match numbers[..] {
                [0.0, 0.0, z] => DVec3::new(0.0, 0.0, z),
                _ => return Err(Fault::at("axis", "cannot lie in the plane: in 2D a hinge turns about z. Remove it")),
            },
            (Some(axis), _) => axis.resolve(dimensions).within("axis")?,
        };
        axis.try_normalize().ok_or_else(|| Fault::at("axis", "has no direction. Give it a length of about 1"))
    }

    fn limits(&self) -> Checked<[f64; 2]> {
        match self.limits {
            None => Ok(NO_LIMITS),
            Some([low, high]) if low > high => {
                Err(Fault::new(format!("has the greater limit first. Write [{high}, {low}]")))
            }
            Some([low, high]) if low > 0.0 || high < 0.0 => Err(Fault::new(format!(
                "leaves out 0, where the joint starts. Place `a` within its range, and count from there, as in [0, {}]",
                high - low
            ))),
            Some(limits) => Ok(limits),
        }
    }

    /// How much longer a rope is than the distance between its anchors.
    fn slack(&self, distance: f64) -> Checked<f64> {
        let Some(length) = self.length else {
            let no_length = || Fault::new("is a rope whose ends are in one place. Add a `length`, or move an anchor");
            return if distance > 0.0 { Ok(0.0) } else { Err(no_length()) };
        };
        between("length", positive("length", length)?, 0.0, MAX_REACH)?;
        if length < (1.0 - ROPE_ROUNDING) * distance {
            let message = format!(
                "is {length}, but the rope's anchors start {distance:.6} m apart. Make it longer, or move them closer"
            );
            return Err(Fault::at("length", message));
        }
        Ok((length - distance).max(0.0))
    }
}

/// Two dynamic objects are joined the short way round a periodic domain. This gives each anchor's image beside its own
/// object, and the shift that takes `a` beside `b`.
fn across_periodic_side(
    [anchor, anchor_b]: [DVec3; 2],
    a: ObjectId,
    b: Option<ObjectId>,
    ObjectList { objects, bodies }: &ObjectList,
    context: &Context,
) -> (DVec3, DVec3, DVec3) {
    let as_given = (anchor, anchor_b, DVec3::ZERO);
    let dynamic_b = b.filter(|&b| bodies[objects[b].body].is_dynamic());
    let Some((domain, b)) = context.domain.zip(dynamic_b) else { return as_given };
    let [of_a, of_b] = [a, b].map(|end| objects[end].start.position);
    let shift = domain.shift_towards(of_a, of_b);
    if shift == DVec3::ZERO {
        return as_given;
    }
    let beside_a = anchor + domain.shift_towards(anchor, of_a);
    let beside_b = if anchor == anchor_b { beside_a + shift } else { anchor_b + domain.shift_towards(anchor_b, of_b) };
    (beside_a, beside_b, shift)
}

/// Refuses a joint if one of its objects may move before the other appears. The anchors refer to where both start, so
/// the joint would snatch that object back.
fn check_appearance(ends: [ObjectId; 2], ObjectList { objects, bodies }: &ObjectList) -> Checked<()> {
    let moves_from = |end: ObjectId| match &bodies[objects[end].body] {
        Body { motion: Motion::Fixed, .. } => u64::MAX,
        Body { motion: Motion::Path(_), .. } => 0,
        Body { root, .. } => objects[*root].lifetime.appears,
    };
    let last = ends.into_iter().max_by_key(|&end| objects[end].lifetime.appears).expect("there are two");
    match ends.into_iter().find(|&end| moves_from(end) < objects[last].lifetime.appears) {
        None => Ok(()),
        Some(early) => Err(Fault::new(format!(
            "\"{}\" may have moved before \"{}\" appears, and a joint cannot catch it. Remove that `appear_at`, or let \
             two dynamic objects appear together",
            objects[early].name, objects[last].name
        ))),
    }
}

/// What a position of 1 in the file stands for, in radians or in metres.
fn unit_of(kind: JointKind) -> f64 {
    if kind.turns() { 1_f64.to_radians() } else { 1.0 }
}

fn place(given: Option<&Vector>, dimensions: Dimensions) -> Checked<Option<DVec3>> {
    match given.map(|vector| vector.resolve(dimensions)).transpose()? {
        Some(place) if place.abs().max_element() > MAX_REACH => {
            Err(Fault::new(format!("is past the limit of {MAX_REACH} m. Move it nearer to the origin")))
        }
        place => Ok(place),
    }
}
