// Ink lines, found from depth alone.

struct Outline {
    color: vec3f,
    threshold: f32,
    // Pixels to the neighbours that are read on the diagonals, and on the axes.
    reach: i32,
    wide_reach: i32,
    // How dark each of the two draws, which gives widths between whole pixels.
    weight: f32,
    wide_weight: f32,
    // How dark the far side of a silhouette is.
    far_weight: f32,
}

override ROBERTS = false;
override WIDE = false;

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
// This reads the neighbours at `arm` and at each quarter turn of it.
fn bend_ink(depths: texture_2d<f32>, pixel: vec2i, arm: vec2i, far_weight: f32) -> f32 {
    // Pixels at the border borrow from further in, or the screen's edge would look like a crease.
    let at = clamp(pixel, arm.xx, max(vec2i(frame.size) - 1 - arm.x, arm.xx));
    let turned = vec2i(arm.y, -arm.x);
    let here = textureLoad(depths, at, 0).r;
    let before = vec2f(textureLoad(depths, at - arm, 0).r, textureLoad(depths, at - turned, 0).r);
    let after = vec2f(textureLoad(depths, at + arm, 0).r, textureLoad(depths, at + turned, 0).r);
    let nearest = max(max(max(before.x, before.y), max(after.x, after.y)), max(here, 1e-9));

    // Slopes both ways, as tangents of the angle between surface and screen.
    let scale = frame.focal_length / (nearest * length(vec2f(arm)));
    let slope_in = (here - before) * scale;
    let slope_out = (after - here) * scale;
    let bend = slope_out - slope_in;

    // A slight bend looks sharp when seen at a slant. Dividing the slant out gives the true angle,
    // which keeps the facets of a curved surface from being inked. Away from the middle of the
    // screen the line of sight leans too.
    let from_middle = (vec2f(at) - frame.size / 2.0) / frame.focal_length;
    let lean = vec2f(dot(from_middle, vec2f(arm)), dot(from_middle, vec2f(turned))) / length(vec2f(arm));
    let slant = max(slope_in * slope_out + (1.0 - slope_in * lean) * (1.0 - slope_out * lean) - 1.0, vec2f(0.0));
    let angle = abs(bend) * inverseSqrt(min((1.0 + slant.x + slant.y) * (1.0 + slant), vec2f(MAX_SLANT * MAX_SLANT)));
    let edge = smoothstep(1.2, 1.6, max(angle.x, angle.y) / max(outline.threshold, 1e-4));

    // A silhouette is found from both sides. Less ink on the far one makes a soft, slim line.
    let behind = smoothstep(SILHOUETTE, 2.0 * SILHOUETTE, max(bend.x, bend.y) / (1.0 + sqrt(slant.x + slant.y)));
    let distance = view_depth(mix(here, nearest, behind)) * sqrt(1.0 + dot(lean, lean));
    let clear = 1.0 - fog_amount(distance);
    return edge * mix(1.0, far_weight, behind) * clear * clear;
}

// A squared tangent. Beyond this slant, only a silhouette can bend so much.
const MAX_SLANT = 40.0;
// A bend, in tangents, that no crease reaches.
const SILHOUETTE = 4.0;

// The diagonals alone are a square brush, which looks blocky once it is wider than a pixel or two.
// So they draw only the core of a wide line, and the axes draw the rest.
fn planar(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    let core = bend_ink(depths, pixel, vec2i(outline.reach), outline.far_weight) * outline.weight;
    if !WIDE {
        return core;
    }
    return max(core, bend_ink(depths, pixel, vec2i(outline.wide_reach, 0), 0.0) * outline.wide_weight);
}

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
