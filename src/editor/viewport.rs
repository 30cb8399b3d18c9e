//! The 3D view between the panels: what the pointer and the keys do there.

use std::collections::HashMap;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Ui};
use glam::Vec3;
use rapier3d::prelude::Ray;

use super::camera::FreeCamera;
use super::document::Document;
use super::gizmo::{self, GizmoHandle, Tool, snap};
use super::history::Direction;
use super::{clipboard, overlay};
use crate::game::MAX_FRAME;

/// Points that the pointer may move during a click.
const CLICK_SLOP: f32 = 4.0;
/// Seconds between the two halves of a double click.
const DOUBLE_CLICK: f64 = 0.4;
/// Points of scrolling that halve the distance to the pivot.
const SCROLL_TO_HALVE: f32 = 200.0;
const FAST_FLYING: f32 = 3.0;
/// Along and against X, Y and Z.
const FLY_KEYS: [[Key; 2]; 3] = [[Key::D, Key::A], [Key::E, Key::Q], [Key::S, Key::W]];

/// What a key or a button asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditCommand {
    Play,
    PlayFrom(Vec3),
    Save,
    History(Direction),
    UseTool(Tool),
    /// Runs the motions, or puts them back at rest.
    ToggleMotion,
    Duplicate,
    Delete,
    FrameSelection,
    SelectFinding(usize),
    /// Opens the selected placement.
    Enter,
    /// Closes all but this many placements.
    LeaveTo(usize),
}

enum Gesture {
    /// A press that is a click unless the pointer moves away.
    Click,
    Camera(PointerButton),
    Drag(Box<GizmoHandle>, Ray),
}

pub struct Viewport {
    pub free_camera: FreeCamera,
    pub tool: Tool,
    /// Metres.
    pub grid: f64,
    gesture: Option<Gesture>,
    pointer: Pos2,
    /// Where the primary button last went down, and when it last made a single click.
    pressed_at: Pos2,
    last_click: Option<(Pos2, f64)>,
    /// Physical key to logical key: flying uses the first, and egui tracks which are held by the second.
    typed_by: HashMap<Key, Key>,
}

impl Viewport {
    pub fn new(free_camera: FreeCamera) -> Self {
        Self {
            free_camera,
            tool: Tool::Move,
            grid: 0.5,
            gesture: None,
            pointer: Pos2::ZERO,
            pressed_at: Pos2::ZERO,
            last_click: None,
            typed_by: HashMap::new(),
        }
    }

    pub fn cancel_gesture(&mut self) {
        (self.gesture, self.last_click) = (None, None);
    }

    /// Carries out what concerns the document and the camera, and gives back any other command.
    pub fn execute(&mut self, command: EditCommand, document: &mut Document) -> Option<EditCommand> {
        self.cancel_gesture();
        document.commit();
        match command {
            EditCommand::History(direction) => document.step(direction),
            EditCommand::UseTool(tool) => self.tool = tool,
            EditCommand::Duplicate => document.duplicate(),
            EditCommand::Delete => document.delete(),
            EditCommand::FrameSelection => {
                let Document { preview, scope, selection, .. } = &*document;
                self.free_camera.frame(preview.bounds(scope, selection)?, |ray| preview.ground(ray));
            }
            EditCommand::SelectFinding(index) => document.select_finding(index),
            EditCommand::Enter => _ = document.enter(),
            EditCommand::LeaveTo(depth) => document.leave_to(depth),
            EditCommand::ToggleMotion if document.errors.is_none() => {
                document.preview.motion_time = document.preview.motion_time.xor(Some(0.0));
                document.show();
            }
            EditCommand::ToggleMotion => {}
            EditCommand::Play | EditCommand::PlayFrom(_) | EditCommand::Save => return Some(command),
        }
        None
    }

    /// Adds an object on the grid, in the middle of the picture.
    pub fn add(&mut self, kind: &'static str, what: Option<&str>, document: &mut Document) {
        self.cancel_gesture();
        document.commit();
        let to_local = document.scope.to_world(&document.toml).inverse();
        let ray = self.free_camera.ray(self.free_camera.screen.center());
        let (ground, is_on_floor) = document.preview.surface(&ray).unwrap_or((self.free_camera.pivot(), false));
        let ground = to_local.transform_point3(ground.as_dvec3());
        // On a floor it stands at the floor's height, wherever that is.
        let height = snap(ground.y, if is_on_floor { gizmo::FINEST_GRID } else { self.grid });
        document.add(kind, what, ground.map(|metres| snap(metres, self.grid)).with_y(height));
    }

