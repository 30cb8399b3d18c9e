// The small things that water makes, each on a unit square: puffs of spray, and ripples.
// params: the age from 0 to 1, a random number, how lumpy a puff or how wide a ripple is, and whether it is a hazard.
// A ripple with a negative width is part of a wake, and shows only to the left and right.
// A ripple is all foam. Its colour holds its pool's nearest corner instead: see `nearest_corner` in `spray.rs`.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

struct SprayVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) from_centre: vec2f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) params: vec4f,
    // From a puff's centre to one of its lobes.
    @location(4) @interpolate(flat) lobe: vec2f,
    // Metres from a ripple to the two nearest edges of its pool.
    @location(5) to_edges: vec2f,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> SprayVarying {
    let world = to_world(instance, vec4f(vertex.position, 1.0));
    let turn = instance.params.y * TAU + instance.params.x * (instance.params.y - 0.5) * 2.0;
    let lobe = vec2f(cos(turn), sin(turn)) * (0.42 + 0.25 * instance.params.x) * instance.params.z;
    let from_corner = to_world(instance, vec4f(vertex.position, 0.0)).xz - instance.color.xy;
    let edge = vec2f(cos(instance.color.z), sin(instance.color.z));
    let to_edges = from_corner * mat2x2f(edge, vec2f(-edge.y, edge.x));
    return SprayVarying(to_clip(world), world, vertex.position.xy * 2.0, instance.color, instance.params, lobe, to_edges);
}

// Positive inside. Five lobes make a cloud, and part into drops as they shrink. With no lumps they are one drop.
fn puff(point: vec2f, lobe: vec2f, radius: f32) -> f32 {
    let side = vec2f(-lobe.y, lobe.x);
    let large = max(radius - distance(point, lobe * 0.8), radius * 0.9 - distance(point, side * 0.7 - lobe * 0.55));
    let small = max(radius * 0.75 - distance(point, -side * 0.85 - lobe * 0.6), radius * 0.6 - distance(point, side * 1.2 + lobe * 0.55));
    return max(max(large, small), radius * 0.55 - distance(point, lobe * 0.5 - side * 1.25));
}

@fragment
fn fs_puff(in: SprayVarying) -> @location(0) vec4f {
    let age = in.params.x;
    let radius = mix(0.9, 0.56, in.params.z) * (1.0 - age * age);
    let inside = puff(in.from_centre, in.lobe, radius);
    let shaded = coverage(-puff(in.from_centre - vec2f(-0.16, 0.36) * radius, in.lobe, radius));
    let body = coverage(inside);
    // Only the underside is inked, so that a heap of puffs reads as one. A small one would be all ink.
    let ink = rim_ink(inside) * shaded * saturate(radius / fwidth(in.from_centre.x) / 8.0 - 0.3);
    if in.clip.z < load_depth(scene_depth, vec2i(in.clip.xy)) {
        discard;
    }
    let color = mix(foam_color(in.params.w), in.color.rgb, shaded * 0.36);
    return lit_water(mix(color, water_ink(in.color.rgb), ink * 0.6), body * veil(in.world) * in.color.a, in.world);
}

// A wavering ring, which breaks into arcs as it dies.
@fragment
fn fs_ripple(in: SprayVarying) -> @location(0) vec4f {
    let radius = length(in.from_centre);
    let grain = noise(in.from_centre / (radius + 1e-4) * 1.9 + in.params.y * 90.0);
    let sides = select(1.0, saturate(abs(in.from_centre.x) / (radius + 1e-4) * 3.0 - 1.9), in.params.z < 0.0);
    let in_pool = saturate(min(in.to_edges.x, in.to_edges.y) * 8.0);
    let width = abs(in.params.z) * saturate(grain + 0.6 - in.params.x * 1.6) * sides * in_pool;
    let ring = thread(abs(radius + abs(in.params.z) + 0.07 * grain - 0.97), width, fwidth(radius) + 1e-4);
    if in.clip.z < load_depth(scene_depth, vec2i(in.clip.xy)) {
        discard;
    }
    return lit_water(foam_color(in.params.w), ring * in.color.a, in.world);
}
