//! What an unknown option was meant to be: a slip, or another tool's name for one of ours.

use super::ReadOptions;
use crate::error::{Error, ErrorCode};
use crate::wording::{nearest, plain};

/// Our options, and what LightGBM, XGBoost, Vowpal Wabbit, scikit-learn and pandas call them.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("algorithm", "booster boosting boosting_type data_sample_strategy solver updater"),
    ("bins", "max_bin max_bins"),
    ("bits", "b bit_precision"),
    ("columnSample", "colsample_bytree feature_fraction sub_feature"),
    ("dateOrder", "dayfirst"),
    ("delimiter", "sep separator"),
    (
        "earlyStopping",
        "early_stopping_round early_stopping_rounds early_terminate n_iter_no_change",
    ),
    ("features", "columns keep"),
    ("folds", "cv n_splits nfold"),
    ("huberDelta", "huber_slope"),
    ("ignore", "drop exclude ignore_column ignore_feature"),
    ("init", "init_model initial_regressor input_model warm_start xgb_model"),
    ("interactions", "cubic q quadratic"),
    ("intercept", "fit_intercept noconstant"),
    ("iterations", "epochs max_iter n_estimators nrounds num_boost_round num_iterations"),
    ("iterations", "num_round num_rounds num_trees passes"),
    ("l1", "alpha lambda_l1 reg_alpha"),
    ("l2", "l2_regularization lambda lambda_l2 reg_lambda"),
    ("learningRate", "eta l lr shrinkage_rate"),
    ("leaves", "max_leaf_nodes max_leaves num_leaves"),
    ("level", "confidence confidence_level coverage"),
    ("loss", "family loss_function oaa objective"),
    (
        "minLeafRows",
        "min_child_samples min_child_weight min_data min_data_in_leaf min_samples_leaf",
    ),
    ("missing", "na_values"),
    ("monotone", "mc monotone_constraint monotone_constraints monotonic_cst"),
    ("offset", "base_margin init_score"),
    ("points", "grid_resolution"),
    ("positive", "pos_label"),
    ("quantile", "quantile_alpha quantile_tau"),
    ("rowSample", "bagging_fraction sub_row subsample"),
    ("seed", "random_seed random_state"),
    ("selector", "feature_selector"),
    ("target", "label label_column y"),
    ("threads", "n_jobs nthread num_threads"),
    ("threshold", "class_weight cutoff is_unbalance scale_pos_weight"),
    ("tolerance", "tol"),
    ("tweediePower", "power tweedie_variance_power var_power variance_power"),
    ("types", "cat_features categorical_feature categorical_features dtype feature_types"),
    ("validation", "eval_set evals test_size valid_sets validation_fraction"),
    ("weight", "sample_weight weight_column"),
];

/// The error for a name that is none of the options that a call takes.
pub fn unknown_option(name: &str, known: &[&str]) -> Error {
    let meant = ours_for(name).unwrap_or(name);
    let hint = if known.contains(&meant) {
        format!(" Did you mean `{meant}`?")
    } else if ReadOptions::SPECS.iter().any(|spec| spec.name == meant) {
        format!(" `{meant}` is an option of reading. Pass it as `read: {{ {meant} }}`.")
    } else if meant == "threads" {
        " Set the number of threads with `configure({ threads })`.".to_owned()
    } else {
        let near = nearest(name, known.iter().copied()).filter(|_| meant == name);
        near.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default()
    };
    Error::new(ErrorCode::UnknownOption, format!("There is no option `{name}`.{hint}"))
}

fn ours_for(name: &str) -> Option<&'static str> {
    let name = plain(name);
    let is_called = |others: &str| others.split(' ').any(|other| plain(other) == name);
    OTHER_NAMES.iter().find(|(_, others)| is_called(others)).map(|&(ours, _)| ours)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::TrainOptions;

    fn hint(name: &str) -> String {
        let known: Vec<&str> = TrainOptions::SPECS.iter().map(|spec| spec.name).collect();
        let message = unknown_option(name, &known).to_string();
        message.split_once('.').unwrap().1.trim().to_owned()
    }

    #[test]
    fn another_tools_name_leads_to_ours() {
        assert_eq!(hint("n_estimators"), "Did you mean `iterations`?");
        assert_eq!(hint("colsampleBytree"), "Did you mean `columnSample`?");
        assert_eq!(hint("--loss_function"), "Did you mean `loss`?");
        assert_eq!(hint("lambda_l1"), "Did you mean `l1`?");
        assert_eq!(hint("scale_pos_weight"), "Did you mean `threshold`?");
        assert_eq!(hint("tweedie_variance_power"), "Did you mean `tweediePower`?");
        assert!(hint("categorical_feature").contains("`read: { types }`"));
        assert!(hint("n_jobs").contains("`configure({ threads })`"));
    }

    #[test]
    fn a_name_that_is_like_none_gets_no_hint() {
        for name in ["verbose", "gamma", "min_gain_to_split", "num_class", "metric"] {
            assert_eq!(hint(name), "", "{name}");
        }
    }
}
