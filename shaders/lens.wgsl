// A pane that rebuilds the world behind it from depth, and projects a pattern on that.

struct Projection {
    // Of the texture and of the emission, in repeats.
    scroll: vec4f,
    emission: vec3f,
    // Bit 0: the texture is a picture rather than the grid. Bit 1: so is the emission.
    pictures: u32,
}

struct Lens {
    axes: array<Projection, 3>,
    color: vec3f,
    interval: f32,
    hidden_color: vec3f,
    sharpness: f32,
    backdrop: vec3f,
    range: f32,
    // Pattern, depth, position or normal.
    show: u32,
}

const MAX_PANES = 32;

struct Panes {
    // From the world into each visible pane's unit square.
    into_pane: array<mat4x4f, MAX_PANES>,
    count: u32,
}

override HAS_PICTURES = false;
override HAS_EMISSION = false;

@group(1) @binding(0) var<uniform> lens: Lens;
@group(1) @binding(1) var picture_sampler: sampler;
@group(1) @binding(2) var texture_x: texture_2d<f32>;
@group(1) @binding(3) var texture_y: texture_2d<f32>;
@group(1) @binding(4) var texture_z: texture_2d<f32>;
@group(1) @binding(5) var emission_x: texture_2d<f32>;
@group(1) @binding(6) var emission_y: texture_2d<f32>;
@group(1) @binding(7) var emission_z: texture_2d<f32>;
@group(1) @binding(8) var<uniform> panes: Panes;
@group(2) @binding(0) var scene_depth: texture_2d<f32>;
@group(2) @binding(2) var hidden_depth: texture_2d<f32>;

struct Placed {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) @interpolate(flat) opacity: f32,
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Placed {
    let world = transform(instance, vec4f(vertex.position, 1.0));
    return Placed(to_clip(world), world, instance.color.a);
}

// Depth of hidden objects. What lies on the camera's side of a pane must not mask what lies beyond.
@fragment
fn behind_a_pane(in: Placed) {
    for (var index = 0u; index < panes.count; index++) {
        let eye = (panes.into_pane[index] * vec4f(frame.eye, 1.0)).xyz;
        let point = (panes.into_pane[index] * vec4f(in.world, 1.0)).xyz;
        let crossing = mix(eye.xy, point.xy, eye.z / (eye.z - point.z));
        // A little wider than the pane, since its border pixels read their neighbours.
        if eye.z * point.z < 0.0 && all(abs(crossing) < vec2f(0.55)) {
            return;
        }
    }
    discard;
}

fn depth_at(pixel: vec2i) -> f32 {
    return max(load_depth(scene_depth, pixel), load_depth(hidden_depth, pixel));
}

// Measured from the eye, where floats are finest.
fn rebuild(pixel: vec2i, depth: f32) -> vec3f {
    return view_ray(vec2f(pixel) + 0.5) * view_depth(depth);
}

// The step across the surface to the next pixel, given the depths before and after this one. The
// neighbour that is nearer in depth is the one on this side of any silhouette.
fn surface_step(pixel: vec2i, depth: f32, beside: vec2f, axis: vec2i) -> vec3f {
    let has_before = all(pixel - axis >= vec2i(0));
    let has_after = all(pixel + axis < vec2i(frame.size));
    let uses_after = has_after && (!has_before || abs(beside.y - depth) < abs(beside.x - depth));
    let way = select(-1, 1, uses_after);
    return (rebuild(pixel + axis * way, select(beside.x, beside.y, uses_after)) - rebuild(pixel, depth)) * f32(way);
}

fn silhouette(depth: f32, across: vec2f, down: vec2f) -> f32 {
    let bend = max(abs(across.x + across.y - 2.0 * depth), abs(down.x + down.y - 2.0 * depth));
    return smoothstep(6.0, 14.0, bend / max(depth, 1e-9) * frame.focal_length);
}

