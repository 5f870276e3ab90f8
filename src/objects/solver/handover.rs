//! Giving Rapier the contacts that we have found.
//!
//! Rapier sees each body as a plain ball that holds it, which serialises and pairs up cheaply. Where it would collide
//! two balls, the dispatcher hands it the bodies' patches, and the hook then gives those their place in the world.

use std::sync::{Arc, RwLock, RwLockReadGuard};

use arrayvec::ArrayVec;
use glam::DVec3;
use rapier3d_f64::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d_f64::math::Pose;
use rapier3d_f64::parry::query::details::NormalConstraints;
use rapier3d_f64::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, NonlinearRigidMotion, PersistentQueryDispatcher,
    QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection, TrackedContact, Unsupported,
};
use rapier3d_f64::parry::shape::{PackedFeatureId, Shape, SharedShape};
use rapier3d_f64::pipeline::{ContactModificationContext, PhysicsHooks};

use crate::objects::sorted;

/// The most points that Rapier takes in one manifold.
pub const POINTS_PER_PATCH: usize = 4;

/// A dispatcher is given only shapes, so a ball carries its mover's number in the lowest bits of its radius.
const NUMBER_BITS: u64 = (1 << 20) - 1;

/// Points with one normal between two of Rapier's bodies.
#[derive(Debug)]
pub struct Patch {
    pub movers: [usize; 2],
    pub friction: f64,
    pub normal: DVec3,
    pub points: ArrayVec<Handed, POINTS_PER_PATCH>,
    /// Its pair, and the place of its first point there.
    pub source: (usize, usize),
}

/// One point, with the impulses that the solver starts from.
#[derive(Debug)]
pub struct Handed {
    pub position: DVec3,
    pub gap: f64,
    pub impulse: f64,
    /// On the first side.
    pub shear: DVec3,
    /// A velocity of the first side's surface.
    pub steering: DVec3,
}

/// The patches of one substep, in the order of their sorted movers.
#[derive(Debug, Clone, Default)]
pub struct Handover(Arc<RwLock<Vec<Patch>>>);

pub fn ball(mover: usize, radius: f64) -> SharedShape {
    SharedShape::ball(f64::from_bits(radius.to_bits() & !NUMBER_BITS | mover as u64))
}

fn mover_of(shape: &dyn Shape) -> usize {
    shape.as_ball().map_or(usize::MAX, |ball| (ball.radius.to_bits() & NUMBER_BITS) as usize)
}

impl Handover {
    pub fn set(&self, mut patches: Vec<Patch>) {
        patches.sort_by_key(|patch| sorted(patch.movers));
        *self.0.write().expect("no holder panics") = patches;
    }

    pub fn patches(&self) -> RwLockReadGuard<'_, Vec<Patch>> {
        self.0.read().expect("no holder panics")
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Handover {
    fn contact_manifolds(
        &self,
        _: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        _: f64,
        manifolds: &mut Vec<ContactManifold>,
        _: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let (patches, movers) = (self.patches(), [mover_of(first), mover_of(second)]);
        let start = patches.partition_point(|patch| sorted(patch.movers) < sorted(movers));
        // Spare manifolds are emptied and never removed: Rapier's solver graph refers to them by their place.
        manifolds.iter_mut().for_each(|manifold| manifold.points.clear());
        for (place, patch) in
            patches[start..].iter().take_while(|patch| sorted(patch.movers) == sorted(movers)).enumerate()
        {
            if place == manifolds.len() {
                manifolds.push(ContactManifold::new());
            }
            let (manifold, is_swapped) = (&mut manifolds[place], patch.movers != movers);
            (manifold.subshape1, manifold.subshape2) = ((start + place) as u32, is_swapped.into());
            manifold.local_n1 = DVec3::Z;
            manifold.points.extend(patch.points.iter().map(|point| {
                let unknown = PackedFeatureId::UNKNOWN;
                let mut contact = TrackedContact::<ContactData>::new(DVec3::ZERO, DVec3::ZERO, unknown, unknown, 0.0);
                contact.data.warmstart_impulse = point.impulse;
                contact.data.warmstart_tangent_world = if is_swapped { -point.shear } else { point.shear };
                contact
            }));
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f64,
        _: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

impl PhysicsHooks for Handover {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let Some(rigid) = context.rigid_mut().filter(|rigid| !rigid.solver_contacts.is_empty()) else { return };
        let patch = &self.patches()[rigid.manifold.subshape1 as usize];
        let sign = if rigid.manifold.subshape2 == 1 { -1.0 } else { 1.0 };
        let normal = sign * patch.normal;
        (*rigid.normal, *rigid.friction, *rigid.restitution) = (normal, patch.friction, 0.0);
        for contact in rigid.solver_contacts.iter_mut() {
            // Rapier pushes halfway between the anchors.
            let point = &patch.points[contact.contact_indices()[0] as usize];
            contact.anchor1 = point.position - 0.5 * point.gap * normal;
            contact.anchor2 = point.position + 0.5 * point.gap * normal;
            (contact.dist, contact.tangent_velocity) = (point.gap, sign * point.steering);
        }
    }
}

/// Rapier asks none of these while it has no sensors and its own sweeps are off.
macro_rules! never_asked {
    ($($query:ident($($argument:ty),*) -> $answer:ty;)*) => {
        $(fn $query(&self, $(_: $argument),*) -> Result<$answer, Unsupported> { Err(Unsupported) })*
    };
}

impl QueryDispatcher for Handover {
    never_asked! {
        intersection_test(&Pose, &dyn Shape, &dyn Shape) -> ShapeIntersection;
        distance(&Pose, &dyn Shape, &dyn Shape) -> ShapeDistance;
        contact(&Pose, &dyn Shape, &dyn Shape, f64) -> Option<Contact>;
        closest_points(&Pose, &dyn Shape, &dyn Shape, f64) -> ClosestPoints;
        cast_shapes(&Pose, DVec3, &dyn Shape, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(&NonlinearRigidMotion, &dyn Shape, &NonlinearRigidMotion, &dyn Shape, f64, f64, bool)
            -> Option<ShapeCastHit>;
    }
}
