//! Level files as people write them. In these, `§` marks where each error must point.

mod limits;

use std::fs;

use glam::{Vec3, vec3};
use inkfall::level::source::MAX_TEXT_BYTES;
use inkfall::level::values::Color;
use inkfall::level::{
    Condition, Kind, Level, MAX_OBJECTS, MAX_PREFAB_DEPTH, MAX_PROBLEMS_SHOWN, Object, Report, Source,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tempfile::TempDir;

/// Spells out the tables that most cases need.
fn spelt_out(text: &str) -> String {
    text.replace("START", "version = 1\n[player]\n")
        .replace("BLOCK", "\n[[block]]\nposition = [0, 0, 0]\nsize = [1, 1, 1]\n")
        .replace("SWITCH", "\n[[switch]]\nname = 'tap'\nposition = [0, 0, 0]\n")
        .replace("PART", "\n[[prefab.block]]\nposition = [1, 0, 0]\nsize = [1, 1, 1]\n")
}

pub fn parse(text: &str) -> Result<Level, Report> {
    Level::parse(Source::new("test.toml", spelt_out(text)))
}

fn objects(text: &str) -> Vec<Object> {
    parse(text).unwrap_or_else(|report| panic!("{report}")).objects
}

/// Each text must give one error at each `§`, which says the matching words, and no others.
fn assert_errors(cases: &[(&str, &[&str])]) {
    for (text, words) in cases {
        let marked = spelt_out(text);
        let clean = marked.replace('§', "");
        let report = parse(&clean).err().unwrap_or_else(|| panic!("accepted:\n{text}"));
        assert_eq!([report.paragraphs.len(), marked.matches('§').count()], [words.len(); 2], "{report}");
        for (((at, _), words), message) in marked.match_indices('§').zip(*words).zip(&report.paragraphs) {
            let before = marked[..at].replace('§', "");
            let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
            let shown: Vec<&str> = message.lines().collect();
            assert!(shown[0].starts_with(&format!("test.toml:{line}:{column}: error: ")), "{line}:{column}? {message}");
            assert!(shown[0].contains(words), "no \"{words}\" in {message}");
            assert!(shown[2].contains(clean.split('\n').nth(line - 1).unwrap().trim()), "{message}");
        }
    }
}

fn assert_near(found: impl IntoIterator<Item = Vec3>, expected: &[[f32; 3]]) {
    let found: Vec<Vec3> = found.into_iter().collect();
    let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(Vec3::from(*b), 1e-4));
    assert!(is_near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn a_bad_number_is_an_error_at_its_field() {
    for bad in ["0", "-1", "nan", "inf", "-inf", "1e39", "99999999999999999999"] {
        for kind in ["block", "crate", "water"] {
            let text = format!("START[[{kind}]]\nposition = [0, 0, 0]\nsize = [1, §{bad}, 1]");
            assert_errors(&[(&text, &["`size` takes a number from"])]);
        }
    }
    assert_errors(&[
        ("START position = [§nan, 0, §10001]", &["this is nan", "-10000 to 10000, but this is 10001"]),
        ("START BLOCK repeat = { count = §2.5, step = [1, 0, 0] }", &["a whole number"]),
        ("version = §2\n[player]", &["takes 1"]),
    ]);
}

#[test]
fn nothing_is_silently_ignored() {
    assert_errors(&[
        ("§§", &["add `version = 1`", "add a `[player]` table"]),
        ("[player]\n§version = 1", &["belongs at the top"]),
        ("START[[block]]\n§postion = [0, 0, 0]\nsize = §[1, 1]", &["did you mean `position`?", "a list of 2"]),
        ("START[[pickup]]\n§pos = [0, 0, 0]", &["did you mean `position`?"]),
        ("START§[[block]]\nposition = [0, 0, 0]", &["missing `size` in `block`"]),
        ("START[[§blocks]]\n[§skye]", &["unknown kind `blocks`", "did you mean `sky`?"]),
        (
            "START BLOCK tags = [§'fdae']\nshape = §'cone'",
            &["unknown tag `fdae`: did you mean `fade`?", "one of `box`"],
        ),
        ("START BLOCK tags = §'fade'\nsolid = §'no'", &["[\"fade\"]", "`true` or `false`"]),
        ("START[[crate]]\nposition = [0, 0, 0]\n§motion = { spin = 1 }", &["unknown key `motion`: expected one of"]),
        ("START BLOCK motion = §{ seconds = 1 }", &["needs `offset` or `turn` or `spin` or `path`"]),
        ("START BLOCK motion = { spin = 1, §pause = 1 }", &["does nothing without `offset`"]),
        ("START BLOCK motion = { offset = [1, 0, 0], §axis = [1, 0, 0] }", &["nothing without `turn` or `spin`"]),
        ("START BLOCK motion = { path = [[1, 0, 0]], §seconds = 1 }", &["nothing without `offset` or `turn`"]),
        ("START BLOCK motion = { turn = 9, §loop = true }", &["nothing without `path`"]),
        ("START BLOCK motion = { path = [[1, 0, 0], §[1, 0]], speed = §0 }", &["3 numbers", "from 0.01 to 100"]),
        ("START§[[place]]\nprefab = 'p'\nmotion = { path = [] }\n[[prefab]]\nname = 'p'", &["goes nowhere"]),
        ("START§[[pickup]]\nposition = [0, 0, 0]\nmotion = { spin = 1, axis = [0, 0, 0] }", &["no direction"]),
        ("START§[[goal]]\nposition = [0, 0, 0]\nrepeat = { count = 2, turn = 9, axis = [0, 0, 0] }", &["no direction"]),
        ("START§[[switch]]\nname = 's'\nposition = [0, 0, 0]\nkind = 'zone'", &["needs a `size`"]),
        ("START§[[switch]]\nname = 's'\nposition = [0, 0, 0]\nkind = 'sparks'", &["needs a `count`"]),
        ("START§[[switch]]\nname = 's'\nposition = [0, 0, 0]\ncount = 2", &["nothing without `kind = \"sparks\"`"]),
        (
            "START§[[switch]]\nname = 'tap'\nposition = [0, 0, 0]\nshow = 'tapp'",
            &["object `tapp`: did you mean `tap`?"],
        ),
        ("START SWITCH BLOCK when = ['tap', §'!tapp', §3]", &["did you mean `tap`?", "a switch in quotes"]),
        ("START SWITCH§[[pickup]]\nposition = [0, 0, 0]\nwhen = 'tap#2'", &["there is only one `tap`"]),
        ("START BLOCK repeat = §{ count = 3 }", &["needs `step` or `turn`"]),
        ("START BLOCK name = 'tür' BLOCK name = §'tür'", &["duplicate name `tür`: line 7"]),
        ("START SWITCH BLOCK when = §'!tapp'", &["did you mean `tap`?"]),
        ("START§[pickup]\nposition = [0, 0, 0]\n§[[sea]]", &["double brackets", "single brackets"]),
        ("START[sea]\n§hight = 1\n[music]\nmood = §'sad'", &["`height`", "unknown mood"]),
        ("START[[model]]\nfile = §'gone.glb'\n[[model]]\nfile = 'gone.glb'", &["cannot read gone.glb"]),
        ("START[[prefab]]\nname = 'unused' PART §colour = '#fff'\nwhen = §'x'", &["`color`", "unknown switch"]),
        ("START[[§prefab.pickup]]\nposition = [0, 0, 0]", &["needs a `[[prefab]]` above"]),
        ("START[[place]]\nprefab = §'hut'", &["unknown prefab `hut`"]),
        (
            "START[[prefab]]\nname = 'p'\nswitch = [{ name = 's', position = [0, 0, 0] }]\n\
             §[[pickup]]\nposition = [0, 0, 0]\nwhen = 's'",
            &["never placed"],
        ),
    ]);
}

#[test]
fn a_syntax_error_gives_one_message_and_hides_no_later_mistake() {
    let slips = [
        ("rotation = §[0, 0, 0\nsolid = true", "`[` is never closed"),
        ("rotation = §[\n  0,\n  0, 0", "`[` is never closed"),
        ("motion = §{ spin = 1", "`{` is never closed"),
        ("motion = { offset = §[0, 1, 0 }", "`[` is never closed"),
        ("tags = §[\"fade]", "a quote is missing"),
        ("name = \"wall§", "a quote is missing"),
        ("color = §#fff", "put a colour in quotes"),
        ("shape = §ramp", "write `\"ramp\"`"),
        ("name = §“wall”", "straight quotes"),
        ("rotation = [§0 90 0]", "commas between"),
        ("rotation = §(0, 90, 0)", "square brackets"),
        ("rotation = [§.5, 0, 0]", "a digit on each side"),
        ("§solid: true", "`=` for `:`"),
        ("§// a note", "a comment starts with `#`"),
        ("§solid", "expected `key = value`"),
        ("§is solid = true", "expected `key = value`"),
        ("§pickup]]\nposition = [0, 0, 0]", "a `[table]`"),
        ("[palette]\n§sand: '#eda' BLOCK color = 'sand'", "`=` for `:`"),
        ("§= true", "expected `key = value`"),
        ("solid = §", "a value is missing"),
        ("gr§ün = 1", "needs quotes"),
        ("solid =§\u{a0}true", "invisible character (U+00A0)"),
        ("solid§\u{a0}= true", "invisible character"),
        ("§\u{a0}\u{a0}solid = true", "invisible character"),
        ("name =§\u{a0}'wall'", "invisible character"),
        ("rotation = [0,§\u{202f}90, 0]", "invisible character (U+202F)"),
        ("solid = true§\u{200b}", "invisible character (U+200B)"),
        ("§\u{a0}", "invisible character"),
        ("shape = §box # a\u{a0}note", "text needs quotes"),
        ("name = \"art\\§wall\"", "a path with `/`"),
        ("§size = [2, 2, 2]", "duplicate key `size`"),
        ("[[pickup]§\nposition = [0, 0, 0]", "expected `]`"),
        ("[§player]\nyaw = 1", "duplicate table `player`"),
    ];
    for (slip, words) in slips {
        let text = format!("START BLOCK {slip}BLOCK\n§[[goal]]\n§yaw = 1");
        assert_errors(&[(&text, &[words, "missing `position`", "unknown key `yaw`"])]);
    }
}

#[test]
fn files_as_editors_save_them_load_like_clean_ones() {
    let clean = "version = 1\n[player]\n[[block]]\nname = \"tür 水\"\nposition = [2.0, 0.0, 0.0]\nsize = [1.0, 1.0, 1.0]\n\
                 color = \"#aabbcc\"\nmotion = { offset = [0.0, 1.0, 0.0], seconds = 3.0 }\n";
    let folder = TempDir::new().unwrap();
    let read = |bytes: &[u8]| {
        let path = folder.path().join("höhle 水.toml");
        fs::write(&path, bytes).unwrap();
        let level = Source::read(&path).and_then(Level::parse).map_err(|report| report.to_string())?;
        Ok::<_, String>(format!("{:?}", Object { span: 0..0, ..level.objects[0].clone() }))
    };
    let expected = read(clean.as_bytes()).unwrap();
    for variant in [
        clean.replace(".0", ""),
        clean.replace("version = 1", "version = 1.0"),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("{ ", "{\n\t").replace(", seconds", ", # up\n\tseconds").replace(" }", ",\n}"),
        clean.replace("#aabbcc", "#ABC"),
        clean.replace("#aabbcc", "#AABBCC"),
        clean.trim_end().to_owned(),
    ] {
        assert_eq!(read(variant.as_bytes()).as_ref(), Ok(&expected), "{variant}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&utf16), Ok(expected));
    assert!(read(b"version = 1\nname = 't\xfcr'").unwrap_err().contains(":2:10: error: this is not UTF-8"));
}

#[test]
fn the_palette_names_colours_anywhere() {
    let level = parse("START BLOCK color = 'sand'\n[sky]\nzenith = 'sand'\n[palette]\nsand = '#eda'").unwrap();
    assert!(matches!(&level.objects[0].kind, Kind::Block(block) if block.color == Color(0xeeddaa)));
    assert_eq!(level.settings.sky.zenith, Color(0xeeddaa));
    assert_errors(&[
        ("START[palette]\nsand = '#eda' BLOCK color = §'snad'", &["did you mean `sand`?"]),
        ("START[palette]\nsand = §'eda' BLOCK color = 'sand' BLOCK color = 'sand'", &["did you mean `#eda`?"]),
        ("START[palette]\nsand = §3 BLOCK color = 'sand'", &["this is a number"]),
        ("START BLOCK color = §'#12345'", &["`#rgb` or `#rrggbb`"]),
    ]);
}

#[test]
fn repeat_makes_rows_rings_and_spirals() {
    let cases: [(&str, &[[f32; 3]]); 3] = [
        ("count = 3, step = [0, 0, -2]", &[[3., 0., 0.], [3., 0., -2.], [3., 0., -4.]]),
        ("count = 4, turn = 90, around = [1, 0, 0]", &[[3., 0., 0.], [1., 0., -2.], [-1., 0., 0.], [1., 0., 2.]]),
        ("count = 3.0, turn = 90, step = [0, 1, 0]", &[[3., 0., 0.], [0., 1., -3.], [-3., 2., 0.]]),
    ];
    for (repeat, expected) in cases {
        let copies = objects(&format!("START[[pickup]]\nname = 'a'\nposition = [3, 0, 0]\nrepeat = {{ {repeat} }}"));
        assert_near(copies.iter().map(|copy| copy.position), expected);
        assert_eq!([copies[0].name.as_deref(), copies[2].name.as_deref()], [Some("a"), Some("a#3")]);
    }
    let ring = objects("START BLOCK repeat = { count = 2, turn = 90 }");
    assert_near([ring[1].rotation * Vec3::NEG_Z], &[[-1., 0., 0.]]);
}

#[test]
fn prefabs_nest_with_their_turn_and_scale() {
    let parts = objects(
        "START[[place]]\nprefab = 'outer'\nposition = [10, 0, 0]\nrotation = [0, 90, 0]\nscale = 2\n\
         [[prefab]]\nname = 'outer'\n[[prefab.place]]\nprefab = 'inner'\nposition = [0, 1, 0]\nscale = 3\n\
         [[prefab]]\nname = 'inner' PART",
    );
    assert_near([parts[0].position, parts[0].size], &[[10., 2., -6.], [6., 6., 6.]]);
}

#[test]
fn each_placement_fades_as_one() {
    let place = "[[place]]\nprefab = 'hut'\nrepeat = { count = 2, step = [5, 0, 0] }\n";
    for (on_place, on_parts) in [("tags = ['fade']", ""), ("", "tags = ['fade']")] {
        let parts =
            objects(&format!("START{place}{on_place}\n[[prefab]]\nname = 'hut' PART {on_parts} PART {on_parts}"));
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| parts[index].group.unwrap());
        assert!(a == b && c == d && a != c && parts.iter().all(|part| part.fade));
    }
}

#[test]
fn a_placement_hands_down_its_motion_and_when() {
    let level = |keys: &str| {
        let prefab = "[[prefab]]\nname = 'lift' PART motion = { offset = [1, 0, 0] }";
        objects(&format!("START SWITCH[[place]]\nprefab = 'lift'\nrotation = [0, 90, 0]\n{keys}\n{prefab}")).remove(1)
    };
    let while_off = level("when = '!tap'").conditions;
    assert!(matches!(&while_off[..], [Condition { switch, wants_on: false, .. }] if switch.starts_with("tap")));

    let part = level("when = '!tap'\nmotion = { offset = [4, 0, 0] }");
    assert_near(part.motions.iter().map(|placed| placed.offset), &[[0., 0., -1.], [4., 0., 0.]]);
    assert_near(part.motions.iter().map(|placed| placed.pivot), &[[0., 0., -1.], [0., 0., 0.]]);
    assert_eq!([&part.motions[0].when, &part.motions[1].when], [&Vec::new(), &while_off]);
    assert!(part.conditions.is_empty());
}

/// Places the outermost of `depth` prefabs, each of which places the one before with `keys`.
fn nested_prefabs(depth: usize, keys: &str) -> String {
    let outer = |n: usize| format!("[[prefab]]\nname = 'p{n}'\n[[prefab.place]]\nprefab = 'p{}'\n{keys}\n", n - 1);
    let outer: String = (2..=depth).map(outer).collect();
    format!("START[[place]]\nprefab = 'p{depth}'\n[[prefab]]\nname = 'p1' PART{outer}")
}

#[test]
fn limits_are_generous_and_refused_without_unrolling() {
    let full = format!(
        "START BLOCK repeat = {{ count = {MAX_OBJECTS}, turn = 1, around = [1000, 0, 0], step = [0, 0.03, 0] }}\n"
    );
    assert_eq!(objects(&full).len(), MAX_OBJECTS);
    assert_eq!(objects(&nested_prefabs(MAX_PREFAB_DEPTH, "")).len(), 1);
    assert_errors(&[
        (&format!("{full}§[[goal]]\nposition = [0, 0, 0]"), &["limit of 250000 objects"]),
        ("START§[[goal]]\nposition = [0, 0, 0]\nrepeat = { count = 50, step = [999, 0, 0] }", &["limit of 10000 m"]),
        (
            "START[[prefab]]\nname = 'a'\n[[prefab.place]]\nprefab = 'b'\n\
             [[prefab]]\nname = 'b'\n§[[prefab.place]]\nprefab = 'a'",
            &["places itself: a -> b -> a"],
        ),
    ]);
    for (text, words) in [
        (nested_prefabs(MAX_PREFAB_DEPTH + 1, ""), "limit of 16 prefabs"),
        (nested_prefabs(5000, ""), "limit of 16 prefabs"),
        (nested_prefabs(10, "repeat = { count = 1000, turn = 1 }"), "limit of 250000 objects"),
        (nested_prefabs(4, "scale = 0.01"), "too large or too small"),
    ] {
        assert!(parse(&text).err().unwrap().paragraphs[0].contains(words), "{words}");
    }

    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::File::create(path("huge.toml")).unwrap().set_len(MAX_TEXT_BYTES + 1).unwrap();
    assert!(Source::read(&path("huge.toml")).unwrap_err().paragraphs[0].contains("limit of 64 MB"));
    image::GrayImage::new(8193, 1).save(path("wide.png")).unwrap();
    let wide = Source::new(path("a.toml"), spelt_out("START[distortion]\nnormal_map = 'wide.png'"));
    assert!(Level::parse(wide).err().unwrap().paragraphs[0].contains("8192 pixels"));
}

#[test]
fn a_large_level_means_the_same_as_a_small_one() {
    let block = |x| format!("\n[[block]]\nposition = [{x}, 0, 0]\nsize = [1, 1, 1]\ncolor = 'sand'\nwhen = 'tap'\n");
    let many = String::from_iter((0..5000).map(block));
    let text = format!("START[[goal]]\nposition = [0, 0, 0]{many}SWITCH{many}[palette]\nsand = '#eda'\n");
    let level = parse(&text).unwrap();
    assert_eq!(level.objects.len(), 10_002);
    assert!(level.objects.is_sorted_by_key(|object| object.span.start));
    let header = |object: &Object| level.source.text[object.span.clone()] == format!("[[{}]]", object.kind.table());
    assert!(level.objects.iter().all(header));

    let moving = objects(&format!("{text}[block.motion]\noffset = [0, 1, 0]"));
    assert_eq!(moving[10_001].motions[0].offset, vec3(0.0, 1.0, 0.0));
    assert_errors(&[(
        &format!("{text}BLOCK name = §'tap'\nrotation = §[0, 0 BLOCK[sky]\n§cloud = 1"),
        &["duplicate name", "never closed", "`clouds`"],
    )]);
}

#[test]
fn a_flood_of_mistakes_is_cut_short_even_on_one_line() {
    let one_line = format!("block = [{}]\nSTART", "{ postion = [0, 0, 0], size = [1, 1, 1] },".repeat(5000));
    for text in [one_line, format!("START{}", "BLOCK color = #fff".repeat(5000))] {
        let report = parse(&text).err().unwrap();
        assert!(report.paragraphs[MAX_PROBLEMS_SHOWN].contains(&format!("{} more", 5000 - MAX_PROBLEMS_SHOWN)));
        assert!(report.paragraphs.iter().all(|message| message.len() < 600));
    }
}

#[test]
fn no_edit_makes_the_loader_panic() {
    let level = spelt_out(
        "name = \"Höhle 水\"\nSTART[palette]\nsand = '#eda'\n[sea]\nheight = -2\n\
         BLOCK color = \"sand\"\ntags = ['fade']\ngroup = 'g'\nmotion = { offset = [0, 1, 0], pause = 1 }\nwhen = '!tap'\n\
         SWITCH[[lens]]\nposition = [0, 1, 0]\nsize = [2, 2]\nx = { scroll = [1, 0] }\n\
         [[place]]\nprefab = 'a'\nscale = 2\nrepeat = { count = 3, turn = 10, step = [0, 1, 0] }\n\
         [[prefab]]\nname = 'a'\n[[prefab.place]]\nprefab = 'b'\n[[prefab]]\nname = 'b' PART",
    );
    let words: Vec<&str> = level.split_inclusive(|letter: char| !letter.is_alphanumeric()).collect();
    let odd = "|\n|\r|\t|\"|'''|\\|#|[|]|[[|{|}|.|=|,|-|0|9|e38|nan|a'|水|\u{feff}|\u{0}|\u{301}|1979-05-27|0x|true";
    let pieces: Vec<String> =
        odd.split('|').chain(words.clone()).chain(level.split_inclusive('\n')).map(Into::into).collect();
    let edits = prop::collection::vec((any::<Index>(), 0..3usize, select(pieces)), 1..4);
    let config = Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let mut edited = words.clone();
        for (at, removed, piece) in &edits {
            let at = at.index(edited.len());
            edited.splice(at..edited.len().min(at + removed), [piece.as_str()]);
        }
        match parse(&edited.concat()) {
            Ok(level) => prop_assert!(level.objects.iter().all(|object| (object.position + object.size).is_finite())),
            Err(report) => prop_assert!(report.paragraphs[0].starts_with("test.toml:")),
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_typo_does_not_hide_what_only_unrolling_shows() {
    let typo = "version = 1\n[player]\n[[pickup]]\nposition = [0, 0, 0]\n§nmae = 'a'\n";
    let looped = "[[prefab]]\nname = 'p'\n§tgas = []\n§[[prefab.place]]\nprefab = 'p'";
    let far = "§[[pickup]]\nposition = [0, 0, 0]\nrepeat = { count = 900, step = [900, 0, 0] }";
    assert_errors(&[
        (&format!("{typo}{looped}"), &["nmae", "tgas", "places itself"]),
        (&format!("{typo}{far}"), &["nmae", "beyond the limit"]),
    ]);
}

#[test]
fn a_slip_in_a_prefabs_heading_is_not_blamed_on_another_prefab() {
    let level = |heading: &str| {
        format!("version = 1\n[player]\n[[prefab]]\nname = 'a'\n{heading}\n[[prefab.place]]\nprefab = 'a'")
    };
    assert_errors(&[
        (&level("[[§prefb]]\nname = 'b'"), &["prefb"]),
        (&level("[[prefab]]\nname = §'a'"), &["duplicate"]),
    ]);
}