    /// What is solid in the middle of the picture, or else the point that the camera orbits.
    pub fn ground_at_centre(&self, document: &Document) -> Vec3 {
        document
            .preview
            .ground(&self.free_camera.ray(self.free_camera.screen.center()))
            .unwrap_or(self.free_camera.pivot())
    }

    /// Takes events one by one, so that a slow frame cannot blur a click into the drag that follows it.
    pub fn interact(&mut self, ui: &Ui, area: Rect, was_typing: bool, document: &mut Document) -> Vec<EditCommand> {
        let context = ui.ctx();
        let is_free = |at: Pos2| area.contains(at) && context.layer_id_at(at).is_none_or(|top| top == ui.layer_id());
        let mut commands = Vec::new();
        let mut events = ui.input(|input| input.events.clone());
        // A mouse reports far more often than frames are drawn, and each move of a drag rebuilds the preview.
        events.retain(|event| !matches!(event, Event::MouseMoved(_)));
        let runs = events.chunk_by(|a, b| matches!((a, b), (Event::PointerMoved(_), Event::PointerMoved(_))));
        for event in runs.filter_map(<[Event]>::last) {
            match *event {
                Event::PointerMoved(to) => self.move_pointer(to, document),
                Event::PointerButton { pos, button, pressed: true, .. } if is_free(pos) => {
                    self.press(pos, button, document)
                }
                Event::PointerButton { pressed: false, modifiers, .. } => self.release(ui, modifiers, document),
                Event::Copy | Event::Cut if !was_typing && !document.selected_objects().is_empty() => {
                    context.copy_text(clipboard::write(&document.toml, &document.selected_objects()));
                    if *event == Event::Cut {
                        self.execute(EditCommand::Delete, document);
                    }
                }
                Event::Paste(ref text) if !was_typing => {
                    self.cancel_gesture();
                    document.paste(text);
                }
                Event::Key { key: Key::Escape, pressed: true, .. } if !was_typing => match self.gesture.take() {
                    Some(_) => document.set_pending(Vec::new()),
                    None if document.scope.is_top_level() => document.selection.clear(),
                    None => _ = self.execute(EditCommand::LeaveTo(document.scope.placements.len() - 1), document),
                },
                Event::Key { key, physical_key, pressed: true, modifiers, .. }
                    if !modifiers.command && FLY_KEYS.as_flattened().contains(&physical_key.unwrap_or(key)) =>
                {
                    self.typed_by.insert(physical_key.unwrap_or(key), key);
                }
                Event::Key { key, pressed: true, modifiers, .. } => {
                    let command = self
                        .shortcut(key, modifiers, document)
                        .filter(|&command| !was_typing || command == EditCommand::Save);
                    commands.extend(command.and_then(|command| self.execute(command, document)));
                }
                _ => {}
            }
        }
        let is_over = is_free(self.pointer);
        ui.input(|input| {
            if is_over {
                self.free_camera.zoom((input.smooth_scroll_delta.y / SCROLL_TO_HALVE).exp2() * input.zoom_delta());
            }
            if !was_typing && !input.modifiers.command {
                let is_down = |place: Key| self.typed_by.get(&place).is_some_and(|&key| input.key_down(key));
                let way = Vec3::from(FLY_KEYS.map(|[more, less]| f32::from(is_down(more)) - f32::from(is_down(less))));
                let boost = if input.modifiers.shift { FAST_FLYING } else { 1.0 };
                self.free_camera.fly(way * boost, input.unstable_dt.min(MAX_FRAME as f32));
            }
        });
        commands
    }

