// A box of running water: streaks that follow the flow, and foam where it meets something.
// params.xyz is the velocity that the water seems to have, in the box's own frame.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

const FOAM = vec3f(0.97, 1.0, 1.0);

struct WaterVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // Metres on this face: across the flow, and along it.
    @location(1) face: vec2f,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) color: vec4f,
    // The speed on this face, how upright the flow is, and whether the camera is inside.
    @location(4) @interpolate(flat) flow: vec3f,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> WaterVarying {
    let size = instance_scale(instance);
    let velocity = instance.params.xyz;
    // A face that the water runs straight out of gets a slow drift instead.
    let on_face = velocity - vertex.normal * dot(velocity, vertex.normal) + vertex.normal.yzx * 0.01;
    let along = normalize(on_face);
    let across = cross(vertex.normal, along);
    let local = vertex.position * size;

    let to_eye = frame.eye - to_world(instance, vec4f(0.0, 0.0, 0.0, 1.0));
    let eye = (to_eye.x * instance.row_x.xyz + to_eye.y * instance.row_y.xyz + to_eye.z * instance.row_z.xyz) / (size * size);
    let is_inside = all(abs(eye) < 0.5 + 2.0 * frame.near / size);

    var out: WaterVarying;
    out.world = to_world(instance, vec4f(vertex.position, 1.0));
    // From outside only the near faces are drawn, and from inside only the far ones.
    out.clip = select(vec4f(0.0), to_clip(out.world), is_inside != (dot(eye, vertex.normal) > 0.5));
    out.face = vec2f(dot(local, across), dot(local, along));
    out.half_size = vec2f(dot(size, abs(across)), dot(size, abs(along))) / 2.0;
    out.color = instance.color;
    out.flow = vec3f(max(length(on_face), 0.6), abs(along.y) * abs(normalize(velocity).y), f32(is_inside));
    return out;
}

// Lanes of tapered dashes, each with its own pace. `scale` is a lane's width and a dash's length.
fn streaks(face: vec2f, speed: f32, scale: vec2f, thickness: f32) -> f32 {
    let across = face.x / scale.x;
    let random = hash(vec2f(floor(across), scale.y * 10.0));
    let along = (face.y - frame.time * speed * (0.75 + 0.5 * random)) / (scale.y * (0.7 + random)) + random * 31.0;
    let dash = fract(along);
    let width = dash * dash * (1.0 - dash) * 6.75 * thickness * hash(floor(vec2f(across, along)));
    let pixel = fwidth(across) + 1e-4;
    return saturate((width - abs(fract(across) - 0.5)) / pixel) * saturate(2.0 - pixel * 3.0);
}

@fragment
fn fs_main(in: WaterVarying) -> @location(0) vec4f {
    let speed = in.flow.x;
    let upright = in.flow.y;
    let is_outside = 1.0 - in.flow.z;
    let turbulence = noise(vec2f(in.face.x * 4.0, (in.face.y - frame.time * speed * 0.7) * mix(2.0, 1.0, upright)));
    let face = in.face + vec2f(sin(in.face.y * 1.7 - frame.time * 3.0) * 0.03, 0.0);
    let bands = streaks(face, speed * 0.8, vec2f(0.5, mix(2.5, 5.0, upright)), 0.55);
    let glints = streaks(face, speed, vec2f(mix(0.3, 0.17, upright), mix(1.3, 2.6, upright)), mix(0.2, 0.33, upright));

    let gap = linear_depth(load_depth(scene_depth, vec2i(in.clip.xy))) - linear_depth(in.clip.z);
    let to_edge = in.half_size - abs(in.face);
    let to_end = in.half_size.y - in.face.y;
    let contact_foam = coverage(0.04 + 0.2 * turbulence - gap) * is_outside;
    let end_foam = coverage((0.15 + 0.8 * turbulence) * upright - to_end - 0.05);
    let side_foam = coverage(0.02 + 0.12 * turbulence * upright - to_edge.x);
    let foam = max(max(glints, side_foam * upright), max(contact_foam, end_foam));
    // Ragged sides keep a fall from looking like a box.
    let body = coverage(to_edge.x + 0.02 - 0.09 * turbulence * upright);
    if gap < 0.004 {
        discard;
    }

    // A fall close to the camera thins out, or it would hide the robot.
    let thinned = mix(1.0, clamp(linear_depth(in.clip.z) / 8.0, 0.3, 1.0), upright);
    let water = mix(in.color.rgb, FOAM, bands * 0.3);
    let color = mix(water, FOAM, foam) * mix(frame.sun_color, vec3f(1.0), 0.55);
    let alpha = mix(0.66 + 0.1 * bands, 0.95, foam) * body * mix(0.45, 1.0, is_outside) * thinned * in.color.a;
    return vec4f(apply_fog(color, in.world - frame.eye), 1.0) * alpha;
}
