//! The window rules that need no window. The rest are in `tests/suite/window.rs`.

use glam::uvec2;
use winit::keyboard::KeyCode::{self, Enter, Escape, KeyF, KeyG};
use winit::window::CursorGrabMode::{self, Confined, Locked};

use super::cursor::Cursor;
use super::display::{drawable, watch_for_errors};
use super::plugin::{FrameCallback, Plugin};
use crate::game::Game;
use crate::shell::tests::on_floor;

/// The modes asked for, on a system that grants only `granted`.
fn want(cursor: &mut Cursor, is_wanted: bool, granted: &[CursorGrabMode]) -> Vec<CursorGrabMode> {
    let mut asked = Vec::new();
    cursor.set_wanted(is_wanted, |mode| {
        asked.push(mode);
        granted.contains(&mode)
    });
    asked
}

#[test]
fn the_cursor_is_held_in_whichever_way_the_system_allows_and_freed_again() {
    for granted in [Locked, Confined] {
        let mut cursor = Cursor::default();
        assert_eq!(want(&mut cursor, true, &[granted]).last(), Some(&granted));
        assert!(cursor.is_held);
        assert_eq!(want(&mut cursor, false, &[granted]), [CursorGrabMode::None]);
        assert!(!cursor.is_held);
    }
}

#[test]
fn a_refused_cursor_is_asked_for_again_only_after_a_click() {
    let mut cursor = Cursor::default();
    assert_eq!(want(&mut cursor, true, &[]), [Locked, Confined]);
    assert!(want(&mut cursor, true, &[Locked]).is_empty() && !cursor.is_held);
    cursor.retry();
    assert!(want(&mut cursor, true, &[Locked]) == [Locked] && cursor.is_held);
}

#[test]
fn a_window_with_no_area_is_skipped_and_a_huge_one_is_scaled_to_fit() {
    for empty in [uvec2(0, 0), uvec2(800, 0)] {
        assert_eq!(drawable(empty, 4096), None);
    }
    for size in [uvec2(1, 1), uvec2(911, 651), uvec2(3840, 2160)] {
        assert_eq!(drawable(size, 4096), Some(size));
    }
    assert_eq!(drawable(uvec2(8192, 2000), 4096), Some(uvec2(4096, 1000)));
    assert_eq!(drawable(uvec2(1, 60_000), 4096), Some(uvec2(1, 4096)));
}

#[test]
fn a_lost_device_is_told_of_and_is_no_panic() {
    let gpu = crate::render::Gpu::headless().unwrap();
    let device_error = watch_for_errors(&gpu);
    assert_eq!(device_error.get(), None);
    gpu.device.destroy();
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
    gpu.queue.submit([gpu.device.create_command_encoder(&Default::default()).finish()]);
    assert!(device_error.get().is_some_and(|device_error| device_error.contains("lost")), "{device_error:?}");
}

#[test]
fn a_frame_callback_gets_each_press_of_play_once_and_rests_in_the_menus() {
    let (mut shell, mut calls) = (on_floor(""), Vec::new());
    let mut plugin = FrameCallback::new(|_: &mut Game, pressed: &[KeyCode]| calls.push(pressed.to_vec()));
    for keys in [&[KeyF, KeyG][..], &[], &[Escape], &[KeyF], &[Enter]] {
        for &key in keys {
            assert!(!plugin.key_pressed(&mut shell, key));
            shell.press(key);
        }
        plugin.update(&mut shell);
    }
    assert_eq!(calls, [vec![KeyF, KeyG], vec![], vec![]]);
}
