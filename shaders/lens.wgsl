// A pane that reconstructs the world positions behind it from depth, and maps a triplanar pattern on them.

struct TriplanarAxis {
    // Of the texture and of the emission, in repeats.
    scroll: vec4f,
    emission: vec3f,
    // Bit 0: the base is a texture rather than the grid. Bit 1: so is the emission.
    texture_bits: u32,
}

struct LensUniform {
    axes: array<TriplanarAxis, 3>,
    color: vec3f,
    interval: f32,
    hidden_color: vec3f,
    sharpness: f32,
    backdrop: vec3f,
    range: f32,
    // 0 for the pattern, or a debug view.
    show: u32,
}

const SHOW_DEPTH = 1u;
const SHOW_POSITION = 2u;
const SHOW_NORMAL = 3u;

override HAS_TEXTURES = false;
override HAS_EMISSION = false;

@group(1) @binding(0) var<uniform> lens: LensUniform;
@group(1) @binding(1) var repeat_sampler: sampler;
@group(1) @binding(2) var texture_x: texture_2d<f32>;
@group(1) @binding(3) var texture_y: texture_2d<f32>;
@group(1) @binding(4) var texture_z: texture_2d<f32>;
@group(1) @binding(5) var emission_x: texture_2d<f32>;
@group(1) @binding(6) var emission_y: texture_2d<f32>;
@group(1) @binding(7) var emission_z: texture_2d<f32>;
@group(2) @binding(0) var scene_depth: texture_2d<f32>;
@group(2) @binding(2) var hidden_depth: texture_2d<f32>;

struct LensVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) @interpolate(flat) opacity: f32,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> LensVarying {
    let world = to_world(instance, vec4f(vertex.position, 1.0));
    return LensVarying(to_clip(world), world, instance.color.a);
}

fn depth_at(pixel: vec2i) -> f32 {
    return max(load_depth(scene_depth, pixel), load_depth(hidden_depth, pixel));
}

// The position of what a pixel shows, relative to the eye, where floats are most precise.
fn reconstruct(pixel: vec2i, depth: f32) -> vec3f {
    return view_ray(vec2f(pixel) + 0.5) * linear_depth(depth);
}

// The change in position to the next pixel, given the depths before and after this one. The
// neighbour that is nearer in depth is the one on this side of any silhouette.
fn position_derivative(pixel: vec2i, depth: f32, beside: vec2f, axis: vec2i) -> vec3f {
    let has_before = all(pixel - axis >= vec2i(0));
    let has_after = all(pixel + axis < vec2i(frame.size));
    let uses_after = has_after && (!has_before || abs(beside.y - depth) < abs(beside.x - depth));
    let direction = select(-1, 1, uses_after);
    return (reconstruct(pixel + axis * direction, select(beside.x, beside.y, uses_after)) - reconstruct(pixel, depth)) * f32(direction);
}

// How sharply the surface turns at this pixel, in tangents.
fn bend_at(depth: f32, across: vec2f, down: vec2f) -> f32 {
    let bend = max(abs(across.x + across.y - 2.0 * depth), abs(down.x + down.y - 2.0 * depth));
    return bend / max(depth, 1e-9) * frame.focal_length;
}

// Share of a repeat that a line takes, and the brightness between lines.
const LINE_WIDTH = 0.06;
const GRID_BACKGROUND = 0.2;

// Lines on whole numbers, averaged over the pixel so that they never alias.
fn grid(uv: vec2f, pixel: vec2f) -> vec3f {
    let high = uv + (LINE_WIDTH + pixel) / 2.0;
    let low = high - pixel;
    let lines = ((floor(high) - floor(low)) * LINE_WIDTH + min(fract(high), vec2f(LINE_WIDTH)) - min(fract(low), vec2f(LINE_WIDTH))) / pixel;
    return vec3f(mix(GRID_BACKGROUND, 1.0, saturate(lines.x + lines.y - lines.x * lines.y)));
}

