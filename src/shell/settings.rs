//! The settings that the menus offer, each with its range.

use super::menu::Group;
use crate::store::Settings;

pub struct Slider {
    pub label: &'static str,
    pub group: Group,
    /// Least, most and step.
    range: [f32; 3],
    pub value: fn(&mut Settings) -> &mut f32,
}

pub struct Toggle {
    pub label: &'static str,
    pub group: Group,
    pub value: fn(&mut Settings) -> &mut bool,
}

const SHARE: [f32; 3] = [0.0, 1.0, 0.1];
const SENSITIVITY: [f32; 3] = [0.2, 3.0, 0.1];

const fn slider(label: &'static str, group: Group, range: [f32; 3], value: fn(&mut Settings) -> &mut f32) -> Slider {
    Slider { label, group, range, value }
}

pub const SLIDERS: [Slider; 10] = [
    slider("Mouse speed", Group::Camera, SENSITIVITY, |all| &mut all.controls.mouse_sensitivity),
    slider("Stick speed", Group::Camera, SENSITIVITY, |all| &mut all.controls.stick_sensitivity),
    slider("Field of view", Group::Camera, [45.0, 100.0, 5.0], |all| &mut all.fov),
    slider("Ripple and sway", Group::Camera, SHARE, |all| &mut all.motion),
    slider("Volume", Group::Sound, SHARE, |all| &mut all.volumes.master),
    slider("Music", Group::Sound, SHARE, |all| &mut all.volumes.music),
    slider("Effects", Group::Sound, SHARE, |all| &mut all.volumes.effects),
    slider("Sea and water", Group::Sound, SHARE, |all| &mut all.volumes.ambience),
    slider("Rumble", Group::Sound, SHARE, |all| &mut all.controls.rumble),
    slider("Render scale", Group::Display, [0.5, 2.0, 0.25], |all| &mut all.render_scale),
];

pub const TOGGLES: [Toggle; 4] = [
    Toggle { label: "Invert left and right", group: Group::Camera, value: |all| &mut all.controls.invert_x },
    Toggle { label: "Invert up and down", group: Group::Camera, value: |all| &mut all.controls.invert_y },
    Toggle { label: "Fullscreen", group: Group::Display, value: |all| &mut all.fullscreen },
    Toggle { label: "Vsync", group: Group::Display, value: |all| &mut all.vsync },
];

impl Slider {
    pub fn share(&self, value: f32) -> f32 {
        let [least, most, _] = self.range;
        (value - least) / (most - least)
    }

    pub fn text(&self, value: f32) -> String {
        let is_degrees = self.range[0] > 1.0;
        if is_degrees { format!("{value:.0}°") } else { format!("{:.0}%", value * 100.0) }
    }

    /// Moves it to the step nearest to `share` of its range, and then by whole `steps`.
    pub fn set(&self, settings: &mut Settings, share: Option<f32>, steps: f32) {
        let [least, most, step] = self.range;
        let value = (self.value)(settings);
        let notch = (share.unwrap_or(self.share(*value)) * (most - least) / step).round() + steps;
        *value = ((least + notch * step).clamp(least, most) * 100.0).round() / 100.0;
    }
}

/// Brings values from a file that was edited by hand back into range.
pub fn keep_in_range(settings: &mut Settings) {
    for Slider { range: [least, most, _], value, .. } in &SLIDERS {
        let value = value(settings);
        *value = value.max(*least).min(*most);
    }
}
