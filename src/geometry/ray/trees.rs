//! A ray against boxes, and against a tree of them.

use arrayvec::ArrayVec;

use super::line::{Crossing, Ray};
use super::span::Span;
use crate::geometry::{Bounds, Node};

/// Boxes are widened by this share of the largest coordinate, so that rounding hides nothing that lies on their sides.
const SLACK: f64 = 1e-13;

/// A tree is balanced, so its depth is at most the bits of a node's index.
const MAX_DEPTH: usize = u32::BITS as usize + 1;

/// Gives how far a ray goes before it enters a box that lies within `all`. That is 0 if it starts inside.
pub fn with_slack(ray: Ray, all: Bounds) -> impl Fn(Bounds) -> Option<f64> + Copy {
    let slack = SLACK * ray.origin.abs().max(all.min.abs()).max(all.max.abs()).max_element();
    move |bounds| {
        let span = Span::of_box(ray, bounds.grown(slack)).filter(|span| span.exit.distance >= 0.0)?;
        Some(span.entry.distance.max(0.0))
    }
}

/// The item that a ray meets first. Of two that it meets at once, that is the one with the lower number.
pub fn first_in_tree(
    nodes: &[Node],
    ray: Ray,
    crossing_of: impl Fn(usize) -> Option<Crossing>,
) -> Option<(usize, Crossing)> {
    let way_to = with_slack(ray, nodes.first()?.bounds);
    let reached = |node: usize| Some((way_to(nodes[node].bounds)?, node));
    let mut first: Option<(usize, Crossing)> = None;
    let mut pending: ArrayVec<(f64, usize), MAX_DEPTH> = reached(0).into_iter().collect();
    while let Some((way, node)) = pending.pop() {
        if first.is_some_and(|(_, crossing)| crossing.distance < way) {
            continue;
        }
        if let Some(item) = nodes[node].item {
            let found = crossing_of(item as usize).map(|crossing| (item as usize, crossing));
            let order = |&(item, crossing): &(usize, Crossing)| (crossing.distance, item);
            first = first.into_iter().chain(found).reduce(|old, new| if order(&new) < order(&old) { new } else { old });
            continue;
        }
        // The nearer child goes on top, since what it holds may spare the other.
        let mut children = [reached(node + 1), reached(nodes[node + 1].skip as usize)];
        if children[0] < children[1] {
            children.reverse();
        }
        pending.extend(children.into_iter().flatten());
    }
    first
}
