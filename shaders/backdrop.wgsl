// The sky, and the sea that runs out to meet it.

override CLOUDS = false;
override STARS = false;

// At the far plane, which with reverse-Z is 0.
@vertex
fn vs_sky(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(fullscreen_triangle(index), 0.0, 1.0);
}

@fragment
fn fs_sky(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = normalize(view_ray(pixel.xy));
    var color = sky_gradient(direction.y);
    // Clouds, stars and the halo fade out near the horizon, where the sky must match the colour of the fog.
    let above_horizon = smoothstep(0.03, 0.2, direction.y);
    // Projected on a plane overhead, which curves down toward the horizon.
    let overhead = direction.xz / (abs(direction.y) + 0.18);

    if STARS {
        let cell = floor(overhead * 22.0);
        let random = hash(cell);
        let star = saturate(1.0 - length(overhead * 22.0 - cell - 0.25 - 0.5 * fract(random * vec2f(37.0, 91.0))) * 9.0);
        color += star * step(0.88, random) * frame.stars * above_horizon * (1.6 + 0.6 * sin(frame.time * 2.0 + random * 900.0));
    }

    let toward_sun = dot(direction, frame.to_sun);
    let halo = saturate(toward_sun * 8.0 - 7.0);
    color = mix(color, frame.sun_color, saturate(halo * halo * 0.3 * above_horizon + coverage(toward_sun - 0.9988)));

    if CLOUDS {
        let drifted = overhead * 1.1 + vec2f(frame.time * 0.012, 3.0);
        let cloud = noise(drifted) * 0.75 + noise(drifted * 3.7) * 0.25 - 1.0 + frame.clouds * 0.8;
        let tone = mix(frame.horizon, frame.sun_color, mix(0.6, 0.1, coverage(cloud - 0.09)));
        color = mix(color, tone, coverage(cloud) * above_horizon * 0.8);
    }
    return vec4f(color, 1.0);
}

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
    let up = vec3f(0.0, 1.0, 0.0);
    let near = shadow_coords(frame.shadow_near, frame.near_texel_size, world, up);
    return SeaVarying(to_clip(world), world, near, shadow_coords(frame.shadow_far, frame.far_texel_size, world, up));
}

@fragment
fn fs_sea(in: SeaVarying) -> @location(0) vec4f {
    let time = frame.time;
    let rolled = in.world.xz + sin(in.world.zx * vec2f(0.9, 0.55) + time * vec2f(0.9, 1.2)) * 0.22;
    let swell = noise(rolled * vec2f(0.07, 0.16) + time * 0.04);
    var color = frame.sea_color * (0.95 + 0.05 * coverage(swell - 0.4) + 0.05 * coverage(swell - 0.66));

    // Each cell holds one crest, which swells and dies away in its own time.
    var cells = rolled / vec2f(5.0, 2.2) + vec2f(0.0, time * 0.1);
    cells.x += floor(cells.y) * 0.37;
    let random = hash(floor(cells));
    let life = sin(time * 0.7 + random * 60.0) - 0.25;
    let from_centre = (fract(cells) - 0.35 - 0.3 * fract(random * vec2f(17.0, 53.0))) / vec2f(0.3, 0.13);
    let pixel = fwidth(rolled.y) * 3.5 + 1e-4;
    let crest = saturate((life - abs(from_centre.y) - from_centre.x * from_centre.x) / pixel);
    color = mix(color, frame.sea_foam, crest * 0.85);

    let shadow_color = mix(frame.shade_color, frame.sun_color, 0.2);
    let light = mix(shadow_color, frame.sun_color, sun_visibility(in.near_shadow_coords, in.far_shadow_coords));
    return vec4f(apply_fog(color * light, in.world - frame.eye), 1.0);
}
