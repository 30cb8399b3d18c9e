// A box of water that lies still or runs along: a net of foam that the flow draws out, and foam along its shores.
// params: the velocity that the water seems to have, in the box's own frame, and whether it is a hazard.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

// Metres across one tile of the foam pattern.
const POOL_TILE = 11.0;

struct PoolVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // Metres on this face: across the flow, and along it.
    @location(1) face: vec2f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) speed: f32,
    // What the shore map knows the surface by.
    @location(4) @interpolate(flat) height: f32,
    @location(5) @interpolate(flat) is_top: f32,
    @location(6) @interpolate(flat) hazard: f32,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> PoolVarying {
    let size = instance_scale(instance);
    let velocity = instance.params.xyz;
    // A face that the water runs straight out of gets a slow drift instead.
    let on_face = velocity - vertex.normal * dot(velocity, vertex.normal) + vertex.normal.yzx * 0.01;
    let along = normalize(on_face);
    let local = vertex.position * size;
    let eye = eye_in_box(instance);
    let is_inside = all(abs(eye) < 0.5 + 2.0 * frame.near / size);

    var out: PoolVarying;
    out.world = to_world(instance, vec4f(vertex.position, 1.0));
    // From outside only the near faces are drawn, and from inside only the far ones.
    out.clip = select(vec4f(0.0), to_clip(out.world), is_inside != (dot(eye, vertex.normal) > 0.5));
    out.face = vec2f(dot(local, cross(vertex.normal, along)), dot(local, along));
    out.color = instance.color * vec4f(1.0, 1.0, 1.0, select(1.0, 0.45, is_inside));
    out.speed = length(on_face);
    out.height = instance.row_y.w;
    out.is_top = step(0.5, vertex.normal.y);
    out.hazard = instance.params.w;
    return out;
}

@fragment
fn fs_main(in: PoolVarying) -> @location(0) vec4f {
    let rush = saturate(in.speed / 5.0);
    let rolled = in.face + sin(in.face.yx * vec2f(1.9, 2.6) + frame.time * vec2f(1.5, 1.9)) * 0.07;
    let tile = POOL_TILE * vec2f(1.0 - 0.45 * rush, 1.0 + 1.6 * rush);
    let pattern = textureSampleLevel(foam_pattern, foam_sampler, (rolled - vec2f(0.0, frame.time * in.speed)) / tile, 0.0);
    let away = mix(1.0, shore_distance(in.clip.xy, in.height), in.is_top);

    let clear = saturate(1.5 - length(fwidth(in.face / tile)) * 60.0);
    let pixel = fwidth(pattern.r) + 0.005;
    let net = thread(pattern.r, (pattern.b - 0.22) * (0.2 + 0.2 * rush), pixel) * clear;
    let under_net = saturate((0.18 - pattern.a) / pixel) * clear;
    let shallows = coverage(0.72 + 0.2 * pattern.b - away);
    let foam = max(net * (0.7 + 0.25 * rush), shore_foam(away, pattern));

    // The depth test. Its bias hides a face that lies flush on a wall.
    if linear_depth(load_depth(scene_depth, vec2i(in.clip.xy))) - linear_depth(in.clip.z) < 0.004 {
        discard;
    }
    let water = in.color.rgb * mix(vec3f(1.0), vec3f(0.78, 0.9, 0.96), under_net);
    let color = mix(water, foam_color(in.hazard), max(foam, shallows * 0.2));
    return lit_water(color, mix(0.82, 0.97, foam) * in.color.a, in.world);
}
