// Toon-shaded surfaces: flat colour in the sun, a cool tint in the shade, and fog.
// params.x is the finish, a procedural pattern. 0 is plain. params.y is 1 for a hazard.
// params.w is 1 / width for a rod that may be drawn as a stroke, and otherwise 0.

const FINISH_TILES = 1u;
const FINISH_BRICKS = 2u;
const FINISH_STRIPES = 3u;
const FINISH_GLOW = 4u;
const FINISH_CRACKED = 5u;

// A hazard's stripes, the brightness left to its own colour between them, and the metres in which they repeat.
const HAZARD_COLOR = vec3f(1.0, 0.24, 0.12);
const HAZARD_DIMMING = 0.28;
const HAZARD_PERIOD = 0.8;

// How far from its centre a cascade is used, as a share of its size.
const CASCADE_REACH = 0.466;
// In texels, to one of the taps round a shadow's edge.
const EDGE_RADIUS = vec2f(0.9, 0.45);

@group(0) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

// All that is linear across a triangle is worked out per vertex.
struct SurfaceVarying {
    @builtin(position) @invariant clip: vec4f,
    @location(0) from_eye: vec3f,
    // Its two tones, and the cosine of the angle to the sun.
    @location(1) lit_color: vec3f,
    @location(2) shadow_color: vec3f,
    @location(3) n_dot_l: f32,
    @location(4) near_shadow_coords: vec3f,
    @location(5) far_shadow_coords: vec3f,
    // The coordinates of a material's two textures, or else in xy those of the finish, in cells.
    @location(6) uv: vec4f,
    // The finish's stagger, chequer and joint strengths.
    @location(7) @interpolate(flat) finish: vec3f,
    @location(8) @interpolate(flat) opacity: f32,
    @location(9) vertex_alpha: f32,
    // Counts a hazard's stripes. It is 0 all over anything else.
    @location(10) stripes: f32,
    @location(11) fine_shadow_coords: vec3f,
}

// Whether even its nearest corner is so far off that `stroke.wgsl` draws it.
fn is_stroke(instance: Instance) -> bool {
    let ahead = instance.row_x * frame.forward.x + instance.row_y * frame.forward.y + instance.row_z * frame.forward.z;
    let nearest = ahead.w - dot(frame.eye, frame.forward) - dot(abs(ahead.xyz), vec3f(0.5));
    return nearest * instance.params.w > frame.stroke_distance;
}

@vertex
fn vs_surface(vertex: Vertex, instance: Instance) -> SurfaceVarying {
    var out = surface_vertex(vertex, instance);
    out.clip = select(out.clip, vec4f(0.0), is_stroke(instance));
    return out;
}

fn surface_vertex(vertex: Vertex, instance: Instance) -> SurfaceVarying {
    let size = instance_scale(instance);
    let local = vertex.position * size;
    let world = to_world(instance, vec4f(vertex.position, 1.0));
    let normal = normalize(to_world(instance, vec4f(vertex.normal / (size * size), 0.0)));
    let finish = u32(instance.params.x);
    var out: SurfaceVarying;
    out.clip = to_clip(world);
    out.from_eye = world - frame.eye;
    out.n_dot_l = dot(normal, frame.to_sun);
    out.fine_shadow_coords = shadow_coords(0u, world, out.n_dot_l);
    out.near_shadow_coords = shadow_coords(1u, world, out.n_dot_l);
    out.far_shadow_coords = shadow_coords(2u, world, out.n_dot_l);
    out.opacity = instance.color.a;

    // Slight grades within each tone keep neighbouring faces apart.
    let albedo = vertex.color.rgb * instance.color.rgb;
    let glows = finish == FINISH_GLOW || (HAS_MATERIAL && material.is_unlit != 0u);
    out.lit_color = albedo * select(frame.sun_color * min(0.9 + 0.15 * out.n_dot_l, 1.0), vec3f(1.0), glows);
    out.shadow_color = albedo * select(frame.shade_color * (0.97 + 0.06 * normal.y + 0.05 * out.n_dot_l), vec3f(1.0), glows);

    // The first term runs along a flat wall, and the second round a curved one.
    let side = vertex.normal.xz + vec2f(1e-6, 0.0);
    let along = dot(local.xz, vec2f(-side.y, side.x)) + abs(atan2(side.y, side.x)) * size.x / 2.0;
    let is_top = abs(vertex.normal.y) > 0.6;
    out.stripes = instance.params.y * (dot(local, vec3f(1.0)) / HAZARD_PERIOD + 0.125);
    out.uv = vec4f(0.5);
    if HAS_MATERIAL {
        out.uv = vec4f(vertex.uv, vertex.emission_uv);
        out.vertex_alpha = vertex.color.a;
    } else if finish == FINISH_TILES && is_top {
        out.uv = vec4f(local.xz / 2.0, 0.0, 0.0);
        out.finish = vec3f(0.0, 0.045, 0.04);
    } else if finish == FINISH_BRICKS && !is_top {
        out.uv = vec4f(along / 1.2, (local.y + size.y / 2.0) / 0.5, 0.0, 0.0);
        out.finish = vec3f(0.5, 0.0, 0.13);
    } else if finish == FINISH_STRIPES && !is_top {
        out.uv.x = along / 0.22;
        out.finish = vec3f(0.0, 0.07, 0.0);
    } else if finish == FINISH_CRACKED {
        // Bricks again, but skewed, uneven and with dark joints.
        let flat = select(vec2f(along, local.y), local.xz, is_top);
        out.uv = vec4f(mat2x2f(1.3, 0.9, -0.45, 1.35) * flat + 0.3, 0.0, 0.0);
        out.finish = vec3f(0.37, 0.08, 0.6);
    }
    return out;
}

