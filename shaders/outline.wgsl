// Ink lines, found from depth alone.

struct Outline {
    color: vec3f,
    threshold: f32,
    // Pixels to the neighbours that are read.
    reach: i32,
    // Lines thinner than their reach are drawn fainter.
    weight: f32,
}

override ROBERTS = false;

@group(2) @binding(0) var scene_depth: texture_2d<f32>;
@group(3) @binding(0) var<uniform> outline: Outline;

// A Roberts cross on linear depth. Simple, but a floor seen at a slant passes for an edge.
fn roberts(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    let t = outline.reach;
    let corners = vec4f(
        view_depth(load_depth(depths, pixel)),
        view_depth(load_depth(depths, pixel - vec2i(t, t))),
        view_depth(load_depth(depths, pixel - vec2i(0, t))),
        view_depth(load_depth(depths, pixel - vec2i(t, 0))),
    );
    let d = min(corners / frame.far, vec4f(1.0));
    let across = d.xz - d.yw;
    return step(outline.threshold, dot(across, across));
}

// The depth buffer holds 1 / distance, which is linear across any flat face. So its slope on one
// side of a pixel differs from that on the other only at a silhouette or a crease.
fn planar(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    // Pixels at the border borrow from further in, or the screen's edge would look like a crease.
    let t = outline.reach;
    let at = clamp(pixel, vec2i(t), max(vec2i(frame.size) - 1 - t, vec2i(t)));
    let here = load_depth(depths, at);
    let before = vec2f(load_depth(depths, at - vec2i(t, t)), load_depth(depths, at - vec2i(t, -t)));
    let after = vec2f(load_depth(depths, at + vec2i(t, t)), load_depth(depths, at + vec2i(t, -t)));
    let nearest = max(max(max(before.x, before.y), max(after.x, after.y)), max(here, 1e-9));

    // Slopes along both diagonals, as tangents of the angle between surface and screen.
    let scale = frame.focal_length / (nearest * f32(t) * sqrt(2.0));
    let slope_in = (here - before) * scale;
    let slope_out = (after - here) * scale;
    let bend = slope_out - slope_in;

    // A slight bend looks sharp when seen at a slant. Dividing the slant out gives the true angle,
    // which keeps the facets of a curved surface from being inked.
    let slant = max(slope_in * slope_out, vec2f(0.0));
    let angle = abs(bend) * inverseSqrt((1.0 + slant.x + slant.y) * min(1.0 + slant, vec2f(MAX_SLANT)));
    let edge = smoothstep(0.9, 1.4, max(angle.x, angle.y) / max(outline.threshold, 1e-4));

    // A silhouette is found from both sides. Fainter ink on the far one makes a soft, slim line.
    let is_behind = max(bend.x, bend.y) > SILHOUETTE * (1.0 + sqrt(slant.x + slant.y));
    let distance = view_depth(nearest) * length(view_ray(vec2f(pixel)));
    let clear = 1.0 - fog_amount(distance);
    return edge * select(1.0, 0.45, is_behind) * clear * clear * outline.weight;
}

// Squared tangents. Beyond this slant, only a silhouette can bend so much.
const MAX_SLANT = 64.0;
// A bend, in tangents, that no crease reaches.
const SILHOUETTE = 4.0;

// How much of this pixel is ink.
fn ink(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    if ROBERTS {
        return roberts(depths, pixel) * step(1e-6, outline.weight);
    }
    return planar(depths, pixel);
}

@fragment
fn draw_outline(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let amount = ink(scene_depth, vec2i(pixel.xy));
    if amount <= 0.0 {
        discard;
    }
    return vec4f(outline.color, 1.0) * amount;
}
