//! The options of reading.

use std::collections::BTreeMap;

use super::ColumnRef;
use super::define::Kind;

choices! {
    /// A file format.
    Format {
        /// Cells between separators, one row a line.
        Csv = "csv",
        /// Vowpal Wabbit text.
        Vw = "vw",
        /// LibSVM text.
        Libsvm = "libsvm",
    }
}

choices! {
    /// What a column holds.
    ColumnType {
        /// Numbers.
        Number = "number",
        /// Values from a set, without order.
        Category = "category",
        /// Dates, with or without a time of day.
        Date = "date",
        /// Free text.
        Text = "text",
    }
}

choices! {
    /// The decimal mark.
    Decimal {
        /// As in 1,234.5
        Point = ".",
        /// As in 1.234,5
        Comma = ",",
    }
}

choices! {
    /// The order of day and month in a date such as 03/04/2024.
    DateOrder {
        /// Day first.
        Dmy = "dmy",
        /// Month first.
        Mdy = "mdy",
    }
}

options! {
    /// How to read a file. What is left out is worked out from the contents.
    ReadOptions {
        /// The file's format.
        "format" format: Format, Kind::choice(Format::CHOICES);
        /// The sheet of a workbook. Default: the first that holds a table.
        "sheet" sheet: ColumnRef, Kind::Column;
        /// The character between cells.
        "delimiter" delimiter: String, Kind::String;
        /// Whether the first row holds the columns' names.
        "header" header: bool, Kind::Boolean;
        /// How many rows the header has, as with groups above the names or units below them.
        "headerRows" header_rows: u32, Kind::integer(1, 10);
        /// The decimal mark.
        "decimal" decimal: Decimal, Kind::choice(Decimal::CHOICES);
        /// The text encoding, such as "windows-1252". Default: UTF-8, or what a byte-order mark says.
        "encoding" encoding: String, Kind::String;
        /// The order of day and month in dates.
        "dateOrder" date_order: DateOrder, Kind::choice(DateOrder::CHOICES);
        /// The cells that mean a missing value.
        "missing" missing: Vec<String>, Kind::Strings;
        /// The types of columns, by name.
        "types" types: BTreeMap<String, ColumnType>, Kind::ChoiceByColumn { choices: ColumnType::CHOICES };
        /// The number of lines to pass over at the top.
        "skipRows" skip_rows: u32, Kind::integer(0, 1_000_000);
        /// The number of rows to pass over at the bottom.
        "skipFooter" skip_footer: u32, Kind::integer(0, 1_000_000);
        /// Whether a LibSVM line that starts with a pair starts with XGBoost's `label:weight`.
        "labelWeights" label_weights: bool, Kind::Boolean;
    }
}
