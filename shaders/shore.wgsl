// The shore map: how near each pixel of water is to something that stands in it.
// An instance is one straight stretch of shore, which runs along its x with the water toward its y.
// params: its length, the foam's reach in metres, and the surface's height.
// color: the metres to cover before its start, after its end, and on its dry side.

// Metres from the camera between which foam dwindles away. `shoreline.rs` draws none beyond.
const SHORE_FADE = vec2f(90.0, 130.0);

struct ShoreVarying {
    @builtin(position) clip: vec4f,
    // In reaches.
    @location(0) local: vec2f,
    @location(1) from_eye: vec3f,
    @location(2) @interpolate(flat) span: f32,
    @location(3) @interpolate(flat) layer: f32,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> ShoreVarying {
    let reach = instance.params.y;
    let local = mix(-instance.color.xz, vec2f(instance.params.x + instance.color.y, reach), vertex.position.xy + 0.5);
    let world = to_world(instance, vec4f(local, 0.0, 1.0));
    return ShoreVarying(to_clip(world), local / reach, world - frame.eye, instance.params.x / reach, shore_layer(instance.params.z));
}

@fragment
fn fs_main(in: ShoreVarying) -> @builtin(frag_depth) f32 {
    let away = length(vec2f(in.local.x - clamp(in.local.x, 0.0, in.span), in.local.y));
    let dwindled = saturate((length(in.from_eye) - SHORE_FADE.x) / (SHORE_FADE.y - SHORE_FADE.x));
    let nearness = min(1.0 - away - dwindled * 0.6, 0.999);
    return select(0.0, (in.layer + nearness) / SHORE_LAYERS, nearness > 0.0);
}
