//! The geometry of blocks, in a unit cube. Mesh and collider come from the same outlines.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::kinds::Shape;
use super::mesh::{Mesh, Vertex};

/// Metres. Comfortably under what the robot can step up.
const MAX_RISER: f32 = 0.25;
const MAX_STEPS: f32 = 1000.0;
/// Share of an arch's width that is open.
const ARCH_OPENING: f32 = 0.7;
const ARCH_SEGMENTS: u32 = 16;
/// Sides of a circle at the lower level of detail.
const LOD_SIDES: u32 = 10;

/// A shape with the detail that its size calls for. Blocks of one form share a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Box,
    Ramp,
    Stairs {
        steps: u32,
    },
    Cylinder {
        sides: u32,
    },
    Sphere {
        sides: u32,
    },
    /// `width` is in 64ths of the height, and keeps the curve round.
    Arch {
        width: u32,
    },
}

impl Form {
    pub fn new(shape: Shape, size: Vec3) -> Self {
        // Facets must meet at less than the angle at which the outline draws a crease.
        let sides = if size.x.max(size.z) > 3.0 { 48 } else { 32 };
        match shape {
            Shape::Box => Self::Box,
            Shape::Ramp => Self::Ramp,
            Shape::Stairs => Self::Stairs { steps: (size.y / MAX_RISER - 1e-3).ceil().clamp(1.0, MAX_STEPS) as u32 },
            Shape::Cylinder => Self::Cylinder { sides },
            Shape::Sphere => Self::Sphere { sides },
            Shape::Arch => Self::Arch { width: (64.0 * size.x / size.y).round().clamp(1.0, 128.0) as u32 },
        }
    }

    pub fn mesh(self) -> Mesh {
        let is_curved = matches!(self, Self::Cylinder { .. } | Self::Sphere { .. } | Self::Arch { .. });
        Mesh { lod: is_curved.then(|| Box::new(self.mesh_within(LOD_SIDES))), ..self.mesh_within(u32::MAX) }
    }

    fn mesh_within(self, most_sides: u32) -> Mesh {
        let mut mesh = Mesh::default();
        match self {
            Self::Box => prism(&mut mesh, &rectangle(Vec2::splat(-0.5), Vec2::splat(0.5)), along_z),
            Self::Ramp => prism(&mut mesh, &RAMP, along_x),
            Self::Stairs { steps } => stairs(&mut mesh, steps),
            Self::Cylinder { sides } => cylinder(&mut mesh, sides.min(most_sides)),
            Self::Sphere { sides } => sphere(&mut mesh, sides.min(most_sides)),
            Self::Arch { width } => arch(&mut mesh, &arch_curve(width, ARCH_SEGMENTS.min(most_sides / 2 + 1))),
        }
        mesh
    }

    /// The corners of convex pieces that together fill the form.
    pub fn convex_pieces(self) -> Vec<Vec<Vec3>> {
        let extrude = |outline: &[Vec2], place: Extrusion| -> Vec<Vec3> {
            outline.iter().flat_map(|&point| [place(point, -0.5), place(point, 0.5)]).collect()
        };
        match self {
            Self::Stairs { steps } => stair_outlines(steps).map(|outline| extrude(&outline, along_x)).collect(),
            Self::Arch { width } => arch_outlines(&arch_curve(width, ARCH_SEGMENTS))
                .iter()
                .map(|outline| extrude(outline, along_z))
                .collect(),
            _ => vec![self.mesh_within(u32::MAX).vertices.iter().map(|vertex| vertex.position).collect()],
        }
    }
}

/// Places a point of an outline at some depth across it.
type Extrusion = fn(Vec2, f32) -> Vec3;

fn along_z(point: Vec2, depth: f32) -> Vec3 {
    point.extend(depth)
}

/// The outline's x runs toward -Z, the way that ramps and stairs rise.
fn along_x(point: Vec2, depth: f32) -> Vec3 {
    vec3(depth, point.y, -point.x)
}

const RAMP: [Vec2; 3] = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5)];

fn rectangle(low: Vec2, high: Vec2) -> [Vec2; 4] {
    [low, vec2(high.x, low.y), high, vec2(low.x, high.y)]
}

