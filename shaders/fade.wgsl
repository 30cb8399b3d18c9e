// A faded object: lit and inked as ever, but blended, and only its nearest surface.

// The object's own depth, drawn just before.
@group(2) @binding(1) var own_depth: texture_2d<f32>;

// Allows for rounding between the two drawings.
const SAME_DEPTH = 0.99995;

@fragment
fn cut_out(in: Surface) {
    if TEXTURED && textureSample(paint, paint_sampler, in.uv).a < in.finish.z {
        discard;
    }
}

@fragment
fn faded(in: Surface) -> @location(0) vec4f {
    let color = shade(in);
    let pixel = vec2i(in.clip.xy);
    if in.clip.z < load_depth(own_depth, pixel) * SAME_DEPTH || in.clip.z * SAME_DEPTH < load_depth(scene_depth, pixel) {
        discard;
    }
    return vec4f(mix(color, outline.color, ink(own_depth, pixel)), 1.0) * in.opacity;
}
