//! Keeping an island's members inside a domain with periodic sides.

use glam::IVec3;

use super::data::Island;

impl Island<'_> {
    /// Brings the members whose centres have left by a periodic side back in by the opposite one.
    pub(super) fn wrap(&mut self) {
        let Some(periods) = &self.world.periods else { return };
        let images: Vec<IVec3> =
            self.members.iter().map(|member| periods.image_inside(member.state.rigid.center)).collect();
        for (member, &image) in self.members.iter_mut().zip(&images) {
            member.state.rigid.center += periods.shift(image);
            member.state.stillness.center += periods.shift(image);
        }
        for joined in &mut self.joints {
            let [of_b, of_a] = joined.slots.map(|slot| images.get(slot).copied().unwrap_or_default());
            joined.run.image += of_b - of_a;
        }
        for manifold in &mut self.manifolds {
            for side in 0..2 {
                if let Some(&image) = images.get(manifold.slots[side]).filter(|&&image| image != IVec3::ZERO) {
                    manifold.wrap(side, image, periods.shift(image));
                }
            }
        }
    }
}
