//! How the robot moves. Metres, seconds and degrees.

pub struct Tuning {
    pub radius: f32,
    pub height: f32,

    pub run_speed: f32,
    pub push_speed: f32,
    /// In m/s².
    pub acceleration: f32,
    /// In m/s².
    pub braking: f32,
    /// Share of acceleration and braking that is left in the air.
    pub air_control: f32,
    /// How quickly the body turns to its heading, per second.
    pub turn_rate: f32,

    pub held_jump_height: f32,
    pub tapped_jump_height: f32,
    pub time_to_apex: f32,
    /// Share of the upward speed that is left when jump is let go.
    pub jump_cut: f32,
    /// Gravity on the way down, as a multiple of that on the way up.
    pub fall_multiplier: f32,
    pub max_fall_speed: f32,
    /// A jump still works this long after leaving the ground.
    pub coyote_time: f32,
    /// A jump pressed this long before landing still works.
    pub jump_buffer: f32,
    /// A rising robot slips round a ceiling's edge that overlaps it by no more than this.
    pub corner_nudge: f32,
    /// An airborne robot climbs a ledge that its feet miss by no more than this.
    pub ledge_nudge: f32,

    pub step_height: f32,
    pub max_slope: f32,

    /// How hard a stream takes hold, in m/s².
    pub stream_grip: f32,
    /// How quickly a stream's push is lost in the air, in m/s².
    pub stream_release: f32,
    /// A downpour's pull for each m/s of its flow, in m/s².
    pub downpour_weight: f32,
}

pub const TUNING: Tuning = Tuning {
    radius: 0.35,
    height: 1.8,

    run_speed: 6.5,
    push_speed: 2.8,
    acceleration: 50.0,
    braking: 70.0,
    air_control: 0.6,
    turn_rate: 14.0,

    held_jump_height: 2.0,
    tapped_jump_height: 0.7,
    time_to_apex: 0.38,
    jump_cut: 0.35,
    fall_multiplier: 1.45,
    max_fall_speed: 28.0,
    coyote_time: 0.12,
    jump_buffer: 0.12,
    corner_nudge: 0.25,
    ledge_nudge: 0.2,

    step_height: 0.35,
    max_slope: 45.0,

    stream_grip: 60.0,
    stream_release: 6.0,
    downpour_weight: 6.0,
};

pub struct JetTuning {
    /// The robot hangs still for the first, and then dashes for the second.
    pub pause_ticks: u32,
    pub dash_ticks: u32,
    pub speed: f32,
    /// What is left of it when the dash ends, and when a jump ends it.
    pub exit_speed: f32,
    pub jump_speed: f32,
    /// How quickly that wears off, in m/s².
    pub ground_drag: f32,
    pub air_drag: f32,
    /// A press this long before the pack is ready still works.
    pub buffer: f32,
    /// A dash slips round a corner that overlaps it by no more than this.
    pub corner_nudge: f32,
    /// Added to the ledge nudge of a jump.
    pub ledge_nudge: f32,
    /// A crate that is hit leaves at this speed, or slower if this impulse, in newton seconds, cannot give it that.
    pub shove_speed: f32,
    pub shove_impulse: f32,
}

pub const JET: JetTuning = JetTuning {
    pause_ticks: 3,
    dash_ticks: 11,
    speed: 22.0,
    exit_speed: 10.0,
    jump_speed: 13.0,
    ground_drag: 25.0,
    air_drag: 5.0,
    buffer: 0.12,
    corner_nudge: 0.6,
    ledge_nudge: 0.3,
    shove_speed: 9.0,
    shove_impulse: 80.0,
};

impl Tuning {
    pub const fn jump_speed(&self) -> f32 {
        2.0 * self.held_jump_height / self.time_to_apex
    }

    pub const fn rise_gravity(&self) -> f32 {
        self.jump_speed() / self.time_to_apex
    }

    pub const fn fall_gravity(&self) -> f32 {
        self.rise_gravity() * self.fall_multiplier
    }
}
