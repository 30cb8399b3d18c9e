// The robot where something hides it: a wash of ink with a rim of paper, which shows on dark and light alike.

@group(1) @binding(0) var scene_depth: texture_2d<f32>;
// The robot's own depth, from the pre-pass.
@group(1) @binding(1) var robot_depth: texture_2d<f32>;

const INK = vec3f(0.106, 0.114, 0.22);
const PAPER = vec3f(0.98, 0.953, 0.89);
const OPACITY = 0.88;
// The share of each part's own colour that shows in the ink, so that one can tell which way it faces.
const TINT = 0.16;
// The rim's width, as a share of the picture's height.
const RIM = 0.0022;
// Metres of cover between which it appears. A boot that dips into a slope is not hidden.
const COVER = vec2f(0.03, 0.07);
// Allows for rounding between the two passes.
const SAME_DEPTH = 0.99995;

struct SilhouetteVarying {
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(flat) color: vec3f,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> SilhouetteVarying {
    return SilhouetteVarying(to_clip(to_world(instance, vec4f(vertex.position, 1.0))), instance.color.rgb);
}

// Premultiplied alpha.
@fragment
fn fs_main(in: SilhouetteVarying) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    let cover = linear_depth(in.clip.z) - linear_depth(load_depth(scene_depth, pixel));
    // Only its nearest surface counts, or its front would be taken to hide its back.
    if in.clip.z < load_depth(robot_depth, pixel) * SAME_DEPTH || cover < COVER.x {
        discard;
    }
    let reach = max(i32(round(RIM * frame.size.y)), 1);
    let across = min(load_depth(robot_depth, pixel - vec2i(reach, 0)), load_depth(robot_depth, pixel + vec2i(reach, 0)));
    let down = min(load_depth(robot_depth, pixel - vec2i(0, reach)), load_depth(robot_depth, pixel + vec2i(0, reach)));
    let color = select(mix(INK, in.color, TINT), PAPER, min(across, down) == 0.0);
    return vec4f(color, 1.0) * OPACITY * smoothstep(COVER.x, COVER.y, cover);
}
