//! The lines of LightGBM's text model.

use std::fmt::{self, Display, Write};

pub struct Text(pub String);

impl Text {
    /// Writes the line `key=first second ...`.
    pub fn field(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        self.0 += key;
        self.0.push('=');
        for (index, value) in values.into_iter().enumerate() {
            // Writing to a string cannot fail.
            _ = write!(self.0, "{}{value}", if index == 0 { "" } else { " " });
        }
        self.0.push('\n');
    }
}

/// Shows all the digits of a number, with an exponent where that is shorter.
pub struct Exact(pub f64);

impl Display for Exact {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", serde_json::Value::from(self.0.clamp(f64::MIN, f64::MAX)))
    }
}