// The bias is all toward the sun, so that it moves no shadow's edge, and the cascades agree on where that lies.
fn shadow_coords(cascade: u32, world: vec3f, n_dot_l: f32) -> vec3f {
    let bias = frame.cascades[cascade].bias / max(n_dot_l, 0.05);
    return (frame.cascades[cascade].from_world * vec4f(world, 1.0)).xyz - vec3f(0.0, 0.0, bias);
}

fn is_in_cascade(coords: vec3f) -> bool {
    return max(max(abs(coords.x), abs(coords.y)), abs(coords.z)) < CASCADE_REACH;
}

// 1 in the sun and 0 in shadow, from the coordinates in each cascade.
fn sun_visibility(fine: vec3f, near: vec3f, far: vec3f) -> f32 {
    var at = vec4f(far, 2.0) + vec4f(frame.cascades[2].centre, 0.5, 0.0);
    at = select(at, vec4f(near, 1.0) + vec4f(frame.cascades[1].centre, 0.5, 0.0), is_in_cascade(near));
    at = select(at, vec4f(fine, 0.0) + vec4f(frame.cascades[0].centre, 0.5, 0.0), is_in_cascade(fine));
    let radius = EDGE_RADIUS / f32(textureDimensions(shadow_maps).x);
    var offset = vec2f(0.0);
    var sum = 0.0;
    var taps = 0.0;
    // One tap, and on a shadow's edge four more round it, which smooth its teeth away.
    // A software adapter takes both sides of a branch, but it does leave a loop.
    loop {
        sum += textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy + offset, i32(at.w), at.z);
        offset = select(vec2f(-offset.y, offset.x), radius, taps == 0.0);
        taps += 1.0;
        continuing {
            break if taps == 5.0 || sum == 0.0 || sum == taps;
        }
    }
    return select(1.0, smoothstep(0.3, 0.7, sum / taps), at.w < 2.0 || is_in_cascade(far));
}

// How much the finish darkens this pixel.
fn finish_darkening(uv: vec2f, finish: vec3f) -> f32 {
    let pixel = fwidth(uv) + 1e-5;
    // Only cracks are so dark, and they run in zigzags.
    let bent = uv + abs(fract(uv.yx * vec2f(0.83, 1.27)) - 0.5) * step(0.5, finish.z) * vec2f(0.9, 0.55);
    let staggered = vec2f(bent.x + floor(bent.y) * finish.x, bent.y);
    let cell = floor(staggered);
    let to_joint = 0.5 - abs(staggered - cell - 0.5);
    let joints = saturate((vec2f(0.012, 0.012 + finish.x * 0.03) - to_joint) / pixel + 0.5);
    let chequer = fract((cell.x + cell.y) / 2.0) * 2.0;
    let wear = fract(dot(cell, vec2f(0.618, 0.414)) + cell.x * cell.y * 0.173) * 0.35;
    let detail = chequer * finish.y + (max(joints.x, joints.y) + wear) * finish.z;
    // Cells a few pixels across would shimmer, so they fade to their mean.
    return mix(detail, finish.y / 2.0 + finish.z / 4.0, saturate(max(pixel.x, pixel.y) * 4.0));
}

fn shade_surface(in: SurfaceVarying) -> vec3f {
    let lit = smoothstep(0.04, 0.12, in.n_dot_l) * sun_visibility(in.fine_shadow_coords, in.near_shadow_coords, in.far_shadow_coords);
    var color = mix(in.shadow_color, in.lit_color, lit);
    if HAS_MATERIAL {
        color *= textureSample(base_texture, base_sampler, in.uv.xy).rgb;
    } else {
        color *= 1.0 - finish_darkening(in.uv.xy, in.finish);
    }
    if EMISSIVE {
        color = add_emission(color, in.uv.zw);
    }
    let pixel = fwidth(in.stripes);
    if in.stripes != 0.0 {
        let stripe = saturate((abs(fract(in.stripes) - 0.5) - 0.25) / (pixel + 1e-5) + 0.5);
        color = mix(color * HAZARD_DIMMING, HAZARD_COLOR * (0.85 + 0.15 * lit), stripe);
    }
    return apply_fog(color, in.from_eye);
}

// Discards what a material cuts away, or leaves to `blended.wgsl`.
fn alpha_test(in: SurfaceVarying) {
    if HAS_MATERIAL {
        if material_alpha(in.uv.xy, in.vertex_alpha) < material.opaque_cutoff {
            discard;
        }
    }
}

@fragment
fn fs_opaque(in: SurfaceVarying) -> @location(0) vec4f {
    let color = shade_surface(in);
    alpha_test(in);
    return vec4f(color, 1.0);
}
