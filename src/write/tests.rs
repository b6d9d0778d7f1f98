//! Files written back out with predictions.

use super::*;
use crate::error::WarningCode;

fn table(text: &str) -> Table {
    crate::read(text.as_bytes(), &Default::default()).unwrap()
}

fn annotated(text: &str, values: AddedValues) -> (String, Option<Warning>) {
    let mut annotator = Annotator::new(&table(text), vec![Added { name: "y".into(), values }]);
    let chunks = text.as_bytes().chunks(1000);
    let start: String = chunks.map(|chunk| annotator.push(chunk).unwrap()).collect();
    let (end, warning) = annotator.finish().unwrap();
    (start + &end, warning)
}

fn numbers(values: &[f64]) -> AddedValues {
    AddedValues::Numbers(values.to_vec())
}

#[test]
fn cells_stay_as_written_in_the_files_own_dialect() {
    let text = "Rents\r\n\r\nzip;size;y\r\n007;1,50;\"a\"\"b\"\r\n\r\n12;NA;\"c\nd\"\r\n";
    let expected = "zip;size;y;y_\n007;\"1,50\";\"a\"\"b\";\"0,25\"\n12;NA;\"c\nd\";-3\n";
    assert_eq!(annotated(text, numbers(&[0.25, -3.0])).0, expected);
}

#[test]
fn no_text_can_become_a_formula_and_negative_numbers_stay_numbers() {
    let text = "=name,n\n=1+1,-5\n @cmd,+1.5e3\n-2+3,-$4\nx;=1,1\n";
    let labels =
        AddedValues::Labels { levels: vec!["+a".into(), "-1".into()], codes: vec![0, 1, 1, 1] };
    let expected = "'=name,n,y\n'=1+1,-5,'+a\n' @cmd,+1.5e3,-1\n'-2+3,-$4,-1\n\"x;=1\",1,-1\n";
    let (out, warning) = annotated(text, labels);
    assert_eq!(out, expected);
    let warning = warning.unwrap();
    assert_eq!(warning.code, WarningCode::GuardedCells);
    assert!(warning.message.starts_with("5 cells"), "{}", warning.message);
}

#[test]
fn a_lone_sign_is_no_formula() {
    let (out, warning) = annotated("trend,n\n-,1\n+,2\n", numbers(&[7.0, 8.0]));
    assert_eq!((out.as_str(), warning), ("trend,n,y\n-,1,7\n+,2,8\n", None));
}

#[test]
fn rows_and_predictions_stay_in_step() {
    let totals = "a,n\n---\nx,1\na,n\nz,2\nw,4\nTotal,7\n\nSource: a guess\n";
    assert_eq!(annotated(totals, numbers(&[7.0, 8.0, 9.0])).0, "a,n,y\nx,1,7\nz,2,8\nw,4,9\n");
    assert_eq!(annotated("1 |a x\n0 |a z\n", numbers(&[7.0, 8.0])).0, "y\n7\n8\n");

    let aligned = "town      n\nNew York  1\nOslo\nRio       3\n";
    let expected = "town,n,y\nNew York,1,7\nOslo,,8\nRio,3,9\n";
    assert_eq!(annotated(aligned, numbers(&[7.0, 8.0, 9.0])).0, expected);
    let gaps = "a,b\n1,2\n,\n3\n,\n";
    assert_eq!(annotated(gaps, numbers(&[7.0, 8.0, 9.0])).0, "a,b,y\n1,2,7\n,,8\n3,,9\n");

    let long: String = (0..100_000).map(|row| format!("{row},\"two\nlines\"\n")).collect();
    let rows: Vec<f64> = (0..100_000).map(f64::from).collect();
    let again = table(&annotated(&long, numbers(&rows)).0);
    assert_eq!(again.rows(), rows.len());
    assert!(again.preview(usize::MAX).iter().all(|row| row[0] == row[2]));
}
