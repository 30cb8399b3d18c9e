//! The settings that the menus offer, each with its range.

use super::MenuInput;
use super::menu::SettingsPage;
use crate::scene::Quality;
use crate::store::Settings;

pub struct Slider {
    pub label: &'static str,
    pub page: SettingsPage,
    /// Least, most and step.
    range: [f32; 3],
    pub value: fn(&mut Settings) -> &mut f32,
}

pub struct Toggle {
    pub label: &'static str,
    pub page: SettingsPage,
    pub value: fn(&mut Settings) -> &mut bool,
}

const UNIT_RANGE: [f32; 3] = [0.0, 1.0, 0.1];
const SENSITIVITY: [f32; 3] = [0.2, 3.0, 0.1];

const fn slider(
    label: &'static str,
    page: SettingsPage,
    range: [f32; 3],
    value: fn(&mut Settings) -> &mut f32,
) -> Slider {
    Slider { label, page, range, value }
}

pub const SLIDERS: [Slider; 10] = [
    slider("Mouse speed", SettingsPage::Camera, SENSITIVITY, |all| &mut all.controls.mouse_sensitivity),
    slider("Stick speed", SettingsPage::Camera, SENSITIVITY, |all| &mut all.controls.stick_sensitivity),
    slider("Field of view", SettingsPage::Camera, [45.0, 100.0, 5.0], |all| &mut all.fov),
    slider("Ripple and sway", SettingsPage::Camera, UNIT_RANGE, |all| &mut all.motion),
    slider("Volume", SettingsPage::Sound, UNIT_RANGE, |all| &mut all.volumes.master),
    slider("Music", SettingsPage::Sound, UNIT_RANGE, |all| &mut all.volumes.music),
    slider("Effects", SettingsPage::Sound, UNIT_RANGE, |all| &mut all.volumes.effects),
    slider("Sea and water", SettingsPage::Sound, UNIT_RANGE, |all| &mut all.volumes.ambience),
    slider("Rumble", SettingsPage::Sound, UNIT_RANGE, |all| &mut all.controls.rumble),
    slider("Render scale", SettingsPage::Display, [0.5, 2.0, 0.25], |all| &mut all.render_scale),
];

pub const TOGGLES: [Toggle; 5] = [
    Toggle { label: "Camera steers itself", page: SettingsPage::Camera, value: |all| &mut all.controls.camera_assist },
    Toggle { label: "Invert left and right", page: SettingsPage::Camera, value: |all| &mut all.controls.invert_x },
    Toggle { label: "Invert up and down", page: SettingsPage::Camera, value: |all| &mut all.controls.invert_y },
    Toggle { label: "Fullscreen", page: SettingsPage::Display, value: |all| &mut all.fullscreen },
    Toggle { label: "Vsync", page: SettingsPage::Display, value: |all| &mut all.vsync },
];

/// In the order in which the menu goes round them.
const QUALITIES: [(Option<Quality>, &str); 3] =
    [(None, "Automatic"), (Some(Quality::Standard), "Standard"), (Some(Quality::High), "High")];

/// The choice of quality that is `steps` on from the present one, and its name.
pub fn quality_choice(settings: &Settings, steps: isize) -> (Option<Quality>, &'static str) {
    let present = QUALITIES.iter().position(|(quality, _)| *quality == settings.quality).unwrap_or(0);
    QUALITIES[(present as isize + steps).rem_euclid(QUALITIES.len() as isize) as usize]
}

impl Slider {
    pub fn share(&self, value: f32) -> f32 {
        let [least, most, _] = self.range;
        (value - least) / (most - least)
    }

    pub fn text(&self, value: f32) -> String {
        let is_degrees = self.range[0] > 1.0;
        if is_degrees { format!("{value:.0}°") } else { format!("{:.0}%", value * 100.0) }
    }

    pub fn respond(&self, input: MenuInput, settings: &mut Settings) {
        match input {
            MenuInput::Drag(_, share) => self.set(settings, Some(share), 0.0),
            MenuInput::Left => self.set(settings, None, -1.0),
            MenuInput::Right => self.set(settings, None, 1.0),
            _ => {}
        }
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
pub fn clamp_to_ranges(settings: &mut Settings) {
    for Slider { range: [least, most, _], value, .. } in &SLIDERS {
        let value = value(settings);
        *value = value.max(*least).min(*most);
    }
}
