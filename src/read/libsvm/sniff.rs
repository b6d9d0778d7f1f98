//! Tells LibSVM text from a table.

use crate::read::values::float;

const SAMPLED_WORDS: usize = 50;

/// Whether a file's first lines are LibSVM text.
pub fn is_libsvm(lines: &[&str]) -> bool {
    let has_header_row = lines.first().is_some_and(|line| {
        !line.contains([':', '#']) && float::scan(line.trim_ascii().as_bytes(), 0).is_none()
    });
    if has_header_row || !lines.iter().any(|line| line.contains(':')) {
        return false;
    }
    let (mut with_pairs, mut others) = (0, 0);
    for line in lines {
        let content = line.split('#').next().unwrap_or(line);
        let words: Vec<&str> = content.split_ascii_whitespace().take(SAMPLED_WORDS).collect();
        let is_pair = |word: &&&str| {
            word.split_once(':').is_some_and(|(index, value)| {
                let is_index = !index.is_empty() && index.bytes().all(|byte| byte.is_ascii_digit());
                (is_index || index == "qid") && !value.contains([',', ';', ':'])
            })
        };
        let pairs = words.iter().filter(is_pair).count();
        let is_label = |word: &&str| {
            !is_pair(&word)
                && word.split([',', ':']).all(|part| float::parse(part).is_some())
                && word.matches(':').count() <= usize::from(!word.contains(','))
        };
        let labelled = words.first().is_some_and(is_label);
        // Cells between tabs can be times of day.
        let rest = words.len() - usize::from(labelled);
        if pairs > 0
            && pairs * 2 >= rest + usize::from(content.contains('\t'))
            && (labelled || is_pair(&&words[0]))
        {
            with_pairs += 1;
        } else if rest > 0 {
            others += 1;
        }
    }
    with_pairs > 0 && with_pairs >= others
}