    fn shortcut(&self, key: Key, modifiers: Modifiers, document: &Document) -> Option<EditCommand> {
        Some(match (modifiers.command, key) {
            (true, Key::S) => EditCommand::Save,
            (true, Key::Z) if !modifiers.shift => EditCommand::History(Direction::Undo),
            (true, Key::Z | Key::Y) => EditCommand::History(Direction::Redo),
            (true, Key::D) => EditCommand::Duplicate,
            (false, Key::Delete | Key::Backspace) => EditCommand::Delete,
            (false, Key::Num1) => EditCommand::UseTool(Tool::Move),
            (false, Key::Num2) => EditCommand::UseTool(Tool::Resize),
            (false, Key::Num3) => EditCommand::UseTool(Tool::Rotate),
            (false, Key::Num4) => EditCommand::UseTool(Tool::Machine),
            (false, Key::M) => EditCommand::ToggleMotion,
            (false, Key::Enter) => EditCommand::Enter,
            (false, Key::F) => EditCommand::FrameSelection,
            (false, Key::P) => EditCommand::PlayFrom(document.preview.ground(&self.free_camera.ray(self.pointer))?),
            _ => return None,
        })
    }

    fn press(&mut self, at: Pos2, button: PointerButton, document: &mut Document) {
        document.commit();
        self.pressed_at = at;
        let handles = gizmo::handles(self.tool, document);
        self.gesture = Some(match (button, gizmo::nearest(&handles, &self.free_camera, at)) {
            (PointerButton::Primary, Some(handle)) => Gesture::Drag(handle.clone().into(), self.free_camera.ray(at)),
            (PointerButton::Primary, None) => Gesture::Click,
            _ => Gesture::Camera(button),
        });
    }

    fn move_pointer(&mut self, to: Pos2, document: &mut Document) {
        let moved = to - std::mem::replace(&mut self.pointer, to);
        self.gesture = match self.gesture.take() {
            Some(Gesture::Click) if self.pressed_at.distance(to) > CLICK_SLOP => {
                Some(Gesture::Camera(PointerButton::Primary))
            }
            gesture => gesture,
        };
        match &self.gesture {
            Some(Gesture::Camera(PointerButton::Primary)) => self.free_camera.orbit(moved),
            Some(Gesture::Camera(PointerButton::Secondary)) => self.free_camera.look(moved),
            Some(Gesture::Camera(_)) => self.free_camera.pan(moved),
            Some(Gesture::Drag(handle, from)) => {
                if let Some(changes) = handle.changes(document, from, &self.free_camera.ray(to), self.grid) {
                    document.set_pending(changes);
                }
            }
            Some(Gesture::Click) | None => {}
        }
    }

    fn release(&mut self, ui: &Ui, modifiers: Modifiers, document: &mut Document) {
        let Some(gesture @ (Gesture::Click | Gesture::Drag(..))) = self.gesture.take() else { return };
        let (at, is_adding) = (self.pressed_at, modifiers.shift || modifiers.command);
        let has_dragged = !document.pending.is_empty() || at.distance(self.pointer) > CLICK_SLOP;
        document.commit();
        // While there are errors the preview is of an older text, whose entries may be numbered otherwise.
        if has_dragged || document.errors.is_some() {
            self.last_click = None;
            return;
        }
        // The first click of two shows the gizmo, so the second may well land on a handle.
        let is_double = self.is_double_click(ui) && !is_adding;
        let ray = self.free_camera.ray(at);
        let select =
            |document: &mut Document| document.select_copy(document.preview.pick(&document.scope, &ray), is_adding);
        if is_double || matches!(gesture, Gesture::Click) {
            select(document);
        }
        if is_double && document.enter() {
            select(document);
        }
    }

    /// Counts a click. Events have no time of their own, so one may be as old as the last frame.
    fn is_double_click(&mut self, ui: &Ui) -> bool {
        let (now, frame) = ui.input(|input| (input.time, f64::from(input.unstable_dt)));
        let is_double = self
            .last_click
            .is_some_and(|(at, time)| at.distance(self.pressed_at) <= CLICK_SLOP && now - frame - time < DOUBLE_CLICK);
        self.last_click = (!is_double).then_some((self.pressed_at, now));
        is_double
    }

    pub fn paint(&self, ui: &Ui, area: Rect, document: &Document) {
        let painter = ui.painter_at(area);
        overlay::paint(&painter, &self.free_camera, document);
        let handles = gizmo::handles(self.tool, document);
        let lit = gizmo::nearest(&handles, &self.free_camera, self.pointer);
        // A pivot comes before its axis, and must lie over it.
        handles.iter().rev().for_each(|handle| handle.paint(&painter, &self.free_camera, Some(handle) == lit));
    }
}
