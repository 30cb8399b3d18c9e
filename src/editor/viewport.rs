//! The picture between the panels: what the pointer and the keys do there, and the lines drawn on it.

use std::collections::HashMap;

use egui::{Color32, Event, Key, Modifiers, PointerButton, Pos2, Rect, Stroke, Ui};
use glam::Vec3;
use rapier3d::prelude::Ray;

use super::camera::FreeCamera;
use super::draft::Draft;
use super::handles::{self, Handle, Tool, snap};
use super::history::Way;
use crate::game::MAX_FRAME;
use crate::ui::style::{GOLD, INK};

/// Points that the pointer may move during a click.
const CLICK_SLOP: f32 = 4.0;
/// Points of scrolling that halve the distance to the pivot.
const SCROLL_TO_HALVE: f32 = 200.0;
const FAST_FLYING: f32 = 3.0;
/// Along and against X, Y and Z.
const FLY_KEYS: [[Key; 2]; 3] = [[Key::D, Key::A], [Key::E, Key::Q], [Key::S, Key::W]];
const UNSEEN: Color32 = Color32::from_rgba_unmultiplied_const(0x70, 0x48, 0xe8, 150);

/// What a key or a button asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Play,
    PlayFrom(Vec3),
    Save,
    Go(Way),
    Use(Tool),
    Add(&'static str),
    Duplicate,
    Delete,
    Frame,
}

enum Gesture {
    /// A press that is a click unless the pointer moves away.
    Click(Pos2),
    Camera(PointerButton),
    Drag(Handle, Ray),
}

pub struct Viewport {
    pub view: FreeCamera,
    pub tool: Tool,
    /// Metres.
    pub grid: f64,
    gesture: Option<Gesture>,
    pointer: Pos2,
    /// Flying goes by where keys are, and egui holds them by what they type.
    typed_by: HashMap<Key, Key>,
}

impl Viewport {
    pub fn new(view: FreeCamera) -> Self {
        Self { view, tool: Tool::Move, grid: 0.5, gesture: None, pointer: Pos2::ZERO, typed_by: HashMap::new() }
    }

    pub fn let_go(&mut self) {
        self.gesture = None;
    }

    /// Carries out what concerns the draft and the camera, and gives back any other order.
    pub fn obey(&mut self, order: Order, draft: &mut Draft) -> Option<Order> {
        self.let_go();
        draft.accept();
        match order {
            Order::Go(way) => draft.go(way),
            Order::Use(tool) => self.tool = tool,
            Order::Duplicate => draft.duplicate(),
            Order::Delete => draft.delete(),
            Order::Frame => self.view.frame(draft.scene.bounds(&draft.selection)?, |ray| draft.scene.ground(ray)),
            Order::Add(kind) => {
                let ground = self.ground_ahead(draft).as_dvec3();
                // The height is not snapped, so that it stands on the floor wherever that is.
                let height = snap(ground.y, handles::FINEST_GRID);
                draft.add(kind, ground.map(|metres| snap(metres, self.grid)).with_y(height));
            }
            Order::Play | Order::PlayFrom(_) | Order::Save => return Some(order),
        }
        None
    }

    /// What is solid in the middle of the picture, or else the point that the camera orbits.
    pub fn ground_ahead(&self, draft: &Draft) -> Vec3 {
        draft.scene.ground(&self.view.ray(self.view.screen.center())).unwrap_or(self.view.pivot())
    }

    /// Takes events one by one, so that a slow frame cannot blur a click into the drag that follows it.
    pub fn interact(&mut self, ui: &Ui, area: Rect, was_typing: bool, draft: &mut Draft) -> Vec<Order> {
        let context = ui.ctx();
        let is_free = |at: Pos2| area.contains(at) && context.layer_id_at(at).is_none_or(|top| top == ui.layer_id());
        let mut orders = Vec::new();
        let mut events = ui.input(|input| input.events.clone());
        // A mouse reports far more often than frames are drawn, and each move of a drag rebuilds the scene.
        events.retain(|event| !matches!(event, Event::MouseMoved(_)));
        let runs = events.chunk_by(|a, b| matches!((a, b), (Event::PointerMoved(_), Event::PointerMoved(_))));
        for event in runs.filter_map(<[Event]>::last) {
            match *event {
                Event::PointerMoved(to) => self.move_pointer(to, draft),
                Event::PointerButton { pos, button, pressed: true, .. } if is_free(pos) => {
                    self.press(pos, button, draft)
                }
                Event::PointerButton { pressed: false, modifiers, .. } => self.release(modifiers, draft),
                Event::Key { key: Key::Escape, pressed: true, .. } if !was_typing => match self.gesture.take() {
                    Some(_) => draft.propose(Vec::new()),
                    None => draft.selection.clear(),
                },
                Event::Key { key, physical_key, pressed: true, modifiers, .. }
                    if !modifiers.command && FLY_KEYS.as_flattened().contains(&physical_key.unwrap_or(key)) =>
                {
                    self.typed_by.insert(physical_key.unwrap_or(key), key);
                }
                Event::Key { key, pressed: true, modifiers, .. } => {
                    let order =
                        self.shortcut(key, modifiers, draft).filter(|&order| !was_typing || order == Order::Save);
                    orders.extend(order.and_then(|order| self.obey(order, draft)));
                }
                _ => {}
            }
        }
        let is_over = is_free(self.pointer);
        ui.input(|input| {
            if is_over {
                self.view.zoom((input.smooth_scroll_delta.y / SCROLL_TO_HALVE).exp2() * input.zoom_delta());
            }
            if !was_typing && !input.modifiers.command {
                let is_down = |place: Key| self.typed_by.get(&place).is_some_and(|&key| input.key_down(key));
                let way = Vec3::from(FLY_KEYS.map(|[more, less]| f32::from(is_down(more)) - f32::from(is_down(less))));
                let haste = if input.modifiers.shift { FAST_FLYING } else { 1.0 };
                self.view.fly(way * haste, input.unstable_dt.min(MAX_FRAME as f32));
            }
        });
        orders
    }

