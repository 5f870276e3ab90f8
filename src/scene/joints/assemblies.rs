//! Assemblies: the sets of dynamic bodies that chains of joints connect.

use std::collections::BTreeMap;

use super::joint::Joint;
use crate::geometry::leader;
use crate::scene::objects::ObjectList;
use crate::state::BodyId;

/// For each joined dynamic body, the first body of its assembly.
pub fn assembly_leaders(joints: &[Joint], list: &ObjectList) -> BTreeMap<BodyId, BodyId> {
    let mut leaders: Vec<BodyId> = BodyId::all(list.bodies.len()).collect();
    for joint in joints {
        let dynamic = joint.b.map(|b| list.objects[b].body).filter(|&b| list.bodies[b].is_dynamic());
        if let Some(b) = dynamic {
            let [of_a, of_b] = [list.objects[joint.a].body, b].map(|body| leader(&mut leaders, body));
            leaders[of_a.max(of_b)] = of_a.min(of_b);
        }
    }
    let joined = BodyId::enumerate(&list.bodies).filter(|(_, body)| body.is_joined);
    joined.map(|(body, _)| (body, leader(&mut leaders, body))).collect()
}
