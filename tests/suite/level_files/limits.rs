//! What a level may hold: each limit lets through what is just under it, and names itself past that.

use inkfall::level::limits::*;
use inkfall::sim::Sim;
use inkfall::sim::objects::crates::Crate;

use super::parse;

/// The level is let through with `most` of something, and not with one more.
#[track_caller]
fn assert_limit(most: usize, words: &str, level: impl Fn(usize) -> String) {
    assert_eq!(parse(&level(most)).err().map(|report| report.to_string()), None);
    let report = parse(&level(most + 1)).err().expect("it was let through");
    assert!(matches!(&report.paragraphs[..], [only] if only.contains(words)), "{report}");
}

/// Copies of a table, 3 m apart in rows of 1,000.
fn field(table: &str, keys: &str, count: usize) -> String {
    let row =
        |count: usize| format!("position = [0, 0, 0]\n{keys}\nrepeat = {{ count = {count}, step = [3, 0, 0] }}\n");
    let rows = format!(
        "[[place]]\nprefab = 'row'\nposition = [0, 9, 0]\nrepeat = {{ count = {}, step = [0, 0, 3] }}",
        (count - 1) / 1000
    );
    format!(
        "START[[{table}]]\n{}[[prefab]]\nname = 'row'\n[[prefab.{table}]]\n{}{rows}",
        row((count - 1) % 1000 + 1),
        row(1000)
    )
}

#[test]
fn each_kind_has_a_limit() {
    for (table, keys) in [("crate", ""), ("checkpoint", ""), ("water", "size = [1, 1, 1]"), ("lens", "size = [1, 1]")] {
        assert_limit(MAX_OF_OTHER_KIND, &format!("20000 `{table}` objects"), |count| field(table, keys, count));
    }
}

#[test]
fn a_heap_may_be_smaller_if_it_moves_and_smaller_yet_if_it_is_of_crates() {
    // A heap of n has n (n - 1) / 2 pairs.
    let most = |cost: usize| (0.5 + (0.25 + 2.0 * (MAX_OVERLAPS / cost) as f64).sqrt()) as usize;
    for (table, cost) in [
        ("BLOCK", 1),
        ("BLOCK motion = { spin = 9 }", MOVER_OVERLAP_COST),
        ("[[crate]]\nposition = [0, 0, 0]", CRATE_OVERLAP_COST),
    ] {
        let heap = |count: usize| format!("START{table}\nrepeat = {{ count = {count}, turn = 1 }}");
        assert_limit(most(cost), &format!("this overlaps {} other objects", most(cost)), heap);
    }
}

#[test]
fn text_and_motions_count_once_for_each_copy() {
    let row = |keys: String| {
        move |count| {
            format!("START[[sign]]\nposition = [0, 0, 0]\n{keys}\nrepeat = {{ count = {count}, step = [1, 0, 0] }}")
        }
    };
    let long = "a".repeat(50_000);
    for keys in [format!("text = '{long}'"), format!("text = ''\nname = '{long}'")] {
        assert_limit(MAX_UNROLLED_TEXT_BYTES / long.len(), "32 MB of names and texts", row(keys));
    }
    let when = row(format!("text = ''\nwhen = [{}]", "'tap', ".repeat(100)));
    assert_limit(MAX_DRIVERS / 100, "100000 motions and `when`s", |count| when(count) + "SWITCH");
}

#[test]
fn shapes_that_need_a_collider_for_each_size_have_a_limit_on_sizes() {
    for (shape, height, most, words) in [
        ("sphere", 2.0, MAX_OVAL_SPHERE_SIZES, "sizes of stretched sphere"),
        ("stairs", 250.0, MAX_STAIR_STEPS / 1000, "steps in stairs"),
        ("arch", 2.0, MAX_SHAPED_SIZES, "sizes of arch"),
    ] {
        let block = |index: usize| {
            let size = [1.0 + index as f32 / 1e5, height, 1.0];
            format!(
                "[[block]]\nshape = '{shape}'\nsize = {size:?}\nposition = [{}, 0, {}]\n",
                index % 99 * 2,
                index / 99 * 2
            )
        };
        assert_limit(most, words, |count| format!("START{}", String::from_iter((0..count).map(block))));
    }
}

#[test]
fn every_copy_of_a_model_counts_its_triangles() {
    let folder = tempfile::tempdir().unwrap();
    let corners = (0..10_000).flat_map(|x| [[x as f32 / 1e4, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let bytes: Vec<u8> = corners.flatten().flat_map(f32::to_le_bytes).collect();
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 30_000, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 1]}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": "fan.bin", "byteLength": bytes.len()}],
    });
    std::fs::write(folder.path().join("fan.bin"), bytes).unwrap();
    std::fs::write(folder.path().join("fan.gltf"), gltf.to_string()).unwrap();
    let file = format!("file = '{}'", folder.path().join("fan.gltf").display());
    assert_limit(MAX_PLACED_TRIANGLES / 10_000, "triangles in all copies", |count| field("model", &file, count));
}

#[test]
fn pictures_in_many_files_are_all_measured_before_any_large_one_is_decoded() {
    // A lossless WebP that says it is 8192 pixels a side, and then ends. To decode it is an error.
    let header = [&b"RIFF\x12\0\0\0WEBPVP8L\x06\0\0\0\x2f"[..], &(8191_u32 | 8191 << 14).to_le_bytes(), &[0]].concat();
    let folder = tempfile::tempdir().unwrap();
    let lens = |index: usize| {
        let file = folder.path().join(format!("{index}.webp"));
        std::fs::write(&file, &header).unwrap();
        // Named twice, and counted once.
        format!(
            "[[lens]]\nposition = [0, 0, 0]\nsize = [1, 1]\nx = {{ texture = '{0}', emission = '{0}' }}\n",
            file.display()
        )
    };
    let report = |count| parse(&format!("START{}", String::from_iter((0..count).map(lens)))).err().unwrap().to_string();
    let [within, over] = [2, 3].map(report);
    assert!(within.contains("not a PNG") && !within.contains("pixels in all"), "{within}");
    assert!(over.contains("pixels in all") && !over.contains("not a PNG"), "{over}");
}

#[test]
fn many_crates_get_their_colliders_before_the_floor_that_they_all_touch() {
    let sim = Sim::new(
        parse("START BLOCK [[crate]]\nposition = [0, 1, 0]\nrepeat = { count = 2000, step = [2, 0, 0] }")
            .unwrap()
            .into(),
    );
    let (_, first) = sim.physics.colliders.iter().next().unwrap();
    assert!(sim.has::<Crate>(inkfall::sim::physics::entity_of(first)));
    assert!(sim.has::<Crate>(sim.level_entities()[1]), "entities keep the order of the file");
}
