//! Joins egui's cut, copy and paste to the system's clipboard.

use egui::{Context, Event, Key, OutputCommand};

/// Opened at its first use, and then kept: on X11 what was copied lasts only as long as this does.
#[derive(Default)]
pub struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let open = self.0.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.0.insert(open))
    }

    /// Runs `show` with this frame's shortcuts turned into clipboard events, and hands on what it copies.
    pub fn serve(&mut self, context: &Context, show: impl FnOnce()) -> Result<(), arboard::Error> {
        let mut outcome = Ok(());
        context.input_mut(|input| {
            for event in &mut input.events {
                let Event::Key { key, pressed: true, modifiers, .. } = *event else { continue };
                *event = match (modifiers.command_only(), key) {
                    (true, Key::X) | (_, Key::Cut) => Event::Cut,
                    (true, Key::C) | (_, Key::Copy) => Event::Copy,
                    (true, Key::V) | (_, Key::Paste) => match self.open().and_then(arboard::Clipboard::get_text) {
                        Ok(text) => Event::Paste(text.replace("\r\n", "\n")),
                        Err(error) => {
                            outcome = Err(error);
                            continue;
                        }
                    },
                    _ => continue,
                };
            }
        });
        show();
        for command in context.output(|output| output.commands.clone()) {
            if let OutputCommand::CopyText(text) = command {
                self.open()?.set_text(text)?;
            }
        }
        outcome
    }
}
