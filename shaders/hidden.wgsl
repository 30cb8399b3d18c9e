// The depth of the objects that only a lens shows.

const MAX_PANES = 32;

struct PanesUniform {
    // From the world into each visible pane's unit square.
    world_to_pane: array<mat4x4f, MAX_PANES>,
    count: u32,
}

@group(2) @binding(0) var<uniform> panes: PanesUniform;

struct HiddenVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) uv: vec2f,
    @location(2) vertex_alpha: f32,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> HiddenVarying {
    let world = to_world(instance, vec4f(vertex.position, 1.0));
    return HiddenVarying(to_clip(world), world, vertex.uv, vertex.color.a);
}

// Keeps only what is behind a pane. What lies on the camera's side of it must not mask what lies beyond.
@fragment
fn fs_main(in: HiddenVarying) {
    if HAS_MATERIAL {
        if material_alpha(in.uv, in.vertex_alpha) < material.lens_cutoff {
            discard;
        }
    }
    for (var index = 0u; index < panes.count; index++) {
        let eye = (panes.world_to_pane[index] * vec4f(frame.eye, 1.0)).xyz;
        let point = (panes.world_to_pane[index] * vec4f(in.world, 1.0)).xyz;
        let crossing = mix(eye.xy, point.xy, eye.z / (eye.z - point.z));
        // A little wider than the pane, since its border pixels read their neighbours.
        if eye.z * point.z < 0.0 && all(abs(crossing) < vec2f(0.55)) {
            return;
        }
    }
    discard;
}
