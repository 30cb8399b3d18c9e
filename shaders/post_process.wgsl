// The post-process pass: anti-aliases the scene, and writes it to the window.

// An sRGB surface encodes what it is given, and the scene's colour is encoded already.
override DECODE_SRGB = false;
// The scene has four samples to each pixel.
override SUPERSAMPLED = false;
// It has one.
override SAME_SIZE = false;

@group(1) @binding(0) var scene_color: texture_2d<f32>;
@group(1) @binding(1) var scene_sampler: sampler;

struct ScreenVarying {
    @builtin(position) clip: vec4f,
    // From the top left.
    @location(0) uv: vec2f,
}

@vertex
fn vs_post_process(@builtin(vertex_index) index: u32) -> ScreenVarying {
    let uv = vec2f(f32(index & 1u) * 2.0, f32(index & 2u));
    return ScreenVarying(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// `is_aligned` says that `uv` is the centre of a texel, which can be read with no filter.
fn scene_at(uv: vec2f, offset: vec2f, is_aligned: bool) -> vec3f {
    if is_aligned {
        return textureLoad(scene_color, vec2i(clamp(uv * frame.size + offset, vec2f(0.0), frame.size - 0.5)), 0).rgb;
    }
    return textureSampleLevel(scene_color, scene_sampler, uv + offset / frame.size, 0.0).rgb;
}

const LUMA = vec3f(0.3, 0.59, 0.11);
// Less contrast than this is left as it is.
const EDGE_CONTRAST = 0.06;
// The share of each of its two neighbours along an edge that a pixel takes.
const EDGE_BLUR = 0.33;

// Like FXAA: finds which way an edge runs from the pixel's four neighbours, and blurs along it.
fn antialiased(uv: vec2f, is_aligned: bool) -> vec3f {
    let here = scene_at(uv, vec2f(0.0), is_aligned);
    if SUPERSAMPLED {
        // That fell midway between the four samples, and so is their mean.
        return here;
    }
    let left = scene_at(uv, vec2f(-1.0, 0.0), is_aligned) - here;
    let right = scene_at(uv, vec2f(1.0, 0.0), is_aligned) - here;
    let above = scene_at(uv, vec2f(0.0, -1.0), is_aligned) - here;
    let below = scene_at(uv, vec2f(0.0, 1.0), is_aligned) - here;
    let contrast = vec2f(abs(dot(left, LUMA)) + abs(dot(right, LUMA)), abs(dot(above, LUMA)) + abs(dot(below, LUMA)));
    // The last term eases off on a diagonal, whose stairs are short, and where the blur would cross the line.
    let along = contrast.yx * contrast.yx / (dot(contrast, contrast) + 1.5 * contrast.x * contrast.y + 1e-6);
    let blur = along * EDGE_BLUR * smoothstep(EDGE_CONTRAST, 2.0 * EDGE_CONTRAST, max(contrast.x, contrast.y));
    return here + (left + right) * blur.x + (above + below) * blur.y;
}

fn to_output(color: vec3f) -> vec4f {
    if DECODE_SRGB {
        return vec4f(select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045)), 1.0);
    }
    return vec4f(color, 1.0);
}

@fragment
fn fs_post_process(in: ScreenVarying) -> @location(0) vec4f {
    return to_output(antialiased(in.uv, SAME_SIZE));
}
