//! The words of a text and its pairs of neighbouring words. Saved models depend on their hashes.
//!
//! A word is a run of letters and digits. In scripts that are written without spaces, each
//! character is one.

use crate::read::is_unspaced;

/// The most terms that are in hand at once.
pub const RUN: usize = 32;

/// A longer word is cut short in a name.
const NAME_LETTERS: usize = 40;

const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// Goes through a text, a run of terms at a time.
#[derive(Default)]
pub struct Terms<'a> {
    rest: &'a str,
    /// The last word and its hash.
    previous: (&'a str, u64),
    count: usize,
    hashes: [u32; RUN],
    /// Each term's words. The first is empty unless it is a pair.
    words: [[&'a str; 2]; RUN],
}

impl<'a> Terms<'a> {
    pub fn start(&mut self, text: &'a str) {
        (self.rest, self.previous) = (text, ("", 0));
    }

    /// Takes the next terms in hand, unless there are none.
    pub fn advance(&mut self) -> bool {
        let absorb = |hash: u64, letter: char| (hash ^ u64::from(letter)).wrapping_mul(FNV_PRIME);
        self.count = 0;
        while self.count + 2 <= RUN {
            let (before, hash_before) = self.previous;
            let mut hashes = [FNV_BASIS, absorb(hash_before, ' ')];
            let mut add =
                |letter: char| hashes = [absorb(hashes[0], letter), absorb(hashes[1], letter)];
            let (mut start, mut end) = (0, 0);
            for letter in self.rest.chars() {
                let next = end + letter.len_utf8();
                if letter.is_ascii_alphanumeric() {
                    add(letter.to_ascii_lowercase());
                } else if letter.is_ascii() || !letter.is_alphanumeric() {
                    if end > start {
                        break;
                    }
                    start = next;
                } else if is_unspaced(letter) {
                    if end == start {
                        add(letter);
                        end = next;
                    }
                    break;
                } else {
                    letter.to_lowercase().for_each(&mut add);
                }
                end = next;
            }
            let word = &self.rest[start..end];
            self.rest = &self.rest[end..];
            if word.is_empty() {
                break;
            }
            self.add(hashes[0], ["", word]);
            if !before.is_empty() {
                self.add(hashes[1], [before, word]);
            }
            self.previous = (word, hashes[0]);
        }
        self.count > 0
    }

    #[inline(always)]
    fn add(&mut self, hash: u64, words: [&'a str; 2]) {
        (self.hashes[self.count], self.words[self.count]) = ((hash ^ hash >> 32) as u32, words);
        self.count += 1;
    }

    pub fn hashes(&self) -> &[u32] {
        &self.hashes[..self.count]
    }

    /// Whether a term in hand is a pair. It then comes right after its second word.
    pub fn is_pair(&self, term: usize) -> bool {
        !self.words[term][0].is_empty()
    }

    /// One of the terms in hand, in small letters.
    pub fn name(&self, term: usize) -> String {
        let [first, second] = self.words[term];
        let mut name = String::with_capacity(
            first.len().min(NAME_LETTERS) + 1 + second.len().min(NAME_LETTERS),
        );
        if !first.is_empty() {
            push_lowercase(&mut name, first);
            name.push(' ');
        }
        push_lowercase(&mut name, second);
        name
    }
}

fn push_lowercase(name: &mut String, word: &str) {
    if word.len() <= NAME_LETTERS && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        name.push_str(word);
    } else {
        name.extend(word.chars().take(NAME_LETTERS).flat_map(char::to_lowercase));
    }
}
