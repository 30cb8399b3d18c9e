// Water running down the screen: a scrolling normal map shifts where the picture is read.

struct Distortion {
    tiling: vec2f,
    // time * speed * tiling.y, wrapped on the CPU so that it stays precise.
    scroll: f32,
    // intensity * strength
    amount: f32,
}

@group(2) @binding(0) var<uniform> distortion: Distortion;
@group(2) @binding(1) var normal_map: texture_2d<f32>;
@group(2) @binding(2) var wrapping: sampler;

// The sums are done with v upward, and textures have it downward.
fn flip(uv: vec2f) -> vec2f {
    return vec2f(uv.x, 1.0 - uv.y);
}

@fragment
fn present_rippled(in: Screen) -> @location(0) vec4f {
    let uv = flip(in.uv);
    let lookup = uv * distortion.tiling + vec2f(0.0, distortion.scroll);
    let normal = textureSampleLevel(normal_map, wrapping, flip(lookup), 0.0).xy * 2.0 - 1.0;
    return for_surface(antialiased(flip(saturate(uv + normal * distortion.amount))));
}
