//! Which meshes a model's tree of nodes shows, and where.

use glam::{DMat4, DQuat, Mat4, Quat, Vec3};
use gltf::json::{Index, Mesh, Node, Root};

use super::document::entry;
use crate::formats::mesh::file::Refusal;
use crate::text::excerpt;

/// One use of a mesh.
pub struct Instance {
    pub mesh: Index<Mesh>,
    pub model_from_mesh: DMat4,
}

/// The instances at and below the node that has this name. Without a name, all instances of the model's scene.
pub fn instances(root: &Root, name: Option<&str>) -> Result<Vec<Instance>, Refusal> {
    let parents = parents(root)?;
    let mut pending: Vec<(usize, DMat4)> = match name {
        Some(name) => {
            let node = find(root, name)?;
            vec![(node, model_from_parent(root, &parents, node)?)]
        }
        None => scene_nodes(root, &parents)?.into_iter().map(|node| (node, DMat4::IDENTITY)).collect(),
    };
    let mut is_visited = vec![false; root.nodes.len()];
    let mut instances = Vec::new();
    while let Some((index, model_from_parent)) = pending.pop() {
        if std::mem::replace(&mut is_visited[index], true) {
            return Err(not_a_tree(index).into());
        }
        let node = &root.nodes[index];
        let model_from_node = model_from_parent * parent_from_node(node);
        // The format places a skinned mesh by its bones alone, and it is stored as it was bound to them.
        let model_from_mesh = if node.skin.is_some() { DMat4::IDENTITY } else { model_from_node };
        instances.extend(node.mesh.map(|mesh| Instance { mesh, model_from_mesh }));
        pending.extend(node.children.iter().flatten().map(|child| (child.value(), model_from_node)));
    }
    Ok(instances)
}

fn not_a_tree(node: usize) -> String {
    format!("has node {node} twice in its tree of nodes. Export it again")
}

/// The parent of each node. It also makes sure that every child is there.
fn parents(root: &Root) -> Result<Vec<Option<usize>>, String> {
    let mut parents = vec![None; root.nodes.len()];
    for (parent, node) in root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            entry(root, child, "node")?;
            if parents[child.value()].replace(parent).is_some() {
                return Err(not_a_tree(child.value()));
            }
        }
    }
    Ok(parents)
}

/// The outermost nodes of the scene that the model opens with, or all such nodes if it has no scene.
fn scene_nodes(root: &Root, parents: &[Option<usize>]) -> Result<Vec<usize>, String> {
    if root.scenes.is_empty() {
        return Ok((0..parents.len()).filter(|&node| parents[node].is_none()).collect());
    }
    let scene = entry(root, root.scene.unwrap_or(Index::new(0)), "scene")?;
    scene.nodes.iter().map(|&node| entry(root, node, "node").map(|_| node.value())).collect()
}

fn find(root: &Root, name: &str) -> Result<usize, Refusal> {
    let named: Vec<usize> =
        (0..root.nodes.len()).filter(|&node| root.nodes[node].name.as_deref() == Some(name)).collect();
    match named[..] {
        [node] => Ok(node),
        [] => Err(Refusal::NoSuchNode { known: root.nodes.iter().filter_map(|node| node.name.clone()).collect() }),
        _ => {
            Err(format!("has {} nodes called \"{}\". Give them names of their own", named.len(), excerpt(name)).into())
        }
    }
}

fn model_from_parent(root: &Root, parents: &[Option<usize>], node: usize) -> Result<DMat4, String> {
    let mut matrix = DMat4::IDENTITY;
    for (depth, ancestor) in std::iter::successors(parents[node], |&ancestor| parents[ancestor]).enumerate() {
        if depth == parents.len() {
            return Err(not_a_tree(ancestor));
        }
        matrix = parent_from_node(&root.nodes[ancestor]) * matrix;
    }
    Ok(matrix)
}

fn parent_from_node(node: &Node) -> DMat4 {
    if let Some(columns) = &node.matrix {
        return Mat4::from_cols_array(columns).as_dmat4();
    }
    let scale = node.scale.map_or(Vec3::ONE, Vec3::from);
    let rotation =
        node.rotation.map_or(DQuat::IDENTITY, |rotation| Quat::from_array(rotation.0).as_dquat().normalize());
    let translation = node.translation.map_or(Vec3::ZERO, Vec3::from);
    DMat4::from_scale_rotation_translation(scale.as_dvec3(), rotation, translation.as_dvec3())
}
