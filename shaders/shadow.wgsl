// Depth as the sun sees it.

@group(0) @binding(0) var<uniform> sun_view_projection: mat4x4f;

@vertex
fn from_sun(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return sun_view_projection * vec4f(transform(instance, vec4f(vertex.position, 1.0)), 1.0);
}

// Wipes what the scissor rectangle holds.
@vertex
fn erase(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 1.0, 1.0);
}
