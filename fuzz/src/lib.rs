//! What the fuzzers of the three text formats share. An error is a fine outcome; a panic is not.

use tabfit::{
    Algorithm, ColumnRef, ColumnType, Decimal, Format, Model, ReadOptions, Table, TrainOptions,
};

/// Reads the bytes as whatever they seem to be, and then as `format`, and learns from the table.
pub fn read_and_learn(bytes: &[u8], format: Format) {
    let _ = tabfit::read(bytes, &ReadOptions::default());
    // The length chooses the options, so that every input stays a plain file.
    let options = read_options(format, bytes.len());
    let Ok(table) = tabfit::read(bytes, &options) else { return };
    let Ok(model) = tabfit::train(&table, &train_options(format, bytes.len())) else { return };
    let loaded = Model::load(&model.save().expect("a small model saves")).expect("and loads");
    let again = loaded.read(bytes, &options).expect("a model reads its training file");
    // Training leaves out rows of totals, which a model scores like any other.
    let (trained, mut scored) = (scores(&model, &table), scores(&loaded, &again).into_iter());
    let left_out = table.warnings().iter().any(|warning| warning.message.contains("the totals"));
    assert!(table.rows() == again.rows() || left_out, "with the same rows");
    assert!(trained.iter().all(|score| scored.any(|other| other == *score)), "and the same scores");
}

fn scores(model: &Model, table: &Table) -> Vec<u64> {
    let scores = model.predict_raw(table).expect("a model scores its training rows");
    scores.values.into_iter().map(f64::to_bits).collect()
}

fn read_options(format: Format, choice: usize) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.format = Some(format);
    let second_column = |kind| Some([("b".to_owned(), kind)].into());
    match choice % 16 {
        _ if format != Format::Csv => {}
        0 => options.header = Some(false),
        1 => options.decimal = Some(Decimal::Comma),
        2 => options.delimiter = Some(" ".into()),
        3 => options.missing = Some(vec!["-1".into(), "x".into()]),
        4 => (options.skip_rows, options.skip_footer) = (Some(1), Some(1)),
        5 => options.types = second_column(ColumnType::Number),
        6 => options.types = second_column(ColumnType::Date),
        7 => options.types = second_column(ColumnType::Text),
        _ => {}
    }
    options
}

fn train_options(format: Format, choice: usize) -> TrainOptions {
    let mut options = TrainOptions::default();
    options.algorithm = Some([Algorithm::Gbdt, Algorithm::Cd, Algorithm::Adagrad][choice % 3]);
    (options.iterations, options.seed) = (Some(1), Some(1));
    match format {
        Format::Csv => options.target = Some(ColumnRef::Position(0)),
        Format::Vw => {
            options.bits = Some(8);
            options.interactions =
                choice.is_multiple_of(2).then(|| vec!["a:".into(), "bab".into()]);
        }
        _ => {}
    }
    options
}
