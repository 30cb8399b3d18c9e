// Depth as the sun sees it.

@group(0) @binding(0) var<uniform> sun_view_projection: mat4x4f;

fn place(vertex: Vertex, instance: Instance) -> vec4f {
    return sun_view_projection * vec4f(transform(instance, vec4f(vertex.position, 1.0)), 1.0);
}

@vertex
fn from_sun(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return place(vertex, instance);
}

@group(1) @binding(0) var paint: texture_2d<f32>;
@group(1) @binding(1) var paint_sampler: sampler;

// A leaf or a fence, whose texture cuts holes in it.
struct Cutout {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) cutoff: f32,
}

@vertex
fn place_cutout(vertex: Vertex, instance: Instance) -> Cutout {
    return Cutout(place(vertex, instance), vertex.uv, vertex.color.a);
}

@fragment
fn cut_out(in: Cutout) {
    if textureSample(paint, paint_sampler, in.uv).a < in.cutoff {
        discard;
    }
}

// Wipes what the scissor rectangle holds.
@vertex
fn erase(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 1.0, 1.0);
}
