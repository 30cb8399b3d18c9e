//! Where the checker points when a finding is inside a prefab.

use inkfall::check;
use inkfall::sim::Sim;

use crate::level_files::parse;

/// What `inkfall check` prints, without the excerpts.
fn findings(text: &str) -> Vec<String> {
    let report = parse(text).map_or_else(
        |errors| errors,
        |level| {
            let level = std::sync::Arc::new(level);
            let warnings = check::warnings(&Sim::new(level.clone()));
            level.source.report([warnings, check::reach(level.clone(), &mut |_| {})].concat())
        },
    );
    report.to_string().lines().filter_map(|line| line.strip_prefix("test.toml:")).map(Into::into).collect()
}

#[test]
fn a_finding_about_a_part_points_at_the_part_and_notes_its_placements() {
    let text = "START[[block]]\nposition = [0, -2, 0]\nsize = [20, 4, 20]\n\
        [[prefab]]\nname = 'gem'\n[[prefab.pickup]]\nposition = [0, 1, 0]\n\
        [[prefab]]\nname = 'row'\n[[prefab.place]]\nprefab = 'gem'\nrepeat = { count = 2, step = [0, -4, 0] }\n\
        [[place]]\nprefab = 'row'\nposition = [3, 0, 0]";
    let found = findings(text);
    let notes = ["12:1: note: in copy 2 of `gem`, placed here", "15:1: note: in `row`, placed here"];
    assert_eq!(found[0], "8:1: warning: the pickup at [3.0, -3.0, 0.0] is buried in the block on line 3");
    assert!(found[3].starts_with("8:1: error: cannot reach the pickup at [3.0, -3.0, 0.0]"), "{found:#?}");
    assert_eq!([&found[1..3], &found[4..]], [notes; 2]);

    let level = parse(text).unwrap();
    assert_eq!(level.label(&level.objects[2]), "pickup:15");
    let far = findings(&text.replace("[3, 0, 0]", "[3, -9999, 0]"));
    assert!(far[0].starts_with("8:1: error: a copy of this lies beyond") && far[1..] == notes, "{far:#?}");
}

#[test]
fn a_thousand_copies_share_one_finding() {
    let placed = "[[place]]\nprefab = 'p'\nrepeat = { count = 1000, step = [0.01, 0, 0] }\n[[place]]\nprefab = 'p'\n";
    let unplaced = "[[prefab]]\nname = 'q'\nswitch = [{ name = 's', position = [0, 0, 0] }]";
    let found = findings(&format!("START{placed}[[prefab]]\nname = 'p' PART when = 's'\n{unplaced}"));
    assert!(found[0].starts_with("10:1: error: `s` is in a prefab that is never placed"), "{found:#?}");
    let notes = ["3:1: note: in `p`, placed here", "6:1: note: also in `p`, placed here"];
    assert_eq!(found[1..], [notes[0], notes[1], "10:1: note: and 999 more, in other copies"]);

    // Each of these messages gives its own copy's position.
    let buried = "[[prefab.pickup]]\nposition = [5, -5, 0]\n[[block]]\nposition = [0, -5, 0]\nsize = [40, 10, 40]";
    let found = findings(&format!("START{placed}[[prefab]]\nname = 'p'\n{buried}"));
    let count = |words: &str| found.iter().filter(|line| line.contains(words)).count();
    assert_eq!([": warning: ", ": error: ", "note: also", "and 997 more"].map(count), [1, 1, 6, 2], "{found:#?}");
}

#[test]
fn letters_that_the_bundled_fonts_lack_and_a_missing_next_level_are_warnings() {
    let level = |top: &str, sign: &str| {
        let floor = "[[block]]\nposition = [0, -2, 0]\nsize = [20, 4, 20]";
        let sign = format!("[[sign]]\nposition = [2, 0, 0]\ntext = \"{sign}\"\nrepeat = {{ count = 3, turn = 90 }}");
        let level = parse(&format!("{top}\nSTART{sign}\n{floor}")).unwrap();
        let report = level.source.report(check::warnings(&Sim::new(level.clone().into())));
        report.paragraphs.iter().map(|paragraph| paragraph.lines().next().unwrap().into()).collect::<Vec<String>>()
    };
    assert_eq!(level("name = 'Mühle'\nauthor = 'Анна'\nnext = 'tower'", "“Ναι”…\\n\\tŁódź"), [""; 0]);
    let found = level("name = '水車 水'\nauthor = 'אב'\nnext = 'two.toml'", "Go 上");
    let expected = [
        "test.toml:1:8: warning: the bundled fonts lack `水車`",
        "test.toml:2:10: warning: the bundled fonts lack `אב`",
        "test.toml:3:8: warning: there is no file two.toml",
        "test.toml:8:8: warning: the bundled fonts lack `上`",
    ];
    assert!(found.len() == 4 && found.iter().zip(expected).all(|(line, start)| line.starts_with(start)), "{found:#?}");
}

#[test]
fn a_long_list_of_lacking_letters_is_cut_and_points_at_the_text() {
    let sign = "{ position = [2, 0, 0], text = '一二三四五六七八九' }";
    let found = findings(&format!("sign = [{sign}]\nSTART"));
    assert!(found[0].starts_with("1:40: warning: the bundled fonts lack `一二三四五六七八…`"), "{found:#?}");
}

#[test]
fn a_bare_name_beside_one_of_its_copies_is_a_warning() {
    let warnings = |when: &str| {
        let plates = "[[switch]]\nname = 'p'\nposition = [2, 0, 0]\nrepeat = { count = 2, turn = 180 }";
        let floor = "[[block]]\nposition = [0, -2, 0]\nsize = [20, 4, 20]";
        findings(&format!("START{plates}\n{floor}\n[[block]]\nposition = [0, 9, 0]\nsize = [1, 1, 1]\nwhen = {when}"))
    };
    for when in ["['p', 'p#2']", "['p#2', '!p']\nmotion = { spin = 9 }"] {
        assert_eq!(warnings(when), ["10:1: warning: `p` means any copy, `p#2` included: for the first, write `p#1`"]);
    }
    assert_eq!(warnings("['p#1', 'p#2']"), [""; 0]);
}
