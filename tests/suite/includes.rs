//! `include`: what comes in from other files, and where their mistakes are shown.

use std::fs;

use inkfall::level::source::MAX_TEXT_BYTES;
use inkfall::level::values::Color;
use inkfall::level::{KITS, Kind, Level, MAX_INCLUDES, MAX_OBJECTS, Report, Source, find};
use inkfall::sim::EventKind;
use tempfile::TempDir;

use crate::scripts::Played;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Its list is on line 2, from column 11, and `rest` starts on line 4.
    fn load(&self, include: &str, rest: &str) -> Result<Level, Report> {
        self.write("level.toml", format!("version = 1\ninclude = {include}\n[player]\n{rest}"));
        Source::read(&self.0.path().join("level.toml")).and_then(Level::parse)
    }

    /// The report's messages, without their excerpts or the folder.
    fn messages(&self, report: Report) -> Vec<String> {
        let text = report.to_string().replace(&*self.0.path().join("").to_string_lossy(), "").replace('\\', "/");
        text.lines().filter(|line| line.contains(".toml:")).map(Into::into).collect()
    }

    fn errors(&self, include: &str, rest: &str) -> Vec<String> {
        self.messages(self.load(include, rest).err().expect("it loaded"))
    }
}

/// Five lines: a prefab of one block.
fn prefab(name: &str, height: u32, color: &str) -> String {
    format!(
        "[[prefab]]\nname = '{name}'\n[[prefab.block]]\ncolor = '{color}'\nposition = [0, 0, 0]\nsize = [1, {height}, 1]\n"
    )
}

fn place(name: &str) -> String {
    format!("[[place]]\nprefab = '{name}'\n")
}

fn heights_and_colours(level: Result<Level, Report>) -> Vec<(f32, u32)> {
    let objects = level.unwrap_or_else(|report| panic!("{report}")).objects;
    let colour = |kind: &Kind| if let Kind::Block(block) = kind { block.color.0 } else { 0 };
    objects.iter().map(|object| (object.size.y, colour(&object.kind))).collect()
}

#[test]
fn the_levels_own_colours_and_prefabs_win_even_inside_included_prefabs() {
    let row = "[[prefab]]\nname = 'row'\nplace = [{ prefab = 'post' }, { prefab = 'cap' }]\n";
    let kit = format!("[palette]\na = '#111'\nb = '#222'\n{}{}{row}", prefab("post", 1, "a"), prefab("cap", 2, "b"));
    let folder = Folder::with(&[("kit.toml", &kit)]);
    assert_eq!(heights_and_colours(folder.load("['kit.toml']", &place("row"))), [(1.0, 0x111111), (2.0, 0x222222)]);

    let own = format!("[palette]\na = '#333'\n{}{}", prefab("cap", 5, "b"), place("row"));
    let level = folder.load("['kit.toml']", &own).unwrap();
    assert_eq!(level.prefabs, ["cap", "post", "row"].map(Into::into));
    assert_eq!(Color::parse(&level.settings.palette["b"]), Some(Color(0x222222)));
    assert_eq!(heights_and_colours(Ok(level)), [(1.0, 0x333333), (5.0, 0x222222)]);
}

#[test]
fn a_diamond_reads_its_base_once_and_keeps_what_either_side_replaced() {
    let folder = Folder::with(&[
        ("base.toml", &[prefab("x", 1, "#000"), prefab("y", 1, "#000"), prefab("z", 1, "#000")].concat()),
        ("a/left.toml", &format!("include = ['../base.toml']\n{}{}", prefab("x", 2, "#000"), prefab("y", 2, "#000"))),
        ("right.toml", &format!("include = ['./base.toml']\n{}", prefab("y", 3, "#000"))),
    ]);
    let level = folder.load("['a\\left.toml', 'right.toml', 'base.toml']", &["x", "y", "z"].map(place).concat());
    assert_eq!(heights_and_colours(level), [(2.0, 0), (3.0, 0), (1.0, 0)]);

    folder.write("base.toml", "[palette]\nred = 'f00'");
    let errors = folder.errors("['a/left.toml', 'right.toml']", "");
    assert!(errors[0].starts_with("a/../base.toml:2:7: error: unknown colour `f00`"), "{errors:#?}");
    assert_eq!(errors[1..], ["a/left.toml:1:12: note: included here", "level.toml:2:12: note: included here"]);
}