    fn shortcut(&self, key: Key, modifiers: Modifiers, draft: &Draft) -> Option<Order> {
        Some(match (modifiers.command, key) {
            (true, Key::S) => Order::Save,
            (true, Key::Z) if !modifiers.shift => Order::Go(Way::Undo),
            (true, Key::Z | Key::Y) => Order::Go(Way::Redo),
            (true, Key::D) => Order::Duplicate,
            (false, Key::Delete | Key::Backspace) => Order::Delete,
            (false, Key::Num1) => Order::Use(Tool::Move),
            (false, Key::Num2) => Order::Use(Tool::Resize),
            (false, Key::Num3) => Order::Use(Tool::Turn),
            (false, Key::F) => Order::Frame,
            (false, Key::P) => Order::PlayFrom(draft.scene.ground(&self.view.ray(self.pointer))?),
            _ => return None,
        })
    }

    fn press(&mut self, at: Pos2, button: PointerButton, draft: &mut Draft) {
        draft.accept();
        let handles = handles::handles(self.tool, draft);
        self.gesture = Some(match (button, handles::nearest(&handles, &self.view, at)) {
            (PointerButton::Primary, Some(handle)) => Gesture::Drag(handle.clone(), self.view.ray(at)),
            (PointerButton::Primary, None) => Gesture::Click(at),
            _ => Gesture::Camera(button),
        });
    }

    fn move_pointer(&mut self, to: Pos2, draft: &mut Draft) {
        let moved = to - std::mem::replace(&mut self.pointer, to);
        self.gesture = match self.gesture.take() {
            Some(Gesture::Click(at)) if at.distance(to) > CLICK_SLOP => Some(Gesture::Camera(PointerButton::Primary)),
            gesture => gesture,
        };
        match &self.gesture {
            Some(Gesture::Camera(PointerButton::Primary)) => self.view.orbit(moved),
            Some(Gesture::Camera(PointerButton::Secondary)) => self.view.look(moved),
            Some(Gesture::Camera(_)) => self.view.pan(moved),
            Some(Gesture::Drag(handle, from)) => {
                if let Some(changes) = handle.changes(draft, from, &self.view.ray(to), self.grid) {
                    draft.propose(changes);
                }
            }
            Some(Gesture::Click(_)) | None => {}
        }
    }

    fn release(&mut self, modifiers: Modifiers, draft: &mut Draft) {
        match self.gesture.take() {
            // While there are errors the picture is of an older text, whose entries may be numbered otherwise.
            Some(Gesture::Click(at)) if draft.errors.is_none() => {
                draft.select(draft.scene.pick(&self.view.ray(at)), modifiers.shift || modifiers.command);
            }
            Some(Gesture::Drag(..)) => draft.accept(),
            _ => {}
        }
    }

    pub fn paint(&self, ui: &Ui, area: Rect, draft: &Draft) {
        let painter = ui.painter_at(area);
        let unseen = draft.scene.unseen_outlines(self.view.camera.position);
        let selected = draft.scene.outlines(if draft.errors.is_none() { &draft.selection } else { &[] });
        for (lines, width, color) in [(&unseen, 1.0, UNSEEN), (&selected, 3.5, INK), (&selected, 2.0, GOLD)] {
            for line in lines.iter().filter_map(|&(_, from, to)| self.view.line(from, to)) {
                painter.line_segment(line, Stroke::new(width, color));
            }
        }
        let handles = handles::handles(self.tool, draft);
        let lit = handles::nearest(&handles, &self.view, self.pointer);
        handles.iter().for_each(|handle| handle.paint(&painter, &self.view, Some(handle) == lit));
    }
}
