// A fall, a geyser or a splash: a tube of water and a skirt that it throws off, both shaped here to fit a box.
// A vertex's position is how far round it is, how far along the flow, and 1 on the skirt.
// params: the form, the speed (or a splash's age, from 0 to 1), a fall's ends (or 1 if a splash has a spout),
// and whether it is a hazard.

@group(2) @binding(0) var scene_depth: texture_2d<f32>;

const FALL = 0.0;
const GEYSER = 1.0;
// Bits of a fall's ends. Its lip is toward -z.
const HAS_LIP = 1u;
const LANDS = 2u;
// Metres.
const STREAK_WIDTH = 0.6;
const STREAK_LENGTH = 3.2;

// One horizontal slice. In plan it is two half ellipses, with straight sides between if the box is wide.
struct Slice {
    // Metres above the bottom of the box.
    height: f32,
    radius: vec2f,
    // Metres along z.
    shift: f32,
    // In streaks' lengths along the flow. It moves with the water.
    run: f32,
    // From 0 to 1: how much of it is white, and how much is missing.
    froth: f32,
    torn: f32,
}

// A quarter of an ellipse, which rises steeply from 0 and levels out at 1.
fn shoulder(along: f32) -> f32 {
    return sqrt(saturate(along) * (2.0 - saturate(along)));
}

// Metres from the top. Half of the rows go to the first `cap` metres, where the shape turns most.
fn below_top(v: f32, cap: f32, height: f32) -> f32 {
    return select(cap * 4.0 * v * v, mix(cap, height, v * 2.0 - 1.0), v > 0.5);
}

fn fall(v: f32, radius: vec2f, height: f32, speed: f32, ends: u32) -> Slice {
    let has_lip = f32((ends & HAS_LIP) != 0u);
    let lands = f32((ends & LANDS) != 0u);
    let curl = min(mix(0.12, 0.7 + 2.4 * radius.y, has_lip), height / 2.0);
    let drop = below_top(v, min(curl + 0.5, height / 2.0), height);
    let turned = shoulder(drop / curl);
    // It comes slowly over the lip, and gathers speed.
    let path = drop + turned * radius.y * 2.0 * has_lip;
    let run = (path + 3.0 * has_lip * (1.0 - exp(-path)) - frame.time * speed) / STREAK_LENGTH;
    let to_end = height - drop;
    let froth = 0.24 + 0.22 * has_lip * saturate(1.0 - abs(turned - 0.85) * 4.0) + 0.55 * lands * saturate(1.0 - to_end / min(2.2, height / 3.0));
    let torn = (1.0 - lands) * saturate(1.0 - to_end / min(4.0, height * 0.4));
    let thrown = (0.12 * turned - (radius.y + 0.15) * (1.0 - turned)) * has_lip;
    return Slice(to_end, radius * vec2f(1.0, max(turned, 0.02)), thrown, run, froth + 0.4 * torn, torn);
}

// What a fall throws up where it lands.
fn boil(v: f32, radius: vec2f, speed: f32, ends: u32) -> Slice {
    let size = (0.45 + 0.06 * speed) * f32((ends & LANDS) != 0u);
    let out = radius * 0.8 + size * (0.15 + 0.95 * v);
    return Slice(size * 0.95 * sin(v * 2.0), out * sign(size), 0.1, v * 0.9 - frame.time * 2.6, 0.62, v * 1.15 - 0.15);
}

fn geyser_top(radius: f32, height: f32) -> f32 {
    return height + min(radius, 1.0) * 0.1 * (sin(frame.time * 5.0) + sin(frame.time * 8.3));
}

fn geyser(v: f32, radius: vec2f, height: f32, speed: f32) -> Slice {
    let top = geyser_top(radius.y, height);
    let head = min(radius.y * 0.8, height / 3.0);
    // More rows for the stem than `below_top` would give it, since that swells.
    let drop = select(mix(top, head, v / 0.8), head * pow((1.0 - v) / 0.2 + 1e-4, 2.0), v > 0.8);
    let rise = top - drop;
    let rounded = shoulder(drop / head);
    let travelled = rise + (1.0 - rounded) * STREAK_LENGTH * 1.5 - frame.time * speed;
    let pulse = sin((rise - frame.time * speed * 0.6) * 2.0 / (radius.y + 0.3));
    let flare = 0.3 * exp(-rise * 2.0 / radius.y);
    let girth = (0.66 + 0.24 * rise / top + 0.09 * pulse + flare) * max(rounded, 0.01);
    let froth = 0.24 + 0.06 * pulse + flare + 0.4 * saturate(1.0 - drop / min(radius.y * 3.0 + 0.5, height / 2.0));
    return Slice(rise, radius * girth, 0.0, travelled / STREAK_LENGTH, froth, 0.0);
}

