// A model's material. Blocks, and models that need only their vertices' colours, have none.

struct MaterialUniform {
    // Linear.
    emission: vec3f,
    is_unlit: u32,
    // The alphas below which it is not drawn as opaque, casts no shadow, and does not show in a lens.
    opaque_cutoff: f32,
    shadow_cutoff: f32,
    lens_cutoff: f32,
    // The alpha below which a cut-out has a hole.
    hole_cutoff: f32,
}

override HAS_MATERIAL = false;
override EMISSIVE = false;
// Its texture cuts holes, and the alpha of each mipmap is the share that is solid.
override CUT_OUT = false;

@group(1) @binding(0) var<uniform> material: MaterialUniform;
@group(1) @binding(1) var base_texture: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;
@group(1) @binding(3) var emission_texture: texture_2d<f32>;
@group(1) @binding(4) var emission_sampler: sampler;

fn material_alpha(uv: vec2f, vertex_alpha: f32) -> f32 {
    if CUT_OUT {
        // All or nothing up close. Once the holes are smaller than a pixel, it is as much of the pixel as is covered.
        let size = vec2f(textureDimensions(base_texture));
        let level = log2(max(max(length(dpdx(uv) * size), length(dpdy(uv) * size)), 1.0));
        let close = step(material.hole_cutoff, textureSampleLevel(base_texture, base_sampler, uv, 0.0).a * vertex_alpha);
        // A little softer than usual, which keeps a fence from moire.
        let far = textureSampleLevel(base_texture, base_sampler, uv, max(level + 0.5, 1.0)).a;
        return mix(close, far * step(material.hole_cutoff, vertex_alpha), saturate(level));
    }
    return textureSample(base_texture, base_sampler, uv).a * vertex_alpha;
}

// Light adds up in linear terms, so this alone leaves sRGB for a moment.
fn add_emission(color: vec3f, uv: vec2f) -> vec3f {
    let emitted = material.emission * decode_srgb(textureSample(emission_texture, emission_sampler, uv).rgb);
    let sum = saturate(decode_srgb(color) + emitted);
    return select(1.055 * pow(sum, vec3f(1.0 / 2.4)) - 0.055, sum * 12.92, sum <= vec3f(0.0031308));
}

fn decode_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}
