//! The grids that `column.wgsl` bends into falls, geysers and splashes.

use glam::{Vec3, vec3};

use crate::level::mesh::{Mesh, Vertex};

/// For each level of detail: quads round the column, along its tube, and along its skirt.
const GRIDS: [[u32; 3]; 3] = [[32, 40, 6], [16, 16, 3], [8, 10, 1]];

/// From the finest to the roughest.
pub fn column_meshes() -> [Mesh; 3] {
    GRIDS.map(|[round, tube, skirt]| {
        let mut mesh = Mesh::default();
        // Triangles are blended in order, and the tube stands between the two faces of the skirt.
        for (rows, is_skirt, is_inner) in [(skirt, true, true), (tube, false, false), (skirt, true, false)] {
            let first = mesh.vertices.len() as u32;
            for (row, column) in (0..=rows).flat_map(|row| (0..=round).map(move |column| (row, column))) {
                let position = vec3(column as f32 / round as f32, row as f32 / rows as f32, f32::from(is_skirt));
                mesh.vertices.push(Vertex::new(position, Vec3::ZERO));
                if row < rows && column < round {
                    let here = first + row * (round + 1) + column;
                    let (beside, above) = (here + 1, here + round + 1);
                    let (a, b) = if is_inner { (above, beside) } else { (beside, above) };
                    mesh.triangles.extend([[here, a, b], [a, above + 1, b]]);
                }
            }
        }
        mesh
    })
}
