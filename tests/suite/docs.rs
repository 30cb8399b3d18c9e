//! Every example in the docs does what its page says.

use std::path::Path;
use std::sync::Arc;

use inkfall::check;
use inkfall::game::Game;
use inkfall::level::{Level, Source, TEMPLATE};
use inkfall::script::Playback;
use inkfall::sim::Sim;

/// One triangle, standing in for the reader's own model.
const STATUE: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "statue.bin", "byteLength": 36}]}"#;

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root.to_owned(), root.join("docs")].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let paths = files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn examples<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

#[test]
fn the_tutorials_level_is_sound_and_can_be_finished_after_every_step() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("statue.gltf"), STATUE).unwrap();
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    std::fs::write(folder.path().join("statue.bin"), bytemuck::cast_slice(&corners)).unwrap();
    let load = |text: &str| Level::parse(Source::new(folder.path().join("harbour.toml"), text)).map(Arc::new);

    let page = include_str!("../../docs/tutorial.md");
    let steps = examples(page, "toml");
    assert!(steps.len() >= 5);
    let mut text = TEMPLATE.to_owned();
    for step in &steps {
        text += step;
        let level = load(&text).unwrap_or_else(|report| panic!("{report}"));
        let problems = [check::warnings(&Sim::new(level.clone())), check::reach(level.clone(), &mut |_| {})].concat();
        assert!(problems.is_empty(), "{}", level.source.report(problems));
    }

    let raised = load(&text.replace("[19, 1, -6]", "[19, 9, -6]")).unwrap();
    assert_eq!(check::reach(raised, &mut |_| {}).len(), 1);
    let misspelt = load(&(TEMPLATE.to_owned() + &steps[0].replacen("position", "postion", 1))).err().unwrap();
    assert!(misspelt.to_string().contains(examples(page, "text")[0].trim()), "{misspelt}");
}

#[test]
fn the_example_script_finishes_a_new_level() {
    let script = examples(include_str!("../../docs/commands.md"), "toml")[0];
    let mut playback = Playback::parse(Source::new("script.toml", script)).unwrap();
    let mut game = Game::new(Arc::new(Level::parse(Source::new("new.toml", TEMPLATE)).unwrap()));
    while playback.has_more(&game.sim, &mut game.view.aim) {
        game.advance(0.1, &mut playback);
    }
    assert_eq!((playback.failure(), game.sim.finished), (None, true));
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    for (path, text) in pages() {
        for target in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(target.is_empty() || path.with_file_name(target).exists(), "{}: {target}", path.display());
        }
    }
}