#[test]
fn paths_in_an_included_file_lead_from_that_file() {
    let lens = |table| format!("[[{table}]]\nposition = [0, 0, 0]\nsize = [1, 1]\nx = {{ texture = 'p.png' }}\n");
    let folder = Folder::with(&[
        ("a/kit.toml", "include = ['b/inner.toml']"),
        ("a/b/inner.toml", &format!("[[prefab]]\nname = 'pane'\n{}", lens("prefab.lens"))),
    ]);
    for (name, width) in [("p.png", 1), ("a/b/p.png", 2)] {
        image::RgbaImage::new(width, 1).save(folder.0.path().join(name)).unwrap();
    }
    let level = folder.load("['a/kit.toml']", &(lens("lens") + &place("pane"))).unwrap();
    let width = |kind: &Kind| match kind {
        Kind::Lens(lens) => level.assets.textures[&lens.x.texture.as_ref().unwrap().0].width(),
        _ => 0,
    };
    assert_eq!(level.objects.iter().map(|object| width(&object.kind)).collect::<Vec<_>>(), [1, 2]);
    let watched = ["a/b/inner.toml", "a/b/p.png", "a/kit.toml", "p.png"].map(|name| folder.0.path().join(name));
    assert_eq!(level.assets.files, watched.into());
}

#[test]
fn a_bad_include_is_one_error_at_its_name() {
    let folder = Folder::with(&[("a.toml", "include = ['b.toml']"), ("b.toml", "\ninclude = ['a.toml']")]);
    let uses = format!("{}[[block]]\nposition = [0, 0, 0]\nsize = [1, 1, 1]\ncolor = 'moss'", place("cypress"));
    for (include, start, words) in [
        ("['a.toml']", "b.toml:2:12", "`a.toml` includes itself: a.toml -> b.toml -> a.toml"),
        ("['./level.toml']", "level.toml:2:12", "includes itself: level.toml -> level.toml"),
        ("['gone.toml']", "level.toml:2:12", "cannot read gone.toml"),
        ("['garden']", "level.toml:2:12", "write `inkfall:garden`"),
        ("['inkfall:gardn']", "level.toml:2:12", "did you mean `inkfall:garden`?"),
        ("['']", "level.toml:2:12", "needs the path of a file"),
        ("'inkfall:garden'", "level.toml:2:11", "write `[\"inkfall:garden\"]`"),
    ] {
        let mut errors = folder.errors(include, &uses);
        errors.retain(|line| line.contains(": error: "));
        assert!(errors.len() == 1 && errors[0].starts_with(start) && errors[0].contains(words), "{errors:#?}");
    }
    assert!(folder.errors("[]", "include = []")[0].contains("it belongs at the top of the file"));
}

#[test]
fn mistakes_in_an_included_file_point_into_it() {
    let folder = Folder::with(&[]);
    for (kit, start) in [
        (prefab("p", 0, "#000"), "kit.toml:6:12: error: `size` takes"),
        (prefab("p", 1, "teal"), "kit.toml:4:9: error: `teal` is not a colour"),
        (prefab("p", 1, "#000").replace("'p'", "'p"), "kit.toml:2:"),
        (prefab("p", 1, "#000").repeat(2), "kit.toml:8:8: error: duplicate name `p`: line 2"),
        (prefab("p", 1, "#000") + "[sky]", "kit.toml:7:2: error: an included file gives only"),
        (format!("[[prefab]]\nname = 'p'\n{}", place("p").replace("[[", "[[prefab.")), "kit.toml:3:1: error: prefab"),
    ] {
        folder.write("kit.toml", &kit);
        let errors = folder.errors("['kit.toml']", &place("p"));
        assert!(errors[0].starts_with(start), "{errors:#?}");
        assert_eq!(errors[1..], ["level.toml:2:12: note: included here"]);
    }
    folder.write("kit.toml", prefab("p", 0, "#000"));
    assert!(folder.load("['kit.toml']", "").err().unwrap().to_string().contains("6 | size = [1, 0, 1]"));
    folder.write("kit.toml", b"# t\xfcr");
    assert!(folder.errors("['kit.toml']", "")[0].starts_with("kit.toml:1:4: error: this is not UTF-8"));
}

