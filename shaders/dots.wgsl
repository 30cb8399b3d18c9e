// A plane of procedural dots. It is the +Z face of a unit cube, whose sides give it an edge.
// params: the spacing in metres, the fill, and how far the pattern's origin lies along the plane's y.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

// The pattern's alpha, averaged over a period.
const MEAN_ALPHA = 0.033;
// Metres.
const RIM_WIDTH = 0.04;
// The edge's depth in metres, and the least share of the picture's height that it takes.
const EDGE_DEPTH = 0.1;
const EDGE_ON_SCREEN = 0.0055;
const FILL_COLOR = vec3f(0.04, 0.09, 0.2);

struct DotsVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // Metres from the centre, in the plane's own frame, so that dots never stretch.
    @location(1) local: vec2f,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) params: vec4f,
    // From 0 at the top of the edge to 1 at its foot, and negative on the face.
    @location(5) down_edge: f32,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> DotsVarying {
    let on_face = to_world(instance, vec4f(vertex.position.xy, 0.0, 1.0));
    let metres_high = max(dot(on_face - frame.eye, frame.forward), 0.0) * frame.size.y / frame.focal_length;
    let down_edge = 0.5 - vertex.position.z;
    let world = on_face - to_world(instance, vec4f(0.0, 0.0, down_edge * max(EDGE_DEPTH, EDGE_ON_SCREEN * metres_high), 0.0));
    // The face shows from both sides, and of the rest only the sides that are turned to the camera.
    let is_face = vertex.normal.z > 0.5;
    let is_seen_side = vertex.normal.z > -0.5 && dot(to_world(instance, vec4f(vertex.normal, 0.0)), frame.eye - on_face) > 0.0;
    let clip = select(vec4f(0.0), to_clip(world), is_face || is_seen_side);
    let size = instance_scale(instance).xy;
    return DotsVarying(clip, world, vertex.position.xy * size, size / 2.0, instance.color, instance.params, select(down_edge, -1.0, is_face));
}

fn dot_alpha(angle: vec2f) -> f32 {
    let wave = (sin(angle) + 1.0) / 2.0;
    return saturate(1.0 - 5.0 * (wave.x + wave.y));
}

// Rotated-grid supersampling, which gives way to the mean as dots close to two pixels apart.
fn filtered_dots(angle: vec2f) -> f32 {
    let across = dpdx(angle);
    let down = dpdy(angle);
    let a = across * 0.125 + down * 0.375;
    let b = across * 0.375 - down * 0.125;
    let sampled = (dot_alpha(angle + a) + dot_alpha(angle - a) + dot_alpha(angle + b) + dot_alpha(angle - b)) / 4.0;
    let periods_a_pixel = max(length(across), length(down)) / TAU;
    return mix(sampled, MEAN_ALPHA, smoothstep(0.2, 0.5, periods_a_pixel));
}

@fragment
fn fs_main(in: DotsVarying) -> @location(0) vec4f {
    let pattern = filtered_dots((in.local - vec2f(0.0, in.params.z)) * TAU / in.params.x);
    // The rim stays at least a pixel wide, so that a far plane can still be aimed at.
    let pixel = fwidth(in.local) + 1e-6;
    let rims = saturate((max(vec2f(RIM_WIDTH), pixel * 1.2) - in.half_size + abs(in.local)) / pixel + 0.5);
    let line = max(pattern, max(rims.x, rims.y));
    // A dark line under the bright one tells the edge from a pale sky.
    let edge = vec4f(mix(in.color.rgb, FILL_COLOR, coverage(in.down_edge - 0.62)), 1.0);
    // The depth test. Its bias lets a plane that lies flush on a floor show.
    if in.clip.z * 1.0005 < load_depth(scene_depth, vec2i(in.clip.xy)) {
        discard;
    }
    let face = mix(vec4f(FILL_COLOR, 1.0) * in.params.y, vec4f(in.color.rgb, 1.0), line);
    return select(edge, face, in.down_edge < -0.5) * in.color.a * (1.0 - fog_amount(distance(in.world, frame.eye)));
}
