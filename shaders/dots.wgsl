// A plane of procedural dots.
// params: the spacing in metres, the fill, and how far the pattern's origin lies along the plane's y.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

// The pattern's alpha, averaged over a period.
const MEAN_ALPHA = 0.033;
// Metres.
const RIM_WIDTH = 0.04;
const FILL_COLOR = vec3f(0.04, 0.09, 0.2);

struct DotsVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // Metres from the centre, in the plane's own frame, so that dots never stretch.
    @location(1) local: vec2f,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) params: vec4f,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> DotsVarying {
    let world = to_world(instance, vec4f(vertex.position, 1.0));
    let size = instance_scale(instance).xy;
    return DotsVarying(to_clip(world), world, vertex.position.xy * size, size / 2.0, instance.color, instance.params);
}

fn dot_alpha(angle: vec2f) -> f32 {
    let wave = (sin(angle) + 1.0) / 2.0;
    return saturate(1.0 - 5.0 * (wave.x + wave.y));
}

// Rotated-grid supersampling, which gives way to the mean as dots close to two pixels apart.
fn filtered_dots(angle: vec2f) -> f32 {
    let across = dpdx(angle);
    let down = dpdy(angle);
    let a = across * 0.125 + down * 0.375;
    let b = across * 0.375 - down * 0.125;
    let sampled = (dot_alpha(angle + a) + dot_alpha(angle - a) + dot_alpha(angle + b) + dot_alpha(angle - b)) / 4.0;
    let periods_a_pixel = max(length(across), length(down)) / TAU;
    return mix(sampled, MEAN_ALPHA, smoothstep(0.2, 0.5, periods_a_pixel));
}

@fragment
fn fs_main(in: DotsVarying) -> @location(0) vec4f {
    let pattern = filtered_dots((in.local - vec2f(0.0, in.params.z)) * TAU / in.params.x);
    // The rim stays at least a pixel wide, so that a far plane can still be aimed at.
    let pixel = fwidth(in.local) + 1e-6;
    let rims = saturate((max(vec2f(RIM_WIDTH), pixel * 1.2) - in.half_size + abs(in.local)) / pixel + 0.5);
    let line = max(pattern, max(rims.x, rims.y));
    // The depth test. Its bias lets a plane that lies flush on a floor show.
    if in.clip.z * 1.0005 < load_depth(scene_depth, vec2i(in.clip.xy)) {
        discard;
    }
    let color = mix(vec4f(FILL_COLOR, 1.0) * in.params.y, vec4f(in.color.rgb, 1.0), line);
    return color * in.color.a * (1.0 - fog_amount(distance(in.world, frame.eye)));
}
