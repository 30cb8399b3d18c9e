//! Where a file's meshes stand: its scene's nodes, with their instances, morph weights and skins at rest.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use glam::{Mat4, Quat};
use gltf::{Accessor, Document, Node, Skin};

use super::buffers::Buffers;
use super::left_out::LeftOut;

/// The index and weight of each morph target that has any weight.
type Morphs = Rc<[(usize, f32)]>;

pub struct Nodes<'a> {
    pub placed: Vec<MeshNode<'a>>,
    /// The transform of each joint, by the index of its skin.
    pub rest_poses: HashMap<usize, Vec<Mat4>>,
}

/// A node that draws a mesh.
pub struct MeshNode<'a> {
    pub node: Node<'a>,
    pub mesh: usize,
    pub morphs: Morphs,
    pub instance_count: usize,
    transform: Mat4,
    /// The translations, rotations and scales of its instances.
    instancing: [Option<Accessor<'a>>; 3],
}

#[derive(Clone, Copy)]
struct Standing {
    transform: Mat4,
    is_in_scene: bool,
    is_visible: bool,
}

impl<'a> Nodes<'a> {
    pub fn place(document: &'a Document, buffers: &Buffers, left_out: &mut LeftOut) -> Result<Self> {
        let standings = stand(document)?;
        let mesh_morphs: Vec<Morphs> =
            document.meshes().map(|mesh| morphs(mesh.weights().unwrap_or_default())).collect();
        let mut nodes = Self { placed: Vec::new(), rest_poses: HashMap::new() };
        let mut is_used = vec![false; mesh_morphs.len()];
        let mut elsewhere = 0;
        for (node, standing) in document.nodes().zip(&standings) {
            let Some(mesh) = node.mesh().map(|mesh| mesh.index()) else { continue };
            is_used[mesh] = true;
            elsewhere += usize::from(!standing.is_in_scene);
            if !(standing.is_in_scene && standing.is_visible) {
                continue;
            }
            if let Some(skin) = node.skin().filter(|skin| !nodes.rest_poses.contains_key(&skin.index())) {
                nodes.rest_poses.insert(skin.index(), rest_pose(&skin, &standings, buffers)?);
            }
            let instancing = instancing(document, &node)?;
            nodes.placed.push(MeshNode {
                mesh,
                morphs: node.weights().map_or_else(|| mesh_morphs[mesh].clone(), morphs),
                instance_count: instancing.iter().flatten().map(Accessor::count).max().unwrap_or(1),
                transform: standing.transform,
                instancing,
                node,
            });
        }
        let unused = is_used.iter().filter(|is_used| !**is_used).count();
        left_out.add_count(elsewhere + unused, "object", " outside its main scene");
        Ok(nodes)
    }
}

impl MeshNode<'_> {
    pub fn instances(&self, buffers: &Buffers) -> Result<Vec<Mat4>> {
        let ([translations, rotations, scales], count) = (self.instancing.clone(), self.instance_count);
        let translations = buffers.floats(translations, count, [0.0; 3])?;
        let rotations = buffers.floats(rotations, count, Quat::IDENTITY.to_array())?;
        let scales = buffers.floats(scales, count, [1.0; 3])?;
        let instance = |at: usize| {
            let rotation = Quat::from_array(rotations[at]).normalize();
            self.transform * Mat4::from_scale_rotation_translation(scales[at].into(), rotation, translations[at].into())
        };
        Ok((0..count).map(instance).collect())
    }
}

/// By node. Those outside the scene are placed too, since they may be joints.
fn stand(document: &Document) -> Result<Vec<Standing>> {
    let mut is_root = vec![true; document.nodes().len()];
    document.nodes().flat_map(|node| node.children()).for_each(|child| is_root[child.index()] = false);
    let scene = document.default_scene().into_iter().chain(document.scenes()).find(|scene| scene.nodes().len() > 0);
    // With no scene, everything is drawn.
    let outside = Standing { transform: Mat4::IDENTITY, is_in_scene: scene.is_none(), is_visible: true };
    let roots = document.nodes().filter(|node| is_root[node.index()]).map(|node| (node, outside));
    let scene_roots = scene.iter().flat_map(|scene| scene.nodes());
    // A stack, so the scene comes first.
    let mut pending: Vec<(Node<'_>, Standing)> =
        roots.chain(scene_roots.map(|node| (node, Standing { is_in_scene: true, ..outside }))).collect();

    let mut standings: Vec<Option<Standing>> = vec![None; is_root.len()];
    while let Some((node, parent)) = pending.pop() {
        if standings[node.index()].is_some() {
            ensure!(!parent.is_in_scene, "node {} has two parents", node.index());
            continue;
        }
        let is_hidden = node.extension_value("KHR_node_visibility").is_some_and(|keys| keys["visible"] == false);
        let transform = parent.transform * Mat4::from_cols_array_2d(&node.transform().matrix());
        let standing = Standing { transform, is_visible: parent.is_visible && !is_hidden, ..parent };
        standings[node.index()] = Some(standing);
        pending.extend(node.children().map(|child| (child, standing)));
    }
    Ok(standings.into_iter().map(|standing| standing.unwrap_or(outside)).collect())
}

fn morphs(weights: &[f32]) -> Morphs {
    weights.iter().copied().enumerate().filter(|&(_, weight)| weight != 0.0).collect()
}

fn instancing<'a>(document: &'a Document, node: &Node<'_>) -> Result<[Option<Accessor<'a>>; 3]> {
    let accessor = |name: &str| {
        let index = node.extension_value("EXT_mesh_gpu_instancing").and_then(|keys| keys["attributes"].get(name));
        let found = index.map(|index| document.accessors().nth(index.as_u64()?.try_into().ok()?));
        found
            .map(|found| found.with_context(|| format!("node {} has instances with no {name}", node.index())))
            .transpose()
    };
    Ok([accessor("TRANSLATION")?, accessor("ROTATION")?, accessor("SCALE")?])
}

fn rest_pose(skin: &Skin<'_>, standings: &[Standing], buffers: &Buffers) -> Result<Vec<Mat4>> {
    let unbind = buffers.floats(skin.inverse_bind_matrices(), skin.joints().count(), Mat4::IDENTITY.to_cols_array())?;
    let joints = skin.joints().zip(unbind);
    Ok(joints.map(|(joint, unbind)| standings[joint.index()].transform * Mat4::from_cols_array(&unbind)).collect())
}
