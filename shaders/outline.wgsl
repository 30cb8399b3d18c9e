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
    // Of a line, in pixels.
    width: f32,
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
// The bends, in tangents, over which a crease turns into a silhouette.
const SILHOUETTE = vec2f(4.0, 8.0);
// How far a line spills over what lies behind a silhouette, as a share of its width.
const SPILL = 0.45;
// In thresholds: the bend under which a pixel is flat, the angles over which a crease's line comes in,
// and the heights over which a step's does.
const FLAT = 0.02;
const CREASE = vec2f(1.35, 1.7);
const STEP = vec2f(0.7, 6.0);

// A Roberts cross on linear depth. Simple, but it mistakes a floor seen at a slant for an edge.
fn roberts_cross(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    let before = max(pixel - i32(outline.width), vec2i(0));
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

// The planar method samples two lines that cross at the pixel, this far apart: the diagonals, or for wide ink the
// axes. Each vec2f below holds a value for each line, and each vec4f holds those before the pixel and then after it.
fn sample_stride() -> vec2i {
    return select(vec2i(1), vec2i(i32(ceil(outline.width * sqrt(2.0))), 0), WIDE);
}

fn quarter_turn(offset: vec2i) -> vec2i {
    return vec2i(offset.y, -offset.x);
}

fn load_pairs(depths: texture_2d<f32>, at: vec2i, first: vec2i, second: vec2i) -> vec4f {
    let before = vec2f(textureLoad(depths, at - first, 0).r, textureLoad(depths, at - second, 0).r);
    return vec4f(before, textureLoad(depths, at + first, 0).r, textureLoad(depths, at + second, 0).r);
}

// A pixel and the four samples next to it.
struct Centre {
    at: vec2i,
    here: f32,
    around: vec4f,
    nearest: f32,
    // The second differences. The depth buffer holds 1 / distance, which is linear across any flat face,
    // so these are 0 except at a silhouette or a crease.
    bend: vec2f,
}

fn load_centre(depths: texture_2d<f32>, pixel: vec2i) -> Centre {
    let stride = sample_stride();
    // Pixels at the border read from further in, or the screen's edge would look like a crease.
    let at = clamp(pixel, stride.xx, max(vec2i(outline.size) - 1 - stride.x, stride.xx));
    let here = textureLoad(depths, at, 0).r;
    let around = load_pairs(depths, at, stride, quarter_turn(stride));
    let nearest = max(max(max(around.x, around.y), max(around.z, around.w)), max(here, 1e-9));
    return Centre(at, here, around, nearest, around.xy + around.zw - 2.0 * here);
}

fn is_flat(centre: Centre) -> bool {
    let limit = FLAT * max(outline.threshold, 1e-3) * centre.nearest * length(vec2f(sample_stride()));
    return max(abs(centre.bend.x), abs(centre.bend.y)) * outline.focal_length <= limit;
}

// An edge that passes between two samples bends both, the nearer one the more. So one bend cannot tell how sharp
// the edge is, and a threshold on it draws dotted lines. This takes the sharpness from the sum of neighbouring
// bends, which is the same wherever the edge falls, and the distance to the edge from the pixel's share of that sum.
fn planar_line(depths: texture_2d<f32>, centre: Centre) -> f32 {
    let stride = sample_stride();
    let spacing = length(vec2f(stride));
    // Slopes outward from the pixel, as tangents of the angle between surface and screen.
    let scale = outline.focal_length / (centre.nearest * spacing);
    // Past the border they go on as they were.
    let to_border = min(centre.at, vec2i(outline.size) - 1 - centre.at);
    let room = select(vec2i(min(to_border.x, to_border.y)), to_border, WIDE) / stride.x;
    let second = load_pairs(depths, centre.at, stride * min(room.x, 2), quarter_turn(stride) * min(room.y, 2));
    let third = load_pairs(depths, centre.at, stride * min(room.x, 3), quarter_turn(stride) * min(room.y, 3));
    let inner = (centre.around - centre.here) * scale;
    let middle = select(inner, (second - centre.around) * scale, room.xyxy >= vec4i(2));
    let outer = select(middle, (third - second) * scale, room.xyxy >= vec4i(3));

    // Bends, made positive where they turn as this pixel's does: its own, those next to it, and those beyond.
    let is_concave = max(centre.bend.x, centre.bend.y) > -min(centre.bend.x, centre.bend.y);
    let turn = select(-1.0, 1.0, is_concave);
    let own = max(centre.bend * scale * turn, vec2f(0.0));
    let next = (middle - inner) * turn;
    let beyond = (outer - middle) * turn;
    let alike = max(next, vec4f(0.0));
    let whole = own + max(alike.xy, alike.zw) + 1e-9;
    let contrary = max(-next, vec4f(0.0)) + max(-beyond, vec4f(0.0));
    let all_contrary = contrary.xy + contrary.zw;
    // Far more than this edge's own bend belongs to another edge.
    let bent_back = all_contrary * saturate(3.0 - all_contrary / whole);

    // A slight bend looks sharp when seen at a slant. Dividing the slant out gives the true angle,
    // which keeps the facets of a curved surface from being inked. Away from the middle of the
    // screen the line of sight leans too.
    let from_middle = (vec2f(centre.at) - outline.size / 2.0) / outline.focal_length;
    let lean = vec2f(dot(from_middle, vec2f(stride)), dot(from_middle, vec2f(quarter_turn(stride)))) / spacing;
    let slant = max((1.0 + middle.xy * lean) * (1.0 - middle.zw * lean) - middle.xy * middle.zw - 1.0, vec2f(0.0));
    let tilt = min(1.0 + slant.x + slant.y, MAX_SLANT * MAX_SLANT);

    // A crease bends one way, at one place. What is bent on both sides of the pixel is a curve.
    let nearby = max(alike, min(beyond, own.xyxy / 4.0));
    let crease = max(whole - 2.0 * min(nearby.xy, nearby.zw) - bent_back, vec2f(0.0));
    let angles = crease * inverseSqrt(min(tilt * (1.0 + slant), vec2f(MAX_SLANT * MAX_SLANT)));
    let angle = length(angles);
    // A step bends one way and then back. Its ink follows its height, so trim thins out evenly as it recedes.
    // A sample halfway up it is hardly bent, and is known by its neighbours, which bend opposite ways.
    let opposed = min(max(next.xy, next.zw), -min(next.xy, next.zw));
    let astride = max(opposed - max(abs(beyond.xy), abs(beyond.zw)), vec2f(0.0));
    let rise = max(max(abs(2.0 * own + next.xy + next.zw), own + 2.0 * astride), whole);
    let heights = min(rise, 2.0 * min(whole, bent_back));
    let height = max(heights.x, heights.y) * inverseSqrt(tilt);
    let threshold = max(outline.threshold, 1e-4);
    let step_strength = saturate((height / threshold - STEP.x) / (STEP.y - STEP.x));
    let strength = max(smoothstep(CREASE.x, CREASE.y, angle / threshold), step_strength);

    // One line may cross only a facet, beside a sharp edge that the other has found.
    let is_crossed = (whole > vec2f(0.3 * max(whole.x, whole.y))) | (angles > vec2f(CREASE.y * threshold));
    // If the sample halfway up a step is passed over as flat, those beside it must take all the ink.
    let adjoining = contrary * step(vec4f(FLAT * threshold), abs(next));
    let is_step = saturate(2.0 * min(bent_back, adjoining.xy + adjoining.zw) / whole - 1.0);
    let share = select(vec2f(0.0), saturate((own + 2.0 * astride) / mix(whole, rise, is_step)), is_crossed);

    // A step is found from both sides, which split one line. At a silhouette the near side takes most.
    let silhouette = smoothstep(SILHOUETTE.x, SILHOUETTE.y, max(height, angle));
    let aside = length(own) / length(own + 2.0 * astride);
    let behind = silhouette * mix(0.5, f32(is_concave), aside);
    var covered: f32;
    if WIDE {
        // Pixels to the edge along each axis, and from those the shortest way to it.
        let to_step = (flat_reach(depths, centre) + 0.5 * max(vec2f(silhouette), 0.7 * is_step)) * aside;
        let along = max((1.0 - share) * spacing, to_step);
        let to_edge = 1.0 / max(length(saturate(share * 4.0) / max(along, vec2f(1e-3))), 1e-3);
        covered = saturate(outline.width * (0.5 + 0.5 * silhouette - (1.0 - SPILL) * behind) + 0.5 - to_edge);
    } else {
        // The share is the coverage. Each diagonal counts by how squarely it crosses the edge.
        let squarely = max(whole / max(whole.x, whole.y), own / max(own.x, own.y));
        let split = 1.0 - 0.5 * (1.0 - SPILL) * is_step * (1.0 - silhouette);
        covered = length(share * squarely * split) / sqrt(2.0) * mix(1.0, SPILL, behind) * outline.width;
    }
    let depth = max(mix(centre.here, centre.nearest, saturate(2.0 * behind)), 1e-9);
    let distance = outline.near / depth * sqrt(1.0 + dot(lean, lean));
    return strength * covered * ink_visibility(distance);
}

// How many pixels along each axis are clear of the edge, by bisection. A step bends all that reach it alike,
// so their shares do not say.
fn flat_reach(depths: texture_2d<f32>, centre: Centre) -> vec2f {
    let most = sample_stride().x;
    var reach = vec2i(0);
    var span = most;
    loop {
        span = (span + 1) / 2;
        let trial = min(reach + span, vec2i(most));
        let pairs = load_pairs(depths, centre.at, vec2i(trial.x, 0), vec2i(0, trial.y));
        reach = select(reach, trial, abs(pairs.xy + pairs.zw - 2.0 * centre.here) < 0.1 * abs(centre.bend));
        continuing {
            break if span <= 1;
        }
    }
    return vec2f(reach);
}

// Ink sinks into the fog a little before its object does.
fn ink_visibility(distance: f32) -> f32 {
    let in_fog = saturate((distance - outline.fog_start) / (outline.fog_end - outline.fog_start));
    let visibility = 1.0 - in_fog * (0.7 + 0.3 * in_fog);
    return visibility * visibility;
}

// A quick test, which most pixels fail.
fn may_have_ink(depths: texture_2d<f32>, pixel: vec2i) -> bool {
    if ROBERTS {
        return roberts_cross(depths, pixel) > 0.0;
    }
    return !is_flat(load_centre(depths, pixel));
}

// How much of this pixel is ink.
fn outline_coverage(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    if ROBERTS {
        return roberts_cross(depths, pixel) * step(1e-6, outline.width);
    }
    let centre = load_centre(depths, pixel);
    if is_flat(centre) {
        return 0.0;
    }
    return planar_line(depths, centre);
}

// One triangle that covers the screen.
@vertex
fn vs_outline(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 1.0, 1.0);
}

// Optional: marks in a spare depth buffer where `fs_outline` need run. A software adapter takes both sides of every
// branch, but the early depth test does spare it.
@fragment
fn fs_outline_mask(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if !may_have_ink(outline_depth, vec2i(pixel.xy)) {
        discard;
    }
    return vec4f(0.0);
}

// Premultiplied alpha.
@fragment
fn fs_outline(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(outline.color, 1.0) * outline_coverage(outline_depth, vec2i(pixel.xy));
}
