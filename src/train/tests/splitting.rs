use crate::error::ErrorCode;
use crate::train::split::{Split, Splitter};

fn by_class(classes: Vec<u32>) -> Splitter {
    Splitter { rows: classes.len(), classes: Some(classes), ..Splitter::default() }
}

fn held_of_class(splitter: &Splitter, split: &Split, class: u32) -> usize {
    let classes = splitter.classes.as_ref().unwrap();
    split.held_out.iter().filter(|&&row| classes[row as usize] == class).count()
}

#[test]
fn a_holdout_takes_its_share_of_each_class() {
    let splitter = by_class((0..1000).map(|row| u32::from(row >= 900)).collect());
    let split = splitter.holdout(0.2, 1).unwrap();
    assert_eq!([0, 1].map(|class| held_of_class(&splitter, &split, class)), [180, 20]);
    assert_eq!(split.training.len(), 800);
    assert_eq!(split, splitter.holdout(0.2, 1).unwrap());
    assert_ne!(split, splitter.holdout(0.2, 2).unwrap());
}

#[test]
fn every_class_keeps_a_training_row() {
    let splitter = by_class([vec![0; 20], vec![1], vec![2; 2]].concat());
    for seed in 0..20 {
        let mut splits = splitter.folds(4, seed).unwrap();
        splits.push(splitter.holdout(0.9, seed).unwrap());
        for split in splits {
            assert_eq!(held_of_class(&splitter, &split, 1), 0);
            assert!(held_of_class(&splitter, &split, 2) < 2);
        }
    }
}

#[test]
fn folds_hold_out_each_row_once_and_each_class_evenly() {
    let splitter = by_class((0..100).map(|row| u32::from(row % 10 == 0)).collect());
    let folds = splitter.folds(5, 3).unwrap();
    assert!(folds.iter().all(|fold| held_of_class(&splitter, fold, 1) == 2));
    let mut held: Vec<u32> = folds.into_iter().flat_map(|fold| fold.held_out).collect();
    held.sort_unstable();
    assert_eq!(held, (0..100).collect::<Vec<_>>());
}

#[test]
fn a_group_is_never_on_both_sides() {
    let groups = Some((0..210).map(|row| row % 21).collect());
    let splitter = Splitter { groups, ..by_class((0..210).map(|row| row % 2).collect()) };
    let mut splits = splitter.folds(3, 0).unwrap();
    splits.push(splitter.holdout(1.0 / 3.0, 0).unwrap());
    for Split { training, held_out } in splits {
        assert_eq!(held_out.len(), 70);
        assert!(held_out.iter().all(|held| training.iter().all(|row| row % 21 != held % 21)));
    }
}

#[test]
fn splits_by_time_train_only_on_the_past() {
    let time = |row: &u32| row * 7 % 20;
    let times = Some((0..120).map(|row| f64::from(time(&row))).collect());
    let splitter = Splitter { rows: 120, times, ..Splitter::default() };
    let mut splits = splitter.folds(3, 0).unwrap();
    splits.push(splitter.holdout(0.25, 0).unwrap());
    for (Split { training, held_out }, past) in splits.iter().zip([30, 60, 90, 90]) {
        assert_eq!((training.len(), held_out.len()), (past, 30));
        assert!(training.iter().map(time).max() < held_out.iter().map(time).min());
    }
}

#[test]
fn a_small_share_still_holds_out_a_row_and_one_row_cannot_be_split() {
    let plain = |rows| Splitter { rows, ..Splitter::default() };
    assert_eq!(plain(5).holdout(0.01, 0).unwrap().held_out.len(), 1);
    assert_eq!(plain(1).holdout(0.5, 0).unwrap_err().code(), ErrorCode::TooFewRows);
    assert_eq!(plain(3).folds(4, 0).unwrap_err().code(), ErrorCode::TooFewRows);
}
