// A faded object: lit and outlined like an opaque one, but blended, and only its nearest surface.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;
// The object's own depth, from the pre-pass.
@group(2) @binding(1) var faded_depth: texture_2d<f32>;

// Allows for rounding between the two passes.
const SAME_DEPTH = 0.99995;
// How much more opaque its ink is than its colour.
const INK_GAIN = 3.2;

// The depth pre-pass, with an alpha test.
@fragment
fn fs_fade_depth(in: SurfaceVarying) {
    alpha_test(in);
}

@fragment
fn fs_fade(in: SurfaceVarying) -> @location(0) vec4f {
    let color = shade_surface(in);
    alpha_test(in);
    let pixel = vec2i(in.clip.xy);
    // A faded face gives way to an opaque one in its plane. What is drawn again over a lens meets only itself.
    let bias = select(SAME_DEPTH, 1.0 / SAME_DEPTH, in.opacity >= 1.0);
    if in.clip.z < load_depth(faded_depth, pixel) * SAME_DEPTH || in.clip.z * bias < load_depth(scene_depth, pixel) {
        discard;
    }
    // Its ink fades far less than its colour does, so a wall and its doorways stay drawn in lines.
    let ink = outline_coverage(faded_depth, pixel);
    return mix(vec4f(color, 1.0) * in.opacity, vec4f(outline.color, 1.0) * saturate(in.opacity * INK_GAIN), ink);
}