fn pattern(texture: texture_2d<f32>, is_texture: bool, uv: vec2f, across: vec2f, down: vec2f) -> vec3f {
    let lines = grid(fract(uv), abs(across) + abs(down) + 1e-3);
    if HAS_TEXTURES {
        // A texture's rows run downward.
        let flip = vec2f(1.0, -1.0);
        return select(lines, textureSampleGrad(texture, repeat_sampler, uv * flip, across * flip, down * flip).rgb, is_texture);
    }
    return lines;
}

struct TriplanarSample {
    base: vec3f,
    emission: vec3f,
}

fn sample_axis(axis: TriplanarAxis, base: texture_2d<f32>, emission: texture_2d<f32>, weight: f32, uv: vec2f, across: vec2f, down: vec2f) -> TriplanarSample {
    var out: TriplanarSample;
    out.base = pattern(base, (axis.texture_bits & 1u) != 0u, uv + axis.scroll.xy * frame.time, across, down) * weight;
    if HAS_EMISSION {
        let shine = pattern(emission, (axis.texture_bits & 2u) != 0u, uv + axis.scroll.zw * frame.time, across, down);
        out.emission = shine * weight * axis.emission;
    }
    return out;
}

@fragment
fn fs_main(in: LensVarying) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    let opaque_depth = load_depth(scene_depth, pixel);
    if in.clip.z < opaque_depth {
        discard;
    }
    let depth = depth_at(pixel);
    let p = (frame.eye + reconstruct(pixel, depth)) / lens.interval;
    let across = vec2f(depth_at(pixel - vec2i(1, 0)), depth_at(pixel + vec2i(1, 0)));
    let down = vec2f(depth_at(pixel - vec2i(0, 1)), depth_at(pixel + vec2i(0, 1)));
    let dx = position_derivative(pixel, depth, across, vec2i(1, 0)) / lens.interval;
    let dy = position_derivative(pixel, depth, down, vec2i(0, 1)) / lens.interval;
    let normal = abs(normalize(cross(normalize(dx), normalize(dy))));

    // Triplanar mapping: each axis counts by how squarely the surface faces it.
    var weight = pow(max(normal, vec3f(1e-6)), vec3f(lens.sharpness));
    // A normal that is taken across a crease faces no axis, and would draw the crease in dark dashes.
    let bend = bend_at(depth, across, down);
    weight /= mix(1.0, clamp(weight.x + weight.y + weight.z, 1e-6, 1.0), smoothstep(0.3, 0.5, bend));
    let x = sample_axis(lens.axes[0], texture_x, emission_x, weight.x, p.yz, dx.yz, dy.yz);
    let y = sample_axis(lens.axes[1], texture_y, emission_y, weight.y, p.zx, dx.zx, dy.zx);
    let z = sample_axis(lens.axes[2], texture_z, emission_z, weight.z, p.xy, dx.xy, dy.xy);
    let tint = select(lens.color, lens.hidden_color, depth > opaque_depth);
    var color = (saturate(x.base + y.base + z.base) + x.emission + y.emission + z.emission) * tint;

    // The grid alone loses small things such as the robot, so it gets silhouettes too.
    let silhouette = select(smoothstep(6.0, 14.0, bend), 0.0, HAS_TEXTURES || lens.show != 0u);
    color = max(color, tint * silhouette);

    let share_of_range = linear_depth(depth) / lens.range;
    color = select(color, vec3f(share_of_range), lens.show == SHOW_DEPTH);
    color = select(color, fract(p), lens.show == SHOW_POSITION);
    color = select(color, normal, lens.show == SHOW_NORMAL);
    // A silhouette spills on to the backdrop, since the robot is drawn over the inner half of its own.
    let is_beside = linear_depth(max(max(across.x, across.y), max(down.x, down.y))) < lens.range;
    color = select(saturate(color), mix(lens.backdrop, lens.color, silhouette * f32(is_beside)), share_of_range > 1.0);
    return vec4f(apply_fog(color, in.world - frame.eye), 1.0) * in.opacity;
}
