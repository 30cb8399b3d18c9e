//! A critically damped spring. Unlike `damp` it starts gently too, so a new target gives no jolt.

#[derive(Clone, Copy, Debug, Default)]
pub struct Eased {
    pub value: f32,
    /// A second.
    pub speed: f32,
}

impl Eased {
    pub fn at(value: f32) -> Self {
        Self { value, speed: 0.0 }
    }

    /// From rest it goes 60% of the way in twice `lag` seconds, and 95% in five times. Exact at any frame rate.
    pub fn approach(&mut self, target: f32, lag: f32, dt: f32) -> f32 {
        let (offset, decay) = (self.value - target, (-dt / lag).exp());
        let rate = self.speed + offset / lag;
        *self = Self { value: target + (offset + rate * dt) * decay, speed: (self.speed - rate * dt / lag) * decay };
        self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_curve_of_a_critically_damped_spring_at_any_rate() {
        for frames in [1, 10, 240] {
            let mut eased = Eased::at(1.0);
            (0..frames).for_each(|_| _ = eased.approach(0.0, 0.25, 0.5 / frames as f32));
            assert!((eased.value - 3.0 * (-2_f32).exp()).abs() < 1e-4, "{eased:?} after {frames} frames");
        }
    }
}
