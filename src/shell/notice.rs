//! A message that shows in a corner for a few seconds.

const SECONDS_SHOWN: f32 = 8.0;

#[derive(Default)]
pub struct Notice {
    text: String,
    seconds_left: f32,
}

impl Notice {
    pub fn text(&self) -> Option<&str> {
        (self.seconds_left > 0.0).then_some(&self.text)
    }

    pub fn show(&mut self, text: String) {
        *self = Self { text, seconds_left: SECONDS_SHOWN };
    }

    /// Adds a line under any message that is still showing.
    pub fn append(&mut self, line: String) {
        self.show(self.text().map_or(String::new(), |earlier| format!("{earlier}\n")) + &line);
    }

    pub fn update(&mut self, dt: f32) {
        self.seconds_left = (self.seconds_left - dt).max(0.0);
    }
}
