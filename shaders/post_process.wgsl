// The post-process pass: anti-aliases the scene, and writes it to the window.

// An sRGB surface encodes what it is given, and the scene's colour is encoded already.
override DECODE_SRGB = false;
// The scene has four samples to each pixel.
override SUPERSAMPLED = false;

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

fn sample_scene(uv: vec2f) -> vec3f {
    return textureSampleLevel(scene_color, scene_sampler, uv, 0.0).rgb;
}

fn luma(uv: vec2f) -> f32 {
    return dot(sample_scene(uv), vec3f(0.3, 0.59, 0.11));
}

// Less contrast than this is left as it is.
const EDGE_CONTRAST = 0.06;

// Like FXAA: finds which way an edge runs from the pixel's four corners, and blurs along it.
fn antialiased(uv: vec2f) -> vec3f {
    if SUPERSAMPLED {
        // This falls midway between the four, and so is their mean.
        return sample_scene(uv);
    }
    let pixel = 1.0 / frame.size;
    let top_left = luma(uv - pixel * 0.5);
    let bottom_right = luma(uv + pixel * 0.5);
    let top_right = luma(uv + pixel * vec2f(0.5, -0.5));
    let bottom_left = luma(uv + pixel * vec2f(-0.5, 0.5));
    let falling = bottom_right - top_left;
    let rising = top_right - bottom_left;
    let along = vec2f(rising - falling, rising + falling);
    let contrast = max(abs(along.x), abs(along.y));
    // A shallow edge has long stairs, and needs a longer blur.
    let radius = clamp(0.3 * contrast / (min(abs(along.x), abs(along.y)) + 1e-3), 0.5, 1.0);
    let step = along / (contrast + 1e-4) * pixel * radius * smoothstep(EDGE_CONTRAST, 2.0 * EDGE_CONTRAST, contrast);
    return (sample_scene(uv + step * 0.6) + sample_scene(uv - step * 0.6)) / 2.0;
}

fn to_output(color: vec3f) -> vec4f {
    if DECODE_SRGB {
        return vec4f(select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045)), 1.0);
    }
    return vec4f(color, 1.0);
}

@fragment
fn fs_post_process(in: ScreenVarying) -> @location(0) vec4f {
    return to_output(antialiased(in.uv));
}
