//! What a column of words holds: categories, yes and no, or free text.

use super::locale::Locale;
use crate::options::ColumnType;
use crate::read::cells::SpelledOut;
use crate::read::draft::{NameMap, Typing};
use crate::read::values::word::{self, Marker};
use crate::table::{ColumnSpec, NO_YES};

/// How many of a column's distinct values are looked at to tell text from categories.
const SAMPLED_LEVELS: usize = 1000;
/// With fewer distinct values, short cells are categories even if they all differ.
const FEWEST_TEXTS: usize = 20;

/// Writes into `spec` all that a category or text column needs.
#[inline(never)]
pub fn decide(spec: &mut ColumnSpec, cells: &SpelledOut, typing: Typing, locale: &Locale) {
    let mut profile = Profile::default();
    cells.used().for_each(|(index, count)| profile.add(cells.strings.get(index), count, spec));
    if typing != Typing::Option && (profile.is_text() || share_words(cells, &profile)) {
        spec.kind = ColumnType::Text;
    }
    profile.decide(spec, locale, cells.only_booleans);
}

/// Whether the cells mostly differ, yet most have a word in common with some of the others, as
/// TESCO*48213 has. A word that nearly all have, like the ID of ID-48213, tells none apart.
#[inline(never)]
fn share_words(cells: &SpelledOut, profile: &Profile) -> bool {
    if profile.distinct < FEWEST_TEXTS || profile.distinct <= profile.cells / 2 {
        return false;
    }
    let sample = cells.used().step_by(profile.distinct.div_ceil(SAMPLED_LEVELS));
    let sample: Vec<_> = sample.map(|(index, _)| words_of(cells.strings.get(index))).collect();
    let mut counts = NameMap::default();
    for word in sample.iter().flatten() {
        *counts.entry_ref(word.as_str()).or_default() += 1;
    }
    let is_shared = |word: &String| (3..sample.len() * 9 / 10).contains(&counts[word]);
    sample.iter().filter(|words| words.iter().any(is_shared)).count() * 2 > sample.len()
}

/// The distinct words of three letters or more among a text's first, in small letters.
fn words_of(text: &str) -> Vec<String> {
    let runs = text.split(|letter: char| !letter.is_alphanumeric()).take(20);
    let words = runs.filter(|run| run.len() >= 3 && run.chars().all(char::is_alphabetic));
    let mut words: Vec<String> = words.map(str::to_lowercase).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// What a column's distinct values are like.
#[derive(Default)]
struct Profile<'a> {
    doubtful_markers: Vec<&'a str>,
    /// The spellings of no and yes: text, count, which pair, and whether it is a yes.
    answers: Vec<(&'a str, usize, usize, bool)>,
    /// Of the values that are no markers: how many are distinct, and how many cells they fill.
    distinct: usize,
    cells: usize,
    /// Among the first distinct values: their words, how many start with a digit, how many are
    /// short and in capitals, and how many are single letters.
    words: usize,
    numeric: usize,
    abbreviations: usize,
    letters: usize,
}

impl<'a> Profile<'a> {
    #[inline(never)]
    fn add(&mut self, text: &'a str, count: usize, spec: &ColumnSpec) {
        match word::marker(text).filter(|_| spec.missing.is_none()) {
            Some(Marker::Doubtful) => return self.doubtful_markers.push(text),
            Some(Marker::Sure) => return,
            None => {}
        }
        self.distinct += 1;
        self.cells += count;
        if self.distinct <= SAMPLED_LEVELS {
            self.answers.extend(word::answer(text).map(|(pair, yes)| (text, count, pair, yes)));
            self.words += count_words(text);
            self.numeric += usize::from(text.bytes().all(|b| b.is_ascii_digit() || b == b'.'));
            let capitals = text.bytes().all(|byte| byte.is_ascii_uppercase());
            self.abbreviations += usize::from(capitals && text.len() <= 5);
            self.letters += usize::from(text.len() == 1);
        }
    }

    #[inline(never)]
    fn decide(self, spec: &mut ColumnSpec, locale: &Locale, only_booleans: bool) {
        let sampled = self.distinct.min(SAMPLED_LEVELS);
        if spec.kind == ColumnType::Category && self.is_yes_or_no() {
            spec.boolean = only_booleans && self.answers.iter().all(|answer| answer.2 == 1);
            spec.no_yes = (!spec.boolean).then(|| [false, true].map(|yes| self.spelling(yes)));
            return;
        }
        if sampled > 0 && self.numeric == sampled {
            return;
        }
        // Beside EU and APAC, NA is a region, even in a file that also has it among numbers.
        let beside_codes = self.abbreviations == sampled && self.letters < sampled;
        let na_is_missing = locale.na_is_missing && !beside_codes;
        let kept = self.doubtful_markers.iter().filter(|&&text| !(text == "NA" && na_is_missing));
        spec.keeps = kept.map(|&text| text.to_owned()).collect();
    }

    fn is_text(&self) -> bool {
        let &Self { distinct, cells, .. } = self;
        let mean_words = self.words as f64 / distinct.min(SAMPLED_LEVELS) as f64;
        let mostly_distinct = distinct > cells / 2;
        (mean_words >= 2.5 && distinct >= FEWEST_TEXTS && mostly_distinct)
            || (mean_words >= 4.0 && distinct > 100)
            || (mean_words >= 4.0 && distinct >= 5 && distinct >= cells - cells / 10)
    }

    /// Single letters and digits count only beside their own kind: F, N and Y are three codes.
    fn is_yes_or_no(&self) -> bool {
        let has = |pair: usize| self.answers.iter().any(|answer| answer.2 == pair);
        let has_both = |pair: usize| {
            [false, true].iter().all(|&yes| self.answers.iter().any(|a| (a.2, a.3) == (pair, yes)))
        };
        let has_word = self.answers.iter().any(|answer| answer.0.len() > 1);
        let (y_n, t_f) = (2, 3);
        let letters_fit = (!has(y_n) || has(0) || has_both(y_n) || has(1))
            && (!has(t_f) || has(1) || (has_both(t_f) && !has(y_n)));
        // In "yes, no, none" the last is a third answer.
        let third_answer =
            self.doubtful_markers.iter().any(|m| m.eq_ignore_ascii_case("none")) && !has(1);
        self.answers.len() == self.distinct
            && letters_fit
            && !third_answer
            && (has_word || has(y_n) != has(t_f) && !has(4))
    }

    /// The commonest spelling of yes or of no.
    fn spelling(&self, yes: bool) -> String {
        let side = self.answers.iter().filter(|answer| answer.3 == yes);
        let commonest = side.max_by_key(|&&(text, count, ..)| (count, text));
        commonest.map_or(NO_YES[self.answers[0].2][usize::from(yes)], |answer| answer.0).to_owned()
    }
}

/// Scripts without spaces count a word for every two characters.
fn count_words(text: &str) -> usize {
    const ENOUGH: usize = 200;
    let spaced = text.split_whitespace().take(ENOUGH / 10).count();
    spaced
        .max(text.chars().take(ENOUGH / 5).filter(|&letter| word::is_unspaced(letter)).count() / 2)
}
