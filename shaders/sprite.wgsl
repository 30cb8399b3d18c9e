// Round sprites: dust, spray, a spark's glow and the landing marker.
// params.x is the radius of the hole in a ring; params.y turns a disc into a soft glow.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

struct SpriteVarying {
    @builtin(position) clip: vec4f,
    @location(0) from_centre: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) params: vec2f,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> SpriteVarying {
    let world = to_world(instance, vec4f(vertex.position, 1.0));
    let alpha = instance.color.a * (1.0 - fog_amount(distance(world, frame.eye)));
    return SpriteVarying(to_clip(world), vertex.position.xy * 2.0, vec4f(instance.color.rgb, alpha), instance.params.xy);
}

@fragment
fn fs_main(in: SpriteVarying) -> @location(0) vec4f {
    let radius = length(in.from_centre);
    let disc = coverage(0.95 - radius) * coverage(radius - in.params.x + 0.1 * f32(in.params.x == 0.0));
    let glow = saturate(1.0 - radius);
    if in.clip.z < load_depth(scene_depth, vec2i(in.clip.xy)) {
        discard;
    }
    // A glow is half additive: it covers only half of what it would as a solid disc.
    return vec4f(in.color.rgb, 1.0 - 0.5 * in.params.y) * in.color.a * mix(disc, glow * glow, in.params.y);
}