// Share of a repeat that a line takes, and the brightness between lines.
const LINE_WIDTH = 0.06;
const GRID_GROUND = 0.2;

// Lines on whole numbers, averaged over the pixel so that they never alias.
fn grid(uv: vec2f, pixel: vec2f) -> vec3f {
    let high = uv + (LINE_WIDTH + pixel) / 2.0;
    let low = high - pixel;
    let lines = ((floor(high) - floor(low)) * LINE_WIDTH + min(fract(high), vec2f(LINE_WIDTH)) - min(fract(low), vec2f(LINE_WIDTH))) / pixel;
    return vec3f(mix(GRID_GROUND, 1.0, saturate(lines.x + lines.y - lines.x * lines.y)));
}

fn pattern(picture: texture_2d<f32>, is_picture: bool, uv: vec2f, across: vec2f, down: vec2f) -> vec3f {
    let lines = grid(fract(uv), abs(across) + abs(down) + 1e-3);
    if HAS_PICTURES {
        // A picture's rows run downward.
        let flip = vec2f(1.0, -1.0);
        return select(lines, textureSampleGrad(picture, picture_sampler, uv * flip, across * flip, down * flip).rgb, is_picture);
    }
    return lines;
}

struct Projected {
    base: vec3f,
    emission: vec3f,
}

fn project(axis: Projection, base: texture_2d<f32>, emission: texture_2d<f32>, weight: f32, uv: vec2f, across: vec2f, down: vec2f) -> Projected {
    var out: Projected;
    out.base = pattern(base, (axis.pictures & 1u) != 0u, uv + axis.scroll.xy * frame.time, across, down) * weight;
    if HAS_EMISSION {
        let shine = pattern(emission, (axis.pictures & 2u) != 0u, uv + axis.scroll.zw * frame.time, across, down);
        out.emission = shine * weight * axis.emission;
    }
    return out;
}

@fragment
fn look_through(in: Placed) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    let seen = load_depth(scene_depth, pixel);
    if in.clip.z < seen {
        discard;
    }
    let depth = depth_at(pixel);
    let p = (frame.eye + rebuild(pixel, depth)) / lens.interval;
    let across = vec2f(depth_at(pixel - vec2i(1, 0)), depth_at(pixel + vec2i(1, 0)));
    let down = vec2f(depth_at(pixel - vec2i(0, 1)), depth_at(pixel + vec2i(0, 1)));
    let dx = surface_step(pixel, depth, across, vec2i(1, 0)) / lens.interval;
    let dy = surface_step(pixel, depth, down, vec2i(0, 1)) / lens.interval;
    let normal = abs(normalize(cross(normalize(dx), normalize(dy))));

    let weight = pow(max(normal, vec3f(1e-6)), vec3f(lens.sharpness));
    let x = project(lens.axes[0], texture_x, emission_x, weight.x, p.yz, dx.yz, dy.yz);
    let y = project(lens.axes[1], texture_y, emission_y, weight.y, p.zx, dx.zx, dy.zx);
    let z = project(lens.axes[2], texture_z, emission_z, weight.z, p.xy, dx.xy, dy.xy);
    let tint = select(lens.color, lens.hidden_color, depth > seen);
    var color = (saturate(x.base + y.base + z.base) + x.emission + y.emission + z.emission) * tint;

    // The grid alone loses small things such as the robot, so it gets silhouettes too.
    if !HAS_PICTURES {
        color = max(color, tint * silhouette(depth, across, down));
    }

    let share_of_range = view_depth(depth) / lens.range;
    color = select(color, vec3f(share_of_range), lens.show == 1u);
    color = select(color, fract(p), lens.show == 2u);
    color = select(color, normal, lens.show == 3u);
    color = select(saturate(color), lens.backdrop, share_of_range > 1.0);
    return vec4f(fogged(color, in.world - frame.eye), 1.0) * in.opacity;
}
