// What most shaders include: the frame's uniforms, the vertex and instance attributes, fog and noise.
// `src/render/shaders.rs` lists what each file includes.

struct CascadeUniform {
    // From the world to an offset from the cascade's centre, in shares of its width, height and depth.
    from_world: mat4x4f,
    // Where that centre lies in the shadow map.
    centre: vec2f,
    // The share of its depth to allow a surface that faces the sun.
    bias: f32,
}

struct FrameUniform {
    view_projection: mat4x4f,
    // Fine, near and far.
    cascades: array<CascadeUniform, 3>,
    eye: vec3f,
    time: f32,
    // The inverse of the view-projection, as three vectors: see `view_ray`.
    right: vec3f,
    near: f32,
    up: vec3f,
    far: f32,
    forward: vec3f,
    // In pixels.
    focal_length: f32,
    to_sun: vec3f,
    fog_start: f32,
    sun_color: vec3f,
    fog_end: f32,
    shade_color: vec3f,
    clouds: f32,
    zenith: vec3f,
    stars: f32,
    horizon: vec3f,
    sea_height: f32,
    sea_color: vec3f,
    // A rod is drawn as a stroke from this many times its width away. See `stroke.wgsl`.
    stroke_distance: f32,
    sea_foam: vec3f,
    // In pixels.
    size: vec2f,
}

@group(0) @binding(0) var<uniform> frame: FrameUniform;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(9) emission_uv: vec2f,
}

struct Instance {
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    @location(7) color: vec4f,
    @location(8) params: vec4f,
}

const TAU = 6.2831853;

// A `w` of 0 makes it a direction.
fn to_world(instance: Instance, point: vec4f) -> vec3f {
    return vec3f(dot(instance.row_x, point), dot(instance.row_y, point), dot(instance.row_z, point));
}

// The instance's extents, in metres.
fn instance_scale(instance: Instance) -> vec3f {
    let x = instance.row_x.xyz;
    let y = instance.row_y.xyz;
    let z = instance.row_z.xyz;
    return sqrt(x * x + y * y + z * z);
}

fn to_clip(world: vec3f) -> vec4f {
    return frame.view_projection * vec4f(world, 1.0);
}

// From the eye through a pixel, one metre along the view axis. It must not be normalised, since
// depth is measured along that axis too.
fn view_ray(pixel: vec2f) -> vec3f {
    let screen = pixel / frame.size * 2.0 - 1.0;
    return frame.forward + frame.right * screen.x - frame.up * screen.y;
}

// Metres along the view axis, from a value of the depth buffer. That is reverse-Z: near / distance.
fn linear_depth(depth: f32) -> f32 {
    return frame.near / max(depth, 1e-9);
}

// GL cannot read a `texture_depth_2d` without comparing, so depth is bound as plain floats.
fn load_depth(depths: texture_2d<f32>, pixel: vec2i) -> f32 {
    return textureLoad(depths, clamp(pixel, vec2i(0), vec2i(frame.size) - 1), 0).r;
}

// `rise` is the y of a unit direction.
fn sky_gradient(rise: f32) -> vec3f {
    let low = 1.0 - saturate(rise * 1.7);
    return mix(frame.zenith, frame.horizon, low * low * low);
}

fn fog_amount(distance: f32) -> f32 {
    let along = saturate((distance - frame.fog_start) / (frame.fog_end - frame.fog_start));
    return along * (0.7 + 0.3 * along);
}

fn apply_fog(color: vec3f, from_eye: vec3f) -> vec3f {
    let distance = length(from_eye);
    return mix(color, sky_gradient(from_eye.y / distance), fog_amount(distance));
}

// From 0 to 1, and the same on every GPU because it uses integers.
fn hash(cell: vec2f) -> f32 {
    let bits = bitcast<vec2u>(vec2i(cell)) * vec2u(0x9e3779b1u, 0x85ebca77u);
    let mixed = bits.x ^ bits.y ^ (bits.x >> 15u);
    return f32(((mixed ^ (mixed >> 13u)) * 0xc2b2ae3du) >> 8u) / 16777216.0;
}

// Value noise, from 0 to 1.
fn noise(point: vec2f) -> f32 {
    let cell = floor(point);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), point - cell);
    let low = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), share.x);
    let high = mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), share.x);
    return mix(low, high, share.y);
}

// An anti-aliased step: 1 where `inside` is positive and 0 elsewhere, with one pixel of blend between.
fn coverage(inside: f32) -> f32 {
    return saturate(inside / max(fwidth(inside), 1e-6) + 0.5);
}

// The corners, in clip space, of one triangle that covers the screen.
fn fullscreen_triangle(index: u32) -> vec2f {
    return vec2f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0);
}
