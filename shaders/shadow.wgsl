// Depth as the sun sees it.

@group(1) @binding(0) var<uniform> sun_view_projection: mat4x4f;

@vertex
fn from_sun(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return sun_view_projection * vec4f(transform(instance, vec4f(vertex.position, 1.0)), 1.0);
}
