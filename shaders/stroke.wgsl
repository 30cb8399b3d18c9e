// A rod that is too thin to rasterise, such as a far pole or rail. It would blink as it passed between the centres of
// pixels. So it leaves the opaque pass, and is blended as a line that covers just as much of each pixel as it should.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

// The share of ink in the widest stroke, which has to pass for the outlined rod that it takes over from.
const MOST_INK = 0.8;

// Pixels that are added on every side, to hold the line's soft edge and its ink.
fn stroke_margin() -> f32 {
    return 0.8 + SPILL * outline.width;
}

@vertex
fn vs_stroke(vertex: Vertex, instance: Instance) -> SurfaceVarying {
    let size = max(instance_scale(instance), vec3f(1e-6));
    let y_or_z = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), size.y >= size.z);
    let along = select(y_or_z, vec3f(1.0, 0.0, 0.0), size.x >= max(size.y, size.z));
    let pixel = dot(to_world(instance, vec4f(vertex.position, 1.0)) - frame.eye, frame.forward) / frame.focal_length;
    let grown = mix(size + 2.0 * stroke_margin() * pixel, max(size, vec3f(pixel)), along);
    var corner = vertex;
    corner.position *= grown / size;
    var out = surface_vertex(corner, instance);
    out.clip = select(vec4f(0.0), out.clip, is_stroke(instance));

    // Square to both the rod and the line of sight.
    let to_rod = to_world(instance, vec4f(0.0, 0.0, 0.0, 1.0)) - frame.eye;
    let side = normalize(cross(to_world(instance, vec4f(along, 0.0)), to_rod) + 1e-9);
    let width = length(instance.row_x.xyz * side.x + instance.row_y.xyz * side.y + instance.row_z.xyz * side.z);
    // It has no finish, so `uv` is free: the distance from its axis and its width, in metres as the screen sees them,
    // and the share of its length that is its own.
    let lean = dot(side, frame.forward);
    let across = vec2f(dot(out.from_eye, side), width) * inverseSqrt(1.0 - lean * lean);
    out.uv = vec4f(across, dot(size / grown, along), 0.0);
    out.finish = vec3f(0.0);
    return out;
}

@fragment
fn fs_stroke(in: SurfaceVarying) -> @location(0) vec4f {
    let distance = linear_depth(in.clip.z);
    let pixels = in.uv.xy * frame.focal_length / distance;
    // Its ink goes first as it thins, and leaves its own colour at its own width.
    let ink = MOST_INK * smoothstep(0.2, 1.0, in.uv.y * frame.stroke_distance / distance);
    let width = pixels.y + 2.0 * SPILL * outline.width * ink;
    let covered = clamp(0.5 * width + 0.5 - abs(pixels.x), 0.0, min(width, 1.0)) * in.uv.z;
    let inked = ink * saturate(2.0 * outline.width / pixels.y) * ink_visibility(length(in.from_eye));
    let color = mix(shade_surface(in), outline.color, inked);
    // Tested at the depth that it had before it grew, or it would show through thin walls.
    if in.clip.z < load_depth(scene_depth, vec2i(in.clip.xy)) * (1.0 + stroke_margin() / frame.focal_length) {
        discard;
    }
    return vec4f(color, 1.0) * covered;
}