// The water that spills from a geyser's head, and falls apart.
fn crown(v: f32, radius: vec2f, height: f32) -> Slice {
    let size = min(radius.y * 0.75 + 0.25, height / 2.0);
    let arc = geyser_top(radius.y, height) + size * (v * (0.75 - 2.0 * v) + 0.02);
    let out = (radius * 0.75 + size * 0.85) * sin(v * 1.45 + 0.01);
    return Slice(arc, out, 0.0, v * 1.5 - frame.time * 2.4, 0.7 - 0.15 * v, v * 1.75 - 0.75);
}

// The wall of water round a splash.
fn splash_wall(v: f32, radius: vec2f, height: f32, age: f32) -> Slice {
    let rise = height * 0.6 * sin(sqrt(age) * 3.1);
    let out = radius * (0.3 + 0.35 * sqrt(age) + (0.2 + 0.5 * age) * v * v);
    return Slice(rise * v, out, 0.0, v * 0.5, 0.45 + 0.5 * v, v * 0.95 + age * age * 0.6 - 0.1);
}

// The spout that follows it up the middle.
fn splash_spout(v: f32, radius: vec2f, height: f32, age: f32) -> Slice {
    let risen = sin(saturate(age * 1.15 - 0.15) * 3.14);
    let out = radius * (0.34 - 0.5 * v + 0.36 * v * v) * shoulder((1.0 - v) * 7.0 + 1e-3) * sqrt(risen);
    return Slice(height * v * risen, out, 0.0, v + 3.0, 0.45 + 0.4 * v, age * age * v * 0.8);
}

fn slice_at(v: f32, is_skirt: bool, size: vec3f, params: vec4f) -> Slice {
    let radius = vec2f(min(size.x, size.z), size.z) / 2.0;
    if params.x == FALL {
        if is_skirt {
            return boil(v, radius, params.y, u32(params.z));
        }
        return fall(v, radius, size.y, params.y, u32(params.z));
    }
    if params.x == GEYSER {
        if is_skirt {
            return crown(v, radius, size.y);
        }
        return geyser(v, radius, size.y, params.y);
    }
    if is_skirt {
        return splash_wall(v, radius, size.y, params.y);
    }
    return splash_spout(v, radius * params.z, size.y, params.y);
}

struct ColumnVarying {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    // In streaks: round it, and along the flow.
    @location(2) streak: vec2f,
    @location(3) froth: f32,
    @location(4) torn: f32,
    @location(5) @interpolate(flat) color: vec4f,
    @location(6) @interpolate(flat) streaks_round: f32,
    @location(7) @interpolate(flat) hazard: f32,
}

