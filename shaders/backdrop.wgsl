// The sky.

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
