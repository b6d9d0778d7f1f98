//! Small files written by hand. tests/export compares with the real tools.

use crate::testing::table_like;
use crate::{ErrorCode, ExportFormat, Model};

/// x <= 1.5 with zero missing and sent right, and there the category Oslo against the rest.
const LIGHTGBM: &str = r#"tree
version=v4
num_tree_per_iteration=1
max_feature_idx=1
objective=regression
feature_names=x town
feature_infos=[0:3] -1:0:1

Tree=0
num_leaves=3
num_cat=1
split_feature=0 1
split_gain=3 1
threshold=1.5 0
decision_type=4 1
left_child=-1 -2
right_child=1 -3
leaf_value=10 20 30
leaf_count=1 1 2
cat_boundaries=0 1
cat_threshold=1

end of trees

pandas_categorical:[[" Oslo", "NA"]]
"#;

/// x < 0.1 in single precision, and on the right the codes 1 and 3 against the rest.
const XGBOOST: &str = r#"{"learner":{"feature_names":["x","NaN"],"gradient_booster":{"name":"gbtree",
"model":{"gbtree_model_param":{"num_trees":"1"},"tree_info":[0],"trees":[{
"left_children":[1,-1,3,-1,-1],"right_children":[2,-1,4,-1,-1],"split_indices":[0,0,1,0,0],
"split_conditions":[1E-1,10,NaN,20,30],"default_left":[1,0,0,0,0],"loss_changes":[3,0,1,0,0],
"sum_hessian":[4,1,3,1,2],"split_type":[0,0,1,0,0],"categories_nodes":[2],"categories_segments":[0],
"categories_sizes":[2],"categories":[1,3]}]}},"objective":{"name":"reg:squarederror"},
"learner_model_param":{"base_score":"[5E-1]","num_class":"0","num_feature":"2"}}}"#;

/// The predictions of the model after saving, of the rows alone and among many.
fn predictions(file: &str, header: &str, rows: &str) -> Vec<f64> {
    let model = Model::load(&Model::import(file.as_bytes()).unwrap().save().unwrap()).unwrap();
    let predict = |times| {
        let table = table_like(&model, &format!("{header}\n{}", rows.repeat(times)));
        model.predict(&table).unwrap().values
    };
    assert_eq!(predict(9), predict(1).repeat(9));
    predict(1)
}

#[test]
fn lightgbm_has_zero_as_missing_and_named_categories() {
    let rows = "1.5,Oslo\n-1,NA\n0,Oslo\n,NA\n2,Oslo\n2,Riga\n";
    for file in [LIGHTGBM.to_owned(), LIGHTGBM.replace('\n', "\r\n")] {
        assert_eq!(predictions(&file, "x,town", rows), [10.0, 10.0, 20.0, 30.0, 20.0, 30.0]);
    }
}

#[test]
fn xgboost_compares_strictly_in_single_precision() {
    let rows = "0.09999999,1\n0.099999999,1\n,1\n1,3\n1,2\n1,99\n1,-1\n1,\n";
    assert_eq!(
        predictions(XGBOOST, "x,\"NaN\"", rows),
        [10.5, 30.5, 10.5, 30.5, 20.5, 20.5, 20.5, 30.5]
    );
}

#[test]
fn an_edited_file_is_refused_or_harmless() {
    for (file, rows) in [(LIGHTGBM, "x,town\n1,Oslo\n2,\n"), (XGBOOST, "x,\"NaN\"\n1,1\n0,\n")] {
        let (mut refused, mut loaded) = (0, 0);
        let digits = file.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at);
        let edits = ["", "0", "2", "-1", "4294967295", "1e308", "NaN"];
        let edited =
            digits.flat_map(|at| edits.map(|edit| [&file[..at], edit, &file[at + 1..]].concat()));
        for file in edited.chain((0..file.len()).step_by(9).map(|end| file[..end].to_owned())) {
            match Model::import(file.as_bytes()) {
                Ok(model) => {
                    loaded += 1;
                    let model = Model::load(&model.save().unwrap()).unwrap();
                    let rows = table_like(&model, rows);
                    let _ = (model.predict(&rows).unwrap(), model.explain(&rows).unwrap());
                    let _ =
                        (model.export(ExportFormat::Lightgbm), model.export(ExportFormat::Onnx));
                }
                Err(error) => {
                    refused += 1;
                    let codes = [ErrorCode::DamagedModel, ErrorCode::Unsupported, ErrorCode::Limit];
                    assert!(codes.contains(&error.code()), "{error}");
                }
            }
        }
        assert!(refused > 50 && loaded > 50, "{refused} refused, {loaded} loaded");
    }
}
