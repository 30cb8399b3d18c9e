// What all water shares: its colours, the net of foam on its surface, and the foam along its shores.

// A tiling picture. r: how far from a thread of the net. g: the same for a finer net. b: noise. a: r, shifted.
@group(1) @binding(0) var foam_pattern: texture_2d<f32>;
@group(1) @binding(1) var foam_sampler: sampler;
// Written by `shore.wgsl`.
@group(1) @binding(2) var shore_map: texture_2d<f32>;
// The middle of the robot.
@group(1) @binding(3) var<uniform> subject: vec4f;

// Water that must not be touched has yellow foam.
fn foam_color(hazard: f32) -> vec3f {
    return mix(vec3f(0.97, 1.0, 1.0), vec3f(1.0, 0.82, 0.2), hazard);
}

// Water draws its own ink, since it is not in the depth buffer.
fn water_ink(water: vec3f) -> vec3f {
    return water * vec3f(0.35, 0.45, 0.6);
}

// Premultiplied. Water glows a little, so it takes only some of the sun's colour.
fn lit_water(color: vec3f, alpha: f32, world: vec3f) -> vec4f {
    return vec4f(apply_fog(color * mix(frame.sun_color, vec3f(1.0), 0.55), world - frame.eye), 1.0) * alpha;
}

// Water thins out where it would hide the robot, and right before the camera.
fn veil(world: vec3f) -> f32 {
    let to_subject = subject.xyz - frame.eye;
    let from_eye = world - frame.eye;
    let along = dot(from_eye, to_subject) / dot(to_subject, to_subject);
    let aside = length((from_eye / max(along, 1e-3) - to_subject) * vec3f(1.0, 0.7, 1.0));
    let window = saturate(2.4 - aside * 2.0) * saturate((1.0 - along) * 20.0);
    return min(1.0 - 0.62 * window, max(length(from_eye) / 2.5, 0.3));
}

// The ink along the rim of the shape in which `inside` is positive.
fn rim_ink(inside: f32) -> f32 {
    return saturate(max(frame.size.y / 720.0, 1.0) + 0.8 - inside / max(fwidth(inside), 1e-6));
}

// From 0 at the shore to 1 out of its reach, on the surface at `height`.
fn shore_distance(pixel: vec2f, height: f32) -> f32 {
    let nearness = load_depth(shore_map, vec2i(pixel)) * SHORE_LAYERS - shore_layer(height);
    return select(1.0, saturate(1.0 - nearness), nearness < 1.0);
}

// A line where `away` is under `width`, which thins to nothing rather than to a broken pixel.
fn thread(away: f32, width: f32, pixel: f32) -> f32 {
    return saturate((width - away) / pixel + 0.5) * saturate(width * 2.0 / pixel);
}

// A solid collar that laps in and out and frays into lace, and thin waves that leave it.
fn shore_foam(away: f32, pattern: vec4f) -> f32 {
    let lap = 0.035 * sin(frame.time * 1.5 + pattern.b * 4.0);
    // From afar it stays a few pixels wide, or the ink at the foot of a wall would hide it.
    let collar = coverage(0.3 + min(fwidth(away) * 2.0, 0.35) + lap + 0.14 * pattern.b - 0.3 * min(pattern.g, 0.55) - away);
    let rolling = away + 0.14 * pattern.b;
    let to_wave = abs(fract(rolling * 2.4 - frame.time * 0.22) - 0.5) / 2.4;
    let width = 0.075 * saturate(0.9 - away) * saturate(pattern.b * 2.4 - away);
    return max(collar, thread(to_wave, width, fwidth(rolling) + 1e-4));
}

// The shore map holds a whole number for the surface's height, plus the nearness of its shore. The greatest value
// wins, and that is the nearest shore on the highest surface, which is the one that is seen.
const SHORE_LAYERS = 1024.0;

fn shore_layer(height: f32) -> f32 {
    return clamp(floor((height - frame.eye.y) * 4.0) + SHORE_LAYERS - 2.0, 1.0, SHORE_LAYERS - 2.0);
}

// Where the camera is in the unit cube that the instance places.
fn eye_in_box(instance: Instance) -> vec3f {
    let size = instance_scale(instance);
    let to_eye = frame.eye - to_world(instance, vec4f(0.0, 0.0, 0.0, 1.0));
    return (to_eye.x * instance.row_x.xyz + to_eye.y * instance.row_y.xyz + to_eye.z * instance.row_z.xyz) / (size * size);
}