/// Both flat ends of an extruded convex outline.
fn ends(mesh: &mut Mesh, outline: &[Vec2], place: Extrusion) {
    for side in [-1.0, 1.0] {
        mesh.add_polygon(outline.iter().map(|&point| Vertex::new(place(point, side / 2.0), place(Vec2::ZERO, side))));
    }
}

/// A wall along each edge of a counter-clockwise outline.
fn walls(mesh: &mut Mesh, outline: &[Vec2], place: Extrusion) {
    for (index, &from) in outline.iter().enumerate() {
        let to = outline[(index + 1) % outline.len()];
        let normal = place((from - to).perp().normalize(), 0.0);
        let corners = [(from, -0.5), (to, -0.5), (to, 0.5), (from, 0.5)];
        mesh.add_polygon(corners.map(|(point, depth)| Vertex::new(place(point, depth), normal)));
    }
}

fn prism(mesh: &mut Mesh, outline: &[Vec2], place: Extrusion) {
    ends(mesh, outline, place);
    walls(mesh, outline, place);
}

/// A slab for each step, reaching to the back.
fn stair_outlines(steps: u32) -> impl Iterator<Item = [Vec2; 4]> {
    let at = move |step: u32| step as f32 / steps as f32 - 0.5;
    (0..steps).map(move |step| rectangle(Vec2::splat(at(step)), vec2(0.5, at(step + 1))))
}

fn stairs(mesh: &mut Mesh, steps: u32) {
    let mut profile = vec![vec2(0.5, 0.5), vec2(0.5, -0.5)];
    for outline in stair_outlines(steps) {
        ends(mesh, &outline, along_x);
        profile.extend([outline[0], outline[3]]);
    }
    profile.reverse();
    walls(mesh, &profile, along_x);
}

/// The underside of an arch, from left to right.
fn arch_curve(width: u32, segments: u32) -> Vec<Vec2> {
    let aspect = width as f32 / 64.0;
    let crown = 0.5 - (1.0 - ARCH_OPENING) / 2.0 * aspect.min(1.0);
    let radius = ARCH_OPENING / 2.0 * vec2(1.0, aspect);
    let point = |index: u32| Vec2::from_angle(PI * (1.0 - index as f32 / segments as f32));
    (0..=segments).map(|index| vec2(0.0, crown - radius.y) + point(index) * radius).collect()
}

/// Two legs, and a piece above each segment of the curve.
fn arch_outlines(curve: &[Vec2]) -> Vec<[Vec2; 4]> {
    let inner = ARCH_OPENING / 2.0;
    let mut outlines =
        vec![rectangle(vec2(-0.5, -0.5), vec2(-inner, 0.5)), rectangle(vec2(inner, -0.5), vec2(0.5, 0.5))];
    outlines.extend(curve.windows(2).map(|pair| [pair[0], pair[1], pair[1].with_y(0.5), pair[0].with_y(0.5)]));
    outlines
}

fn arch(mesh: &mut Mesh, curve: &[Vec2]) {
    let inner = ARCH_OPENING / 2.0;
    // A leg has a corner where the curve leaves it. Without one the seam above has pinholes, which get inked.
    let leg = |spring: Vec2| [vec2(-0.5, -0.5), vec2(-inner, -0.5), spring, vec2(-inner, 0.5), vec2(-0.5, 0.5)];
    ends(mesh, &leg(curve[0]), along_z);
    ends(mesh, &leg(-curve[curve.len() - 1]).map(|corner| -corner), along_z);
    for outline in &arch_outlines(curve)[2..] {
        ends(mesh, outline, along_z);
    }
    let mut profile = vec![vec2(-0.5, -0.5), vec2(-inner, -0.5)];
    profile.extend(curve);
    profile.extend([vec2(inner, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)]);
    walls(mesh, &profile, along_z);
}

fn around(side: u32, sides: u32) -> Vec3 {
    let (sin, cos) = (TAU * side as f32 / sides as f32).sin_cos();
    vec3(cos, 0.0, sin)
}

/// Joins rings of `sides` vertices, which must be the mesh's first, into a tube.
fn join_rings(mesh: &mut Mesh, sides: u32) {
    for index in 0..mesh.vertices.len() as u32 - sides {
        let next = index - index % sides + (index + 1) % sides;
        mesh.add_triangle([index, next, next + sides]);
        mesh.add_triangle([index, next + sides, index + sides]);
    }
}

