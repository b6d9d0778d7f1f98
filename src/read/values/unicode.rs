//! Text in one Unicode form, and without differences of letter case or width.
//!
//! In WebAssembly the engine normalises, so that no download carries the tables.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Nfc,
    Nfkc,
}

/// `text` in Normalization Form C, in which an accented letter is one character where it can be.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || text.chars().all(is_settled) {
        return text.into();
    }
    let composed = normalize(text, Form::Nfc);
    if composed == text { text.into() } else { composed.into() }
}

/// `text` in small letters of the usual width.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut narrow = String::with_capacity(text.len());
    for letter in text.chars() {
        // Form KC also makes m² into m2, so only the letters of another width go through it.
        match letter {
            '\u{3000}' | '\u{ff00}'..='\u{ffef}' => {
                narrow += &normalize(letter.encode_utf8(&mut [0; 4]), Form::Nfkc);
            }
            'ß' | 'ẞ' => narrow += "ss",
            'ς' => narrow.push('σ'),
            _ => narrow.push(letter),
        }
    }
    composed(&narrow).chars().flat_map(char::to_lowercase).collect()
}

/// Whether Form C leaves a letter as it is among others of its kind. It knows the commonest only.
fn is_settled(letter: char) -> bool {
    matches!(letter,
        ..'\u{300}'
        | '\u{388}'..'\u{483}'
        | '\u{2010}'..'\u{20d0}'
        | '\u{3000}'..'\u{302a}'
        | '\u{3041}'..'\u{3097}'
        | '\u{30a0}'..'\u{3100}'
        | '\u{4e00}'..'\u{a000}'
        | '\u{ac00}'..'\u{d7a4}'
        | '\u{ff00}'..'\u{fff0}'
        | '\u{1f300}'..'\u{1fb00}'
    )
}

#[cfg(target_arch = "wasm32")]
fn normalize(text: &str, form: Form) -> String {
    js_sys::JsString::from(text).normalize(if form == Form::Nfc { "NFC" } else { "NFKC" }).into()
}

#[cfg(not(target_arch = "wasm32"))]
fn normalize(text: &str, form: Form) -> String {
    use unicode_normalization::UnicodeNormalization;
    if form == Form::Nfc { text.nfc().collect() } else { text.nfkc().collect() }
}

#[cfg(test)]
mod tests {
    use unicode_normalization::char::canonical_combining_class;
    use unicode_normalization::{IsNormalized, is_nfc_quick};

    #[test]
    fn settled_letters_need_no_normalising() {
        for letter in ('\0'..=char::MAX).filter(|&letter| super::is_settled(letter)) {
            let properties =
                (is_nfc_quick([letter].into_iter()), canonical_combining_class(letter));
            assert_eq!(properties, (IsNormalized::Yes, 0), "{letter:?}");
        }
    }
}
