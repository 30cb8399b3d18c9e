//! Menus as they are laid out, and as the pointer works them.

use egui::{Event, PointerButton, Pos2, Rect, Shape, vec2};
use glam::{UVec2, uvec2};

use super::debug::FrameTimes;
use crate::level::BUILT_IN;
use crate::shell::menu::MenuAction;
use crate::shell::tests::sharing;
use crate::shell::{MenuInput, Screen, Shell};
use crate::store::{LevelRecord, Store};

struct Window {
    context: egui::Context,
    size: UVec2,
    shell: Shell,
}

impl Window {
    fn at_title(size: UVec2) -> Self {
        Self { context: Default::default(), size, shell: Shell::at_title(Store::default()) }
    }

    /// Draws a frame, and gives each piece of text with its place.
    fn frame(&mut self, events: Vec<Event>) -> Vec<(String, Rect)> {
        let input = egui::RawInput { events, ..super::input_for(self.size, super::pixels_per_point(self.size)) };
        let mut pointer_input = None;
        let output =
            self.context.run_ui(input, |ui| pointer_input = super::draw(ui, &self.shell, &FrameTimes::default()));
        pointer_input.inspect(|&input| self.shell.navigate(input));
        let texts = output.shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => Some((text.galley.text().into(), Rect::from_min_size(text.pos, text.galley.size()))),
            _ => None,
        });
        let mut texts: Vec<(String, Rect)> = texts.collect();
        // Each is painted many times over, to thicken it.
        texts.dedup_by(|a, b| a.0 == b.0 && a.1.intersects(b.1));
        output.drop_without_applying_deltas();
        texts
    }

    fn find(&mut self, label: &str) -> Pos2 {
        self.frame(vec![]).into_iter().rfind(|(text, _)| text == label).expect(label).1.center()
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        for event in [Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)] {
            self.frame(vec![event]);
        }
    }

    fn click(&mut self, label: &str) {
        let at = self.find(label);
        self.drag(at, at);
    }

    /// Checks this menu and, by clicks alone, every one below it.
    fn assert_all_fit(&mut self) {
        let (texts, screen) = (self.frame(vec![]), self.shell.screen());
        for (index, (text, rect)) in texts.iter().enumerate() {
            assert!(text.is_empty() || rect.width() > 0.0, "{text} has no letters: is there a font?");
            assert!(self.context.content_rect().contains_rect(*rect), "{text} is cut off at {}", self.size);
            let overlap = texts[..index].iter().find(|(_, other)| other.shrink(4.0).intersects(*rect));
            assert_eq!(overlap, None, "{text} at {}", self.size);
        }
        for item in self.shell.menu().unwrap().items {
            if let MenuAction::Open(inner) = item.action {
                self.click(&item.label);
                assert_eq!(self.shell.screen(), inner);
                self.assert_all_fit();
                if inner == Screen::Ending {
                    self.shell.navigate(MenuInput::Back)
                } else {
                    self.click("Back")
                }
                assert_eq!(self.shell.screen(), screen);
            }
        }
    }
}

#[test]
fn every_menu_opens_to_the_pointer_and_fits_any_screen() {
    for size in [uvec2(1280, 720), uvec2(3840, 2160), uvec2(911, 651), uvec2(600, 1300), uvec2(3440, 900)] {
        let mut window = Window::at_title(size);
        let record = LevelRecord { sparks: 10, best_seconds: Some(1234.5), ..LevelRecord::default() };
        window
            .shell
            .campaign
            .save
            .value
            .levels
            .extend(BUILT_IN.iter().map(|(name, _)| (name.to_string(), record.clone())));
        window.assert_all_fit();
        window.shell.campaign.save.value.current = Some(BUILT_IN[BUILT_IN.len() - 2].0.into());
        window.shell.choose(&["Continue"]);
        window.shell.skip_to_results();
        window.assert_all_fit();
        window.click("Keep exploring");
        window.shell.press(winit::keyboard::KeyCode::Escape);
        window.assert_all_fit();
    }
}

