// Edge detection on depth alone. This file includes no other: `examples/outline.rs` uses it as it is.
// The depth buffer must be reverse-Z with no far plane, so that it holds near / distance.

struct OutlineUniform {
    color: vec3f,
    threshold: f32,
    // Of the depth buffer and of the camera, in pixels.
    size: vec2f,
    focal_length: f32,
    // Metres. Only the Roberts cross uses `far`.
    near: f32,
    far: f32,
    // Metres between which lines fade out.
    fog_start: f32,
    fog_end: f32,
    // Pixels to the neighbours that are read on the diagonals, and on the axes.
    radius: i32,
    wide_radius: i32,
    // How dark each of the two draws, which gives widths between whole pixels.
    weight: f32,
    wide_weight: f32,
    // How dark the far side of a silhouette is.
    far_weight: f32,
}

// The game has this in one group with the frame's uniforms, where `fade.wgsl` finds it too.
@group(0) @binding(3) var<uniform> outline: OutlineUniform;
// Bound as plain floats, since GL cannot read a `texture_depth_2d` without comparing.
@group(1) @binding(0) var outline_depth: texture_2d<f32>;

// The textbook method, in place of the planar one.
override ROBERTS = false;
// For lines of more than a pixel.
override WIDE = false;

// A squared tangent. Beyond this slant, only a silhouette can bend so much.
const MAX_SLANT = 40.0;
// A bend, in tangents, that no crease reaches.
const SILHOUETTE = 4.0;

// A Roberts cross on linear depth. Simple, but it mistakes a floor seen at a slant for an edge.
fn roberts_cross(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    let before = max(pixel - outline.radius, vec2i(0));
    let corners = vec4f(
        textureLoad(depths, pixel, 0).r,
        textureLoad(depths, before, 0).r,
        textureLoad(depths, vec2i(pixel.x, before.y), 0).r,
        textureLoad(depths, vec2i(before.x, pixel.y), 0).r,
    );
    let d = min(outline.near / max(corners, vec4f(1e-9)) / outline.far, vec4f(1.0));
    let across = d.xz - d.yw;
    return step(outline.threshold, dot(across, across));
}

// The depth buffer holds 1 / distance, which is linear across any flat face. So its slope on one
// side of a pixel differs from that on the other only at a silhouette or a crease.
// This reads the neighbours at `offset` and at each quarter turn of it: a second difference on two axes.
fn planar_edge(depths: texture_2d<f32>, pixel: vec2i, offset: vec2i, far_weight: f32) -> f32 {
    // Pixels at the border read from further in, or the screen's edge would look like a crease.
    let at = clamp(pixel, offset.xx, max(vec2i(outline.size) - 1 - offset.x, offset.xx));
    let turned = vec2i(offset.y, -offset.x);
    let here = textureLoad(depths, at, 0).r;
    let before = vec2f(textureLoad(depths, at - offset, 0).r, textureLoad(depths, at - turned, 0).r);
    let after = vec2f(textureLoad(depths, at + offset, 0).r, textureLoad(depths, at + turned, 0).r);
    let nearest = max(max(max(before.x, before.y), max(after.x, after.y)), max(here, 1e-9));

    // Slopes both ways, as tangents of the angle between surface and screen.
    let scale = outline.focal_length / (nearest * length(vec2f(offset)));
    let slope_in = (here - before) * scale;
    let slope_out = (after - here) * scale;
    let bend = slope_out - slope_in;

    // A slight bend looks sharp when seen at a slant. Dividing the slant out gives the true angle,
    // which keeps the facets of a curved surface from being inked. Away from the middle of the
    // screen the line of sight leans too.
    let from_middle = (vec2f(at) - outline.size / 2.0) / outline.focal_length;
    let lean = vec2f(dot(from_middle, vec2f(offset)), dot(from_middle, vec2f(turned))) / length(vec2f(offset));
    let slant = max(slope_in * slope_out + (1.0 - slope_in * lean) * (1.0 - slope_out * lean) - 1.0, vec2f(0.0));
    let angle = abs(bend) * inverseSqrt(min((1.0 + slant.x + slant.y) * (1.0 + slant), vec2f(MAX_SLANT * MAX_SLANT)));
    let edge = smoothstep(1.2, 1.6, max(angle.x, angle.y) / max(outline.threshold, 1e-4));

    // A silhouette is found from both sides. Less ink on the far one makes a soft, slim line.
    let behind = smoothstep(SILHOUETTE, 2.0 * SILHOUETTE, max(bend.x, bend.y) / (1.0 + sqrt(slant.x + slant.y)));
    let distance = outline.near / max(mix(here, nearest, behind), 1e-9) * sqrt(1.0 + dot(lean, lean));
    let in_fog = saturate((distance - outline.fog_start) / (outline.fog_end - outline.fog_start));
    let visibility = 1.0 - in_fog * (0.7 + 0.3 * in_fog);
    return edge * mix(1.0, far_weight, behind) * visibility * visibility;
}

// The diagonals alone are a square brush, which looks blocky once it is wider than a pixel or two.
// So they draw only the core of a wide line, and the axes draw the rest.
fn planar_line(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    let core = planar_edge(depths, pixel, vec2i(outline.radius), outline.far_weight) * outline.weight;
    if !WIDE {
        return core;
    }
    return max(core, planar_edge(depths, pixel, vec2i(outline.wide_radius, 0), 0.0) * outline.wide_weight);
}

// How much of this pixel is ink.
fn outline_coverage(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    if ROBERTS {
        return roberts_cross(depths, pixel) * step(1e-6, outline.weight);
    }
    return planar_line(depths, pixel);
}

// One triangle that covers the screen.
@vertex
fn vs_outline(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// Premultiplied alpha.
@fragment
fn fs_outline(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let amount = outline_coverage(outline_depth, vec2i(pixel.xy));
    if amount <= 0.0 {
        discard;
    }
    return vec4f(outline.color, 1.0) * amount;
}