#[cfg(feature = "tools")]
#[test]
fn findings_about_an_included_part_point_at_it_and_note_its_placement() {
    let folder = Folder::with(&[("kit.toml", "[[prefab]]\nname = 'gem'\n[[prefab.pickup]]\nposition = [3, -2, 0]")]);
    let floor = "[[block]]\nposition = [0, -2, 0]\nsize = [8, 4, 4]\n";
    let level = std::sync::Arc::new(folder.load("['kit.toml']", &format!("{floor}{}", place("gem"))).unwrap());
    let warnings = inkfall::check::warnings(&inkfall::sim::Sim::new(level.clone()));
    let found = folder.messages(level.source.report(warnings));
    assert!(found[0].starts_with("kit.toml:3:1: warning: ") && found[0].ends_with("line 4 of level.toml"), "{found:?}");
    assert_eq!(found[1], "level.toml:7:1: note: in `gem`, placed here");
    let found = folder.messages(level.source.report(inkfall::check::reach(level.clone(), &mut |_| {})));
    assert!(found[0].starts_with("kit.toml:3:1: error: cannot reach the pickup"), "{found:?}");
}

#[test]
fn another_level_gives_only_its_colours_and_prefabs() {
    let door = prefab("door", 1, "#000") + "when = 'lever'\nname = 'gate'\n";
    let other = format!("version = 1\n[player]\n[sea]\n[[switch]]\nname = 'lever'\nposition = [0, 0, 0]\n{door}");
    let folder = Folder::with(&[("other.toml", &other)]);
    let level = folder.load("['other.toml']", "[[pickup]]\nname = 'gate'\nposition = [0, 0, 0]").unwrap();
    assert!(level.objects.len() == 1 && level.settings.sea.is_none());

    let errors = folder.errors("['other.toml']", &place("door"));
    assert!(errors[0].starts_with("other.toml:9:1: error: ") && errors[0].contains("`lever`"), "{errors:#?}");
    let wired = place("door") + "[[switch]]\nname = 'lever'\nposition = [0, 0, 0]";
    assert_eq!(folder.load("['other.toml']", &wired).unwrap().objects.len(), 2);
}

#[test]
fn included_files_as_editors_save_them_load_like_clean_ones() {
    let clean = format!("[palette]\n'grün' = '#aabbcc'\n{}", prefab("tür 水", 2, "grün"));
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), clean.replace("aabbcc", "ABC"), clean];
    let folder = Folder::with(&[]);
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        folder.write("höhle 水.toml", bytes);
        assert_eq!(heights_and_colours(folder.load("['höhle 水.toml']", &place("tür 水"))), [(2.0, 0xaabbcc)]);
    }
}

#[test]
fn the_limits_count_included_files() {
    let folder = Folder::with(&[]);
    // Each names the next twice, so reading a file more than once would never end.
    for number in 1..=MAX_INCLUDES {
        folder.write(&format!("{number}.toml"), format!("include = ['{0}.toml', './{0}.toml']", number + 1));
    }
    let errors = folder.errors("['1.toml']", "");
    assert!(errors[0].starts_with(&format!("{MAX_INCLUDES}.toml:1:12: error: this takes the level over the limit")));
    folder.write(&format!("{MAX_INCLUDES}.toml"), "");
    assert!(folder.load("['1.toml']", "").is_ok());

    fs::File::create(folder.0.path().join("big.toml")).unwrap().set_len(MAX_TEXT_BYTES).unwrap();
    assert!(folder.errors("['big.toml']", "")[0].contains("over the limit of 64 MB, with its included files"));

    let repeat = |count| format!("repeat = {{ count = {count}, turn = 1 }}\n");
    folder.write("kit.toml", prefab("p", 1, "#000") + &repeat(MAX_OBJECTS));
    assert!(folder.errors("['kit.toml']", &(place("p") + &repeat(2)))[0].contains("over the limit of 250000 objects"));
}

