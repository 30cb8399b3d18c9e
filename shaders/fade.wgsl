// A faded object: lit and outlined like an opaque one, but blended, and only its nearest surface.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;
// The object's own depth, from the pre-pass.
@group(2) @binding(1) var faded_depth: texture_2d<f32>;
@group(2) @binding(2) var hidden_depth: texture_2d<f32>;

// Allows for rounding between the two passes.
const SAME_DEPTH = 0.99995;
// How much more opaque its ink is than its colour.
const INK_GAIN = 3.2;
// The opacity of what is drawn again over a lens, where a hidden object stands before it.
const BEHIND_HIDDEN = 0.3;

// The depth pre-pass, with an alpha test.
@fragment
fn fs_fade_depth(in: SurfaceVarying) {
    alpha_test(in);
}

// Premultiplied, and nothing where the scene covers it. `ink` is how much of the pixel is outline.
fn faded_color(in: SurfaceVarying, ink: f32, is_drawn: bool) -> vec4f {
    let color = shade_surface(in);
    alpha_test(in);
    let pixel = vec2i(in.clip.xy);
    if !is_drawn || in.clip.z < load_depth(faded_depth, pixel) * SAME_DEPTH {
        discard;
    }
    // Its ink fades far less than its colour does, so a wall and its doorways stay drawn in lines.
    let inked = mix(vec4f(color, 1.0) * in.opacity, vec4f(outline.color, 1.0) * saturate(in.opacity * INK_GAIN), ink);
    // A faded face gives way to an opaque one in its plane. What is drawn again over a lens meets only itself.
    let bias = select(SAME_DEPTH, 1.0 / SAME_DEPTH, in.opacity >= 1.0);
    let is_covered = in.opacity >= 1.0 && in.clip.z < load_depth(hidden_depth, pixel);
    return inked * select(1.0, BEHIND_HIDDEN, is_covered) * step(load_depth(scene_depth, pixel), in.clip.z * bias);
}

// These two share the pixels between them. The first masks off its own, which spares them the outline's long shader.
@fragment
fn fs_fade(in: SurfaceVarying) -> @location(0) vec4f {
    return faded_color(in, 0.0, !may_have_ink(faded_depth, vec2i(in.clip.xy)));
}

@fragment
fn fs_fade_edges(in: SurfaceVarying) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    return faded_color(in, outline_coverage(faded_depth, pixel), may_have_ink(faded_depth, pixel));
}
