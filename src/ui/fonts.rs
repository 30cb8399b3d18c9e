//! Finds a system font for each letter that the bundled fonts lack. egui asks only when it meets such a letter, so
//! until then no font is looked at.

use std::sync::{Arc, LazyLock};

use egui::epaint::text::{FallbackRequest, FontInsert};
use egui::{Context, FontData};
use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use skrifa::{FontRef, MetadataProvider};

static SYSTEM_FONTS: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

/// An egui context that can write in any script that the system has a font for.
pub fn context() -> Context {
    let context = Context::default();
    context.add_font_provider(Arc::new(system_font));
    context
}

fn system_font(request: &FallbackRequest<'_>) -> Option<FontInsert> {
    let letter = request.cluster.chars().next()?;
    let mut faces: Vec<&FaceInfo> = SYSTEM_FONTS.faces().collect();
    faces.sort_by_key(|face| (unlikeness(face), face.index, &face.post_script_name));
    faces.into_iter().find_map(|face| {
        let data = SYSTEM_FONTS.with_face_data(face.id, |bytes, index| {
            let font = FontRef::from_index(bytes, index).ok()?;
            // egui draws outlines only, and a colour emoji may have none.
            font.outline_glyphs().get(font.charmap().map(letter)?)?;
            Some(FontData { index, ..FontData::from_owned(bytes.to_vec()) })
        })??;
        Some(FontInsert::new(&face.post_script_name, data, Vec::new()))
    })
}

/// Least for a face that is plain and sans-serif, as the bundled one is.
fn unlikeness(face: &FaceInfo) -> impl Ord {
    let is_odd = face.style != Style::Normal || face.stretch != Stretch::Normal || face.monospaced;
    (is_odd, face.weight.0.abs_diff(Weight::NORMAL.0), !face.post_script_name.contains("Sans"))
}

#[cfg(test)]
mod tests {
    use egui::FontId;

    use super::*;

    /// It needs a Japanese font, such as Debian's `fonts-noto-cjk`.
    #[test]
    fn a_system_font_is_loaded_only_for_letters_that_need_one() {
        let context = context();
        let fonts_after = |text: &str| {
            context.fonts_mut(|fonts| {
                assert!(fonts.has_glyphs(&FontId::proportional(20.0), text), "no font has {text}: install one");
                fonts.discovered_fonts().len()
            })
        };
        assert_eq!(fonts_after("Mühle, Мельница"), 0);
        assert_eq!([fonts_after("水車"), fonts_after("小屋を")], [1, 1]);
    }
}
