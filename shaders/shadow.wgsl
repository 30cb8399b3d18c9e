// Shadow maps: depth as the sun sees it.

@group(0) @binding(0) var<uniform> sun_view_projection: mat4x4f;

fn to_sun_clip(vertex: Vertex, instance: Instance) -> vec4f {
    return sun_view_projection * vec4f(to_world(instance, vec4f(vertex.position, 1.0)), 1.0);
}

@vertex
fn vs_shadow(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return to_sun_clip(vertex, instance);
}

// A leaf or a fence, whose alpha cuts holes in it.
struct AlphaTestVarying {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) vertex_alpha: f32,
}

@vertex
fn vs_alpha_test(vertex: Vertex, instance: Instance) -> AlphaTestVarying {
    return AlphaTestVarying(to_sun_clip(vertex, instance), vertex.uv, vertex.color.a);
}

@fragment
fn fs_alpha_test(in: AlphaTestVarying) {
    // Holes that are smaller than a texel are dithered, so that they let in their share of the light.
    let dither = 0.01 + 0.98 * fract(dot(in.clip.xy, vec2f(0.7548777, 0.5698403)));
    if material_alpha(in.uv, in.vertex_alpha) < select(material.shadow_cutoff, dither, CUT_OUT) {
        discard;
    }
}

// Clears the scissor rectangle, which a load op cannot do.
@vertex
fn vs_clear(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(fullscreen_triangle(index), 1.0, 1.0);
}
