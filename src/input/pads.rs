//! Turns gilrs events into [`InputEvent`]s, and drives rumble.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use gilrs::{EventType, Gilrs, GilrsBuilder};

use super::InputEvent;

pub struct Pads {
    gilrs: Option<Gilrs>,
    /// The pad that is in use, and an endless effect on it if it can rumble.
    rumble_effect: Option<(usize, Option<Effect>)>,
    strength: f32,
}

impl Pads {
    pub fn start() -> Self {
        // The stock filters bring a dead zone of their own.
        let gilrs = GilrsBuilder::new().with_default_filters(false).build();
        let gilrs = gilrs.inspect_err(|error| eprintln!("warning: gamepads will not work: {error}")).ok();
        Self { gilrs, rumble_effect: None, strength: 0.0 }
    }

    pub fn poll(&mut self) -> Option<InputEvent> {
        let gilrs = self.gilrs.as_mut()?;
        loop {
            let event = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs)?;
            // The filter lets go of a D-pad button only if gilrs knows that it was pressed.
            gilrs.update(&event);
            let pad = event.id.into();
            return Some(match event.event {
                EventType::ButtonPressed(button, _) => InputEvent::Button { pad, button, is_down: true },
                EventType::ButtonReleased(button, _) => InputEvent::Button { pad, button, is_down: false },
                EventType::AxisChanged(axis, value, _) => InputEvent::Axis { pad, axis, value },
                EventType::Disconnected => InputEvent::Unplugged { pad },
                _ => continue,
            });
        }
    }

    /// `strength` runs from 0 to 1. A pad that cannot rumble is simply left still.
    pub fn rumble(&mut self, pad: Option<usize>, strength: f32) {
        if self.rumble_effect.as_ref().map(|(active, _)| *active) != pad {
            self.rumble_effect = pad.map(|pad| (pad, self.start_effect(pad)));
            self.strength = 0.0;
        }
        if let Some((_, Some(effect))) = &self.rumble_effect
            && self.strength != strength
        {
            self.strength = strength;
            effect.set_gain(strength).ok();
        }
    }

    fn start_effect(&mut self, pad: usize) -> Option<Effect> {
        let gilrs = self.gilrs.as_mut()?;
        let (id, _) = gilrs.gamepads().find(|(id, gamepad)| usize::from(*id) == pad && gamepad.is_ff_supported())?;
        let motor = |kind: BaseEffectType| BaseEffect { kind, ..BaseEffect::default() };
        let effect = EffectBuilder::new()
            .add_effect(motor(BaseEffectType::Strong { magnitude: u16::MAX }))
            .add_effect(motor(BaseEffectType::Weak { magnitude: u16::MAX }))
            .gain(0.0)
            .gamepads(&[id])
            .finish(gilrs)
            .ok()?;
        effect.play().ok()?;
        Some(effect)
    }
}