@vertex
fn vs_main(vertex: Vertex, instance: Instance) -> ColumnVarying {
    let size = instance_scale(instance);
    let is_skirt = vertex.position.z > 0.5;
    let is_falling = instance.params.x == FALL && !is_skirt;
    // Back faces are culled, so the tube is turned inside out if it runs downward or is seen from within.
    let eye = eye_in_box(instance) * size;
    let straight = max(size.x - size.z, 0.0);
    let from_core = length(vec2f(max(abs(eye.x) - straight / 2.0, 0.0), eye.z));
    let is_inside = from_core < size.z * 0.45 && abs(eye.y) < size.y / 2.0;
    let u = select(vertex.position.x, 1.0 - vertex.position.x, is_falling != (is_inside && !is_skirt));

    // Each half of the way round is a straight side and then a bend.
    let second_half = step(0.5, u);
    let straight_share = 0.5 * step(0.01, straight);
    let on_half = u * 2.0 - second_half;
    let along = saturate(on_half / max(straight_share, 1e-4));
    let bend = saturate((on_half - straight_share) / (1.0 - straight_share));
    let outward = vec2f(sin(bend * TAU / 2.0), cos(bend * TAU / 2.0)) * (1.0 - 2.0 * second_half);
    let core = (along - 0.5) * straight * (1.0 - 2.0 * second_half);

    let here = slice_at(vertex.position.y, is_skirt, size, instance.params);
    let step_v = select(0.004, -0.004, vertex.position.y > 0.5);
    let next = slice_at(vertex.position.y + step_v, is_skirt, size, instance.params);
    let bend_length = TAU / 2.0 * (size.z / 2.0 + select(0.0, 0.4, is_skirt));
    let round = (second_half + (along * straight + bend * bend_length) / (straight + bend_length)) / 2.0;
    let streaks_round = max(ceil((straight + bend_length) * 2.0 / STREAK_WIDTH), 5.0);

    // Lumps ride along with the water, so that no edge is straight.
    let lump = 0.7 * (ring_noise(vec2f(round * streaks_round, here.run * 1.5), streaks_round) - 0.5);
    let plan = outward * (here.radius + lump * min(here.radius.y, 0.3)) + vec2f(core, here.shift);
    let local = vec3f(plan.x, here.height - size.y / 2.0, plan.y);
    let spread = dot(outward, outward * (next.radius - here.radius) + vec2f(0.0, next.shift - here.shift));
    let slope = vec2f(next.height - here.height, -spread) * sign(step_v) * select(1.0, -1.0, is_falling);

    var out: ColumnVarying;
    out.world = to_world(instance, vec4f(local / size, 1.0));
    out.clip = to_clip(out.world);
    out.normal = normalize(to_world(instance, vec4f(vec3f(outward.x * slope.x, slope.y + 1e-7, outward.y * slope.x) / size, 0.0)));
    out.streak = vec2f(round * streaks_round, here.run);
    out.froth = here.froth;
    out.torn = here.torn;
    out.color = instance.color * vec4f(1.0, 1.0, 1.0, select(1.0, 0.5, is_inside));
    out.streaks_round = streaks_round;
    out.hazard = instance.params.w;
    return out;
}

// Value noise that repeats every `period` along x, so that it has no seam round a tube.
fn ring_noise(point: vec2f, period: f32) -> f32 {
    let cell = floor(point);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), point - cell);
    let unwrapped = cell.x + vec2f(0.0, 1.0);
    let x = select(unwrapped, unwrapped - period, unwrapped >= vec2f(period));
    let low = mix(hash(vec2f(x.x, cell.y)), hash(vec2f(x.y, cell.y)), share.x);
    let high = mix(hash(vec2f(x.x, cell.y + 1.0)), hash(vec2f(x.y, cell.y + 1.0)), share.x);
    return mix(low, high, share.y);
}

@fragment
fn fs_main(in: ColumnVarying) -> @location(0) vec4f {
    let broad = ring_noise(in.streak, in.streaks_round);
    let fine = ring_noise(in.streak * vec2f(4.0, 1.8) + vec2f(0.0, 40.0), in.streaks_round * 4.0);
    // Fine streaks would shimmer from afar.
    let field = mix(broad, fine, 0.6 * saturate(1.6 - fwidth(in.streak.x) * 6.0));
    let depth = linear_depth(in.clip.z);
    let gap = linear_depth(load_depth(scene_depth, vec2i(in.clip.xy))) - depth;

    let whiteness = field + in.froth - 0.95;
    let foam = max(coverage(whiteness), coverage(0.2 * field - gap));
    let pale = coverage(whiteness + 0.13);
    let deep = coverage(-whiteness - 0.33);
    let whole = field * 0.9 + 0.05 - in.torn;
    let body = coverage(whole);

    let normal = normalize(in.normal);
    let facing = dot(normal, normalize(frame.eye - in.world));
    let shaded = coverage(-0.1 - dot(normal * sign(facing), frame.to_sun) + (field - 0.5) * 0.5);
    // The square of `facing` falls in a straight line toward a silhouette.
    let ink = max(rim_ink(whole) * saturate(in.torn * 20.0), rim_ink(facing * facing)) * saturate(1.1 - depth / 60.0);
    if gap < 0.0 || body <= 0.0 {
        discard;
    }

    let water = in.color.rgb * mix(vec3f(1.0), vec3f(0.6, 0.8, 0.94), 0.65 * deep + 0.35 * shaded);
    let color = mix(water, foam_color(in.hazard), max(foam * (1.0 - 0.14 * shaded), pale * (0.34 - 0.1 * shaded)));
    let alpha = mix(0.8 + 0.06 * pale, 0.98, max(foam, ink)) * body * veil(in.world) * in.color.a;
    return lit_water(mix(color, water_ink(in.color.rgb), ink * 0.85), alpha, in.world);
}
