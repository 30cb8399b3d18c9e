// The sea: flat blues, a drifting net of foam, crests, and foam round all that stands in it.

// Metres across one tile of the foam pattern.
const SEA_TILE = 30.0;

struct SeaVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) near_shadow_coords: vec3f,
    @location(2) far_shadow_coords: vec3f,
}

// A square that follows the camera and reaches past the fog.
@vertex
fn vs_sea(@builtin(vertex_index) index: u32) -> SeaVarying {
    let corner = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u)) * 2.0 - 1.0;
    let world = vec3f(frame.eye.x, frame.sea_height, frame.eye.z) + vec3f(corner.x, 0.0, corner.y) * frame.far;
    let n_dot_l = frame.to_sun.y;
    return SeaVarying(to_clip(world), world, shadow_coords(1u, world, n_dot_l), shadow_coords(2u, world, n_dot_l));
}

// Each cell holds one crest, which swells and dies away in its own time.
fn crests(point: vec2f) -> f32 {
    var cells = point / vec2f(7.0, 3.4) + vec2f(0.0, frame.time * 0.07);
    cells.x += floor(cells.y) * 0.37;
    let random = hash(floor(cells));
    let life = 0.8 - 4.0 * abs(fract(frame.time * 0.11 + random * 60.0) - 0.5);
    let from_centre = (fract(cells) - 0.35 - 0.3 * fract(random * vec2f(17.0, 53.0))) / vec2f(0.26, 0.09);
    let arch = from_centre.x * from_centre.x;
    return saturate((life - abs(from_centre.y - arch) - arch) / (fwidth(point.y) * 3.3 + 1e-4));
}

@fragment
fn fs_sea(in: SeaVarying) -> @location(0) vec4f {
    let time = frame.time;
    let rolled = in.world.xz + sin(in.world.zx * vec2f(0.9, 0.55) + time * vec2f(0.9, 1.2)) * 0.22;
    let swell = noise(rolled * vec2f(0.05, 0.1) + time * 0.04);
    let pattern = textureSampleLevel(foam_pattern, foam_sampler, rolled / SEA_TILE + time / 200.0, 0.0);
    let away = shore_distance(in.clip.xy, frame.sea_height);

    // The net lies in patches on the swell, and gives out where a pixel is too coarse for it.
    let clear = saturate(1.4 - length(fwidth(in.world.xz)) * 2.2);
    let pixel = fwidth(pattern.r) + 0.01;
    let net = thread(pattern.r, (swell + 0.5 * pattern.b - 0.64) * 0.2, pixel) * clear;
    let under_net = saturate((0.17 - pattern.a) / pixel) * clear;

    var color = frame.sea_color * (0.96 + 0.06 * coverage(swell - 0.5) - 0.06 * under_net);
    color = mix(color, frame.sea_foam, 0.17 * coverage(0.72 + 0.2 * pattern.b - away));
    color = mix(color, frame.sea_foam, max(net * 0.5, crests(rolled) * 0.85));
    color = mix(color, mix(frame.sea_foam, vec3f(1.0), 0.5), shore_foam(away, pattern));

    let shadow_color = mix(frame.shade_color, frame.sun_color, 0.2);
    // Waves hide a rough edge, so it does without the fine cascade.
    let light = mix(shadow_color, frame.sun_color, sun_visibility(vec3f(1.0), in.near_shadow_coords, in.far_shadow_coords));
    return vec4f(apply_fog(color * light, in.world - frame.eye), 1.0);
}
