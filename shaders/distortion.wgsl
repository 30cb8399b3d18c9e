// Water running down the screen: a scrolling normal map shifts where the scene is sampled.

struct DistortionUniform {
    tiling: vec2f,
    // time * speed * tiling.y, wrapped on the CPU so that it stays precise.
    scroll: f32,
    // intensity * strength
    amount: f32,
}

@group(2) @binding(0) var<uniform> distortion: DistortionUniform;
@group(2) @binding(1) var normal_map: texture_2d<f32>;
@group(2) @binding(2) var repeat_sampler: sampler;

// The effect is defined with v upward, and textures have it downward.
fn flip_v(uv: vec2f) -> vec2f {
    return vec2f(uv.x, 1.0 - uv.y);
}

// Where to sample the scene for a point of the screen. Both are measured from the top left.
fn distort(screen_uv: vec2f) -> vec2f {
    let uv = flip_v(screen_uv);
    let lookup = uv * distortion.tiling + vec2f(0.0, distortion.scroll);
    let normal = textureSampleLevel(normal_map, repeat_sampler, flip_v(lookup), 0.0).xy * 2.0 - 1.0;
    return flip_v(saturate(uv + normal * distortion.amount));
}

// Only this needs `post_process.wgsl`.
@fragment
fn fs_distortion(in: ScreenVarying) -> @location(0) vec4f {
    return to_output(antialiased(distort(in.uv), false));
}