#[test]
fn each_kit_can_be_included_by_itself_and_shows_all_its_prefabs() {
    for (name, _) in KITS {
        let showroom = find(name.as_ref()).and_then(Level::parse).unwrap_or_else(|report| panic!("{report}"));
        let all: String = showroom.prefabs.iter().map(|prefab| place(prefab)).collect();
        let level = Folder::with(&[]).load(&format!("['{name}']"), &all).unwrap_or_else(|report| panic!("{report}"));
        assert!(level.assets.files.is_empty());
        for prefab in &level.prefabs {
            let errors = Folder::with(&[]).load("[]", &place(prefab)).err().unwrap().to_string();
            assert!(errors.contains(&format!("add `include = [\"{name}\"]`")), "{errors}");
            let mut placed = showroom.objects.iter().flat_map(|object| object.placements());
            assert!(placed.any(|placement| placement.prefab == *prefab), "{name} does not show `{prefab}`");
        }
    }
}

/// Plays `steps` from the origin, with one of the kits' prefabs and a floor that begins 2 m behind.
fn play_with(prefab: &str, position: [f32; 3], steps: &str) -> Played {
    let floor = "[[block]]\nposition = [0, -1, 12]\nsize = [20, 2, 20]\n";
    let rest = format!("{floor}{}position = {position:?}\n", place(prefab));
    let ground = "[[block]]\nposition = [0, -1, 0]\nsize = [8, 2, 4]";
    let needs_ground = !["crumbling-floor", "trapdoor", "water-wheel"].contains(&prefab);
    let level = Folder::with(&[])
        .load("['inkfall:machines', 'inkfall:traps']", &(rest + if needs_ground { ground } else { "" }));
    let played = Played::new(level.unwrap().into(), Source::new("", format!("steps = [{steps}]")), || 1.0 / 60.0);
    assert_eq!(played.failure, None);
    played
}

#[test]
fn each_trap_spares_the_robot_at_first_and_then_gets_it() {
    let traps = ["crumbling-floor", "trapdoor", "spikes", "crusher", "pendulum"].map(|name| (name, [0.0; 3]));
    for (trap, position) in traps.into_iter().chain([("sweeper", [0.0, 0.0, -2.0])]) {
        let respawns = |steps| play_with(trap, position, steps).count(EventKind::RESPAWN);
        assert!(respawns("{ seconds = 0.15 }") == 0 && respawns("{ seconds = 4 }") > 0, "{trap}");
    }
}

#[test]
fn the_water_wheel_lifts_the_robot_and_the_drawbridge_carries_it() {
    let feet = |played: Played| played.game.sim.player().character.feet;
    // It stands 3.1 m from the axle, and the wheel turns 15 degrees in that second.
    let lifted = feet(play_with("water-wheel", [0.0, -0.1, -3.1], "{ seconds = 1 }"));
    assert!((lifted.y - 3.1 * 15f32.to_radians().sin()).abs() < 0.1, "{lifted}");

    let over = "{ seconds = 2, to = [3, -0.5] }, { seconds = 2, to = [0, 0] }, { seconds = 3 }, \
        { seconds = 3, to = [0, -8.5] }, { seconds = 0.5 }";
    let crossed = feet(play_with("drawbridge", [0.0, 0.0, -2.0], over));
    assert!(crossed.y.abs() < 0.1 && crossed.z < -8.0, "{crossed}");
}

#[test]
fn a_kit_and_the_level_may_each_have_a_switch_of_one_name() {
    let wired = |table: &str| {
        format!(
            "[[{table}switch]]\nname = 'step'\nposition = [0, 0, 0]\n\
             [[{table}pickup]]\nposition = [0, 0, 0]\nwhen = 'step'\n"
        )
    };
    let folder = Folder::with(&[("kit.toml", &format!("[[prefab]]\nname = 'trap'\n{}", wired("prefab.")))]);
    let objects = folder.load("['kit.toml']", &(wired("") + &place("trap"))).unwrap().objects;
    let drives = |from: usize, to: usize| objects[from].signals.contains(&objects[to].conditions[0].switch);
    assert_eq!([drives(0, 1), drives(0, 3), drives(2, 1), drives(2, 3)], [true, false, false, true]);

    folder.write("kit.toml", "[[prefab]]\nname = 'trap'\n[[prefab.pickup]]\nposition = [0, 0, 0]\nwhen = 'stepp'");
    let errors = folder.errors("['kit.toml']", &(wired("") + &place("trap")));
    assert_eq!(errors[0], "kit.toml:3:1: error: unknown switch `stepp`: did you mean `step`?");
}
