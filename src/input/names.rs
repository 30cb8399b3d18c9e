//! What to call the player's controls, for the device in use and its present bindings.

use gilrs::Button;
use winit::keyboard::KeyCode;

use super::{Action, Controls, Device};

impl Controls {
    /// The letter on the key, once the keyboard has told us; until then, what a US layout has there.
    pub fn key_name(&self, key: KeyCode) -> String {
        self.key_labels.get(&key).cloned().unwrap_or_else(|| {
            let code = format!("{key:?}");
            code.trim_start_matches("Key")
                .trim_start_matches("Digit")
                .replace("Arrow", "")
                .replace("ShiftLeft", "Shift")
        })
    }

    pub fn control_name(&self, action: Action, device: Device) -> String {
        match device {
            Device::Keyboard => self.key_name(self.settings.bindings.key(action)),
            Device::Pad => self.settings.bindings.button(action).map_or("Stick".into(), button_name),
        }
    }

    /// Replaces `{jump}` and the like with what to press.
    pub fn expand_prompts(&self, text: &str) -> String {
        let name = |action: Action| self.control_name(action, self.device);
        let (run, look, accept, back, pause) = match self.device {
            Device::Keyboard => {
                let keys = [Action::Forward, Action::Left, Action::Back, Action::Right].map(name).join(" ");
                (
                    keys,
                    format!("Mouse or {} {}", name(Action::LookLeft), name(Action::LookRight)),
                    "Enter",
                    "Esc",
                    "Esc",
                )
            }
            Device::Pad => ("Left stick".into(), "Right stick".into(), "A", "B", "Start"),
        };
        let fixed =
            [("move", run), ("look", look), ("accept", accept.into()), ("back", back.into()), ("pause", pause.into())];
        let bound = [
            ("jump", Action::Jump),
            ("jet", Action::Jet),
            ("recenter", Action::Recenter),
            ("respawn", Action::Respawn),
        ];
        let all = fixed.into_iter().chain(bound.map(|(word, action)| (word, name(action))));
        all.fold(text.to_owned(), |text, (word, control)| text.replace(&format!("{{{word}}}"), &format!("[{control}]")))
    }
}

/// As printed on the commonest pads.
fn button_name(button: Button) -> String {
    match button {
        Button::South => "A".into(),
        Button::East => "B".into(),
        Button::West => "X".into(),
        Button::North => "Y".into(),
        Button::LeftTrigger => "LB".into(),
        Button::RightTrigger => "RB".into(),
        Button::LeftTrigger2 => "LT".into(),
        Button::RightTrigger2 => "RT".into(),
        Button::LeftThumb => "L3".into(),
        Button::RightThumb => "R3".into(),
        other => format!("{other:?}").replace("DPad", "D-pad "),
    }
}