fn cylinder(mesh: &mut Mesh, sides: u32) {
    let ring = |end: Vec3| (0..sides).map(move |side| (around(side, sides), (around(side, sides) + end) / 2.0));
    mesh.vertices.extend(ring(Vec3::NEG_Y).chain(ring(Vec3::Y)).map(|(outward, point)| Vertex::new(point, outward)));
    join_rings(mesh, sides);
    for end in [Vec3::NEG_Y, Vec3::Y] {
        mesh.add_polygon(ring(end).map(|(_, point)| Vertex::new(point, end)));
    }
}

fn sphere(mesh: &mut Mesh, sides: u32) {
    for ring in 0..=sides / 2 {
        let (sin, cos) = (TAU * ring as f32 / sides as f32).sin_cos();
        let outward = (0..sides).map(|side| around(side, sides) * sin.max(0.0) + Vec3::Y * cos);
        mesh.vertices.extend(outward.map(|outward| Vertex::new(outward / 2.0, outward)));
    }
    join_rings(mesh, sides);
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::{ConvexPolyhedron, Shape as _};

    use super::*;

    fn forms() -> impl Iterator<Item = Form> {
        let sizes = [Vec3::ONE, vec3(8.0, 3.0, 1.0), vec3(1.0, 10.0, 1.0), vec3(40.0, 0.1, 2.0), vec3(0.1, 20.0, 0.1)];
        let shapes = [Shape::Box, Shape::Ramp, Shape::Stairs, Shape::Cylinder, Shape::Sphere, Shape::Arch];
        shapes.into_iter().flat_map(move |shape| sizes.map(|size| Form::new(shape, size)))
    }

    /// Right only if the mesh is closed and faces outward; otherwise it varies with `apex`.
    fn volume(mesh: &Mesh, apex: Vec3) -> f32 {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize].position - apex);
        mesh.triangles.iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn every_mesh_is_closed_faces_outward_and_holds_as_much_as_its_convex_pieces() {
        for form in forms() {
            let hull = |corners: &Vec<Vec3>| ConvexPolyhedron::from_convex_hull(corners).unwrap();
            let pieces: f32 = form.convex_pieces().iter().map(|piece| hull(piece).mass_properties(1.0).mass()).sum();
            for apex in [Vec3::ZERO, vec3(1.0, 2.0, 3.0)] {
                let held = volume(&form.mesh(), apex);
                assert!((held - pieces).abs() < 1e-3, "{form:?} holds {held}, and its pieces {pieces}");
            }
        }
    }

    #[test]
    fn volumes_are_those_of_the_ideal_shapes() {
        // The arch's opening is half a circle of radius 0.35 on a rectangle 0.5 tall.
        let arch = 1.0 - 0.7 * 0.5 - PI * 0.35 * 0.35 / 2.0;
        for (shape, ideal) in [
            (Shape::Box, 1.0),
            (Shape::Ramp, 0.5),
            (Shape::Stairs, (1.0 + 2.0 + 3.0 + 4.0) / 16.0),
            (Shape::Cylinder, PI / 4.0),
            (Shape::Sphere, PI / 6.0),
            (Shape::Arch, arch),
        ] {
            assert!((volume(&Form::new(shape, Vec3::ONE).mesh(), Vec3::ZERO) - ideal).abs() < 0.01, "{shape:?}");
        }
    }

    #[test]
    fn every_mesh_fills_the_unit_cube_and_has_unit_normals() {
        for form in forms() {
            let mesh = form.mesh();
            let (low, high) = mesh.bounds();
            assert!(low.abs_diff_eq(Vec3::splat(-0.5), 1e-5) && high.abs_diff_eq(Vec3::splat(0.5), 1e-5), "{form:?}");
            assert!(mesh.vertices.iter().all(|vertex| vertex.normal.is_normalized()), "{form:?}");
        }
    }

    #[test]
    fn ramps_and_stairs_rise_toward_negative_z() {
        for form in [Form::Ramp, Form::Stairs { steps: 4 }] {
            assert!(form.mesh().vertices.iter().all(|vertex| vertex.position.y < 0.49 || vertex.position.z < 0.0));
        }
    }
}