#[test]
fn the_pointer_drags_sliders_flips_toggles_and_leaves_the_selection_while_it_rests() {
    let mut window = Window::at_title(uvec2(1920, 1080));
    ["Settings", "Display", "Vsync"].into_iter().for_each(|label| window.click(label));
    assert!(!window.shell.settings().vsync);
    let on_track = window.find("100%") - vec2(100.0, 0.0);
    window.drag(on_track, on_track + vec2(600.0, 90.0));
    assert_eq!(window.shell.settings().render_scale, 2.0);
    window.drag(on_track, on_track - vec2(330.0, 0.0));
    assert_eq!(window.shell.settings().render_scale, 0.5);

    window.shell.navigate(MenuInput::Down);
    window.frame(vec![]);
    assert_eq!(window.shell.selected(), 1);
    let back = window.find("Back");
    window.frame(vec![Event::PointerMoved(back)]);
    assert_eq!(window.shell.selected(), window.shell.index_of("Back"));
}

#[test]
fn the_smallest_windows_lay_out_with_finite_numbers() {
    for size in [uvec2(1, 1), uvec2(800, 1)] {
        let mut window = Window::at_title(size);
        window.shell.shows_debug = true;
        window.shell.problems = Some(crate::level::Report::plain("bad"));
        window.shell.announce("hello".into());
        let texts = window.frame(vec![]);
        assert!(!texts.is_empty() && texts.iter().all(|(_, rect)| rect.is_finite()));
    }
}

#[test]
fn a_long_list_of_long_titles_fits_and_scrolls_to_its_end() {
    let text = |number| sharing::level(&format!("name = '{number:02} {0}'\nauthor = '{0}'", "long ".repeat(30)));
    let files: Vec<_> = (0..20).map(|number| (format!("{number}.toml"), text(number))).collect();
    let home = sharing::home_with(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    let mut window = Window { shell: sharing::start(&home), ..Window::at_title(uvec2(1280, 720)) };
    window.click("Levels");
    window.assert_all_fit();
    assert!(window.frame(vec![]).iter().all(|(text, _)| text != "Back"));
    let (unit, phase, modifiers) = (egui::MouseWheelUnit::Line, egui::TouchPhase::Move, Default::default());
    for _ in 0..25 {
        window.frame(vec![Event::MouseWheel {
            unit,
            delta: vec2(0.0, -1.0),
            phase,
            modifiers,
            source: egui::MouseWheelSource::Wheel,
        }]);
    }
    window.assert_all_fit();
    window.click("Back");
    assert_eq!(window.shell.screen(), Screen::Title);
}

#[test]
fn the_author_is_shown_under_the_title_and_a_failure_under_its_menu() {
    let home = sharing::home_with(&[("mill.toml", &sharing::level("name = 'Mill'\nauthor = 'Ada'"))]);
    let mut window = Window { shell: sharing::start(&home), ..Window::at_title(uvec2(1280, 720)) };
    window.shell.choose(&["Levels", "Mill"]);
    window.shell.pass(1.0);
    assert!(window.find("by Ada").y > window.find("Mill").y);
    window.shell.open_file("gone.toml".into());
    window.assert_all_fit();
    assert!(window.frame(vec![]).iter().any(|(text, _)| text.starts_with("error: cannot read gone.toml")));
}

#[test]
fn a_level_with_no_sparks_counts_none_and_its_author_can_be_read_in_a_small_window() {
    let home = sharing::home_with(&[("mill.toml", "version = 1\nname = 'Mill'\nauthor = 'Ada'\n[player]")]);
    let mut window = Window { shell: sharing::start(&home), ..Window::at_title(uvec2(960, 540)) };
    window.click("Levels");
    window.assert_all_fit();
    let mut texts = window.frame(vec![]);
    let byline = texts.iter().find(|(text, _)| text == "by Ada").unwrap().1;
    assert!(byline.height() * super::pixels_per_point(window.size) > 13.0, "{byline}");
    window.shell.choose(&["Mill"]);
    window.shell.skip_to_results();
    texts.extend(window.frame(vec![]));
    assert!(texts.iter().all(|(text, _)| text != "0 / 0" && !text.contains("0 of 0")), "{texts:?}");
}
