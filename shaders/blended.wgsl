// The see-through part of a model's blended material, or of a far cut-out. The opaque pass has drawn the rest of it.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

// Lets a decal show on the face that it lies in.
const DECAL_BIAS = 1.00005;

@fragment
fn fs_blended(in: SurfaceVarying) -> @location(0) vec4f {
    let color = shade_surface(in);
    let alpha = material_alpha(in.uv.xy, in.vertex_alpha);
    if alpha >= material.opaque_cutoff || in.clip.z * DECAL_BIAS < load_depth(scene_depth, vec2i(in.clip.xy)) {
        discard;
    }
    return vec4f(color, 1.0) * alpha * in.opacity;
}
