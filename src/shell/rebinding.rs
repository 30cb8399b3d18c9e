//! Waits for the key or button that an action is to have.

use crate::input::{Action, Bindings, Device, InputEvent, RebindOutcome};

#[derive(Clone, Copy)]
pub struct Rebinding {
    pub action: Action,
    pub device: Device,
}

impl Rebinding {
    /// Binds what was pressed. Pause, or a press on the other device, cancels and gives `None`.
    pub fn bind(self, press: &InputEvent, bindings: &mut Bindings) -> Option<RebindOutcome> {
        match self.device {
            _ if press.is_pause() => None,
            Device::Keyboard => press.pressed_key().map(|key| bindings.bind_key(self.action, key)),
            Device::Pad => press.pressed_button().map(|button| bindings.bind_button(self.action, button)),
        }
    }
}
