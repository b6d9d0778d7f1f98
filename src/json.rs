//! JSON to and from typed values, in little code.
//!
//! serde_json's own deserializer is compiled again for every type, and reads each struct from an
//! array as well as from an object. Here it only splits a value into its parts and reads the
//! scalars, which halves the code that an app downloads for reading models and options.

use std::fmt;
use std::vec::IntoIter;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, forward_to_deserialize_any};
use serde_json::Value;
use serde_json::value::RawValue;

/// Each level scans its text once more, and takes stack.
const MOST_DEPTH: u32 = 16;

/// The text is not JSON of the wanted type. It has no detail, which would cost code at each field
/// of each type: options are checked against their schema first, and models by their checksum.
#[derive(Debug)]
pub struct Malformed;

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value is malformed, absent or of the wrong type")
    }
}

impl std::error::Error for Malformed {}

impl de::Error for Malformed {
    fn custom<T>(_detail: T) -> Self {
        Self
    }
}

pub fn read<T: DeserializeOwned>(json: &[u8]) -> Result<T, Malformed> {
    T::deserialize(Json::new(json)?)
}

/// As [`read`], which for this type would bring in a second copy of the whole parser.
pub fn read_value(json: &[u8]) -> Result<Value, Malformed> {
    Json::new(json)?.value()
}

/// All that we write goes through this one serializer, for the same reason.
pub fn write(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("plain data")
}

fn scalar<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Malformed> {
    serde_json::from_slice(json).map_err(|_| Malformed)
}

/// One well-formed value.
#[derive(Clone, Copy)]
struct Json<'a> {
    text: &'a [u8],
    depth: u32,
}

impl<'a> Json<'a> {
    fn new(json: &'a [u8]) -> Result<Self, Malformed> {
        Ok(Self { text: scalar::<&RawValue>(json)?.get().as_bytes(), depth: 0 })
    }

    fn value(self) -> Result<Value, Malformed> {
        Ok(match self.text[0] {
            b'{' => {
                let (mut parts, mut object) = (self.parts(b'{')?, serde_json::Map::new());
                while let Some(key) = parts.next() {
                    object.insert(scalar(key.text)?, parts.one()?.value()?);
                }
                Value::Object(object)
            }
            b'[' => {
                let (mut parts, mut items) = (self.parts(b'[')?, Vec::new());
                while let Some(item) = parts.next() {
                    items.push(item.value()?);
                }
                Value::Array(items)
            }
            b'"' => Value::String(scalar(self.text)?),
            b't' | b'f' => Value::Bool(scalar(self.text)?),
            b'n' => Value::Null,
            _ => Value::Number(scalar(self.text)?),
        })
    }

    fn parts(self, opening: u8) -> Result<Parts<'a>, Malformed> {
        if self.text[0] != opening || self.depth == MOST_DEPTH {
            return Err(Malformed);
        }
        let split = serde_json::Deserializer::from_slice(self.text).deserialize_any(Split);
        Ok(Parts { rest: split.map_err(|_| Malformed)?.into_iter(), depth: self.depth + 1 })
    }
}

/// `deserialize_x` for each kind of scalar, so that a type holds code for its own kind alone.
macro_rules! scalars {
    ($($visit:ident: $($method:ident)+;)+) => {$($(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Malformed> {
            visitor.$visit(scalar(self.text)?)
        }
    )+)+};
}

impl<'a> Deserializer<'a> for Json<'a> {
    type Error = Malformed;

    scalars! {
        visit_bool: deserialize_bool;
        visit_u64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
        visit_f32: deserialize_f32;
        visit_f64: deserialize_f64;
        visit_string: deserialize_str deserialize_string deserialize_identifier;
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i32 i64 char bytes byte_buf unit unit_struct newtype_struct tuple_struct
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Malformed> {
        match self.text[0] {
            b'{' => self.deserialize_map(visitor),
            b'[' => self.deserialize_seq(visitor),
            b'"' => self.deserialize_string(visitor),
            b't' | b'f' => self.deserialize_bool(visitor),
            b'n' => visitor.visit_unit(),
            _ => match scalar(self.text) {
                Ok(count) => visitor.visit_u64(count),
                Err(_) => self.deserialize_f64(visitor),
            },
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Malformed> {
        if self.text[0] == b'n' { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Malformed> {
        visitor.visit_seq(self.parts(b'[')?)
    }

    fn deserialize_tuple<V: Visitor<'a>>(
        self,
        _length: usize,
        visitor: V,
    ) -> Result<V::Value, Malformed> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Malformed> {
        visitor.visit_map(self.parts(b'{')?)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &str,
        _fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Malformed> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &str,
        _variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Malformed> {
        if self.text[0] == b'"' {
            return visitor
                .visit_enum(Variant { name: self, content: Json { text: b"null", ..self } });
        }
        let mut parts = self.parts(b'{')?;
        visitor.visit_enum(Variant { name: parts.one()?, content: parts.one()? })
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Malformed> {
        visitor.visit_unit()
    }
}

/// Gives an array's items, or an object's keys and values in turn.
struct Split;

impl<'a> Visitor<'a> for Split {
    type Value = Vec<&'a RawValue>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut parts = Vec::new();
        while let Some((key, value)) = entries.next_entry()? {
            parts.extend::<[&RawValue; 2]>([key, value]);
        }
        Ok(parts)
    }
}

struct Parts<'a> {
    rest: IntoIter<&'a RawValue>,
    depth: u32,
}

impl<'a> Parts<'a> {
    fn next(&mut self) -> Option<Json<'a>> {
        self.rest.next().map(|part| Json { text: part.get().as_bytes(), depth: self.depth })
    }

    fn one(&mut self) -> Result<Json<'a>, Malformed> {
        self.next().ok_or(Malformed)
    }
}

impl<'a> SeqAccess<'a> for Parts<'a> {
    type Error = Malformed;

    fn next_element_seed<T: DeserializeSeed<'a>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Malformed> {
        self.next().map(|item| seed.deserialize(item)).transpose()
    }
}

impl<'a> MapAccess<'a> for Parts<'a> {
    type Error = Malformed;

    fn next_key_seed<K: DeserializeSeed<'a>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Malformed> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Malformed> {
        seed.deserialize(self.one()?)
    }
}

/// An enum's value: `"name"`, or `{"name": content}`.
struct Variant<'a> {
    name: Json<'a>,
    content: Json<'a>,
}

impl<'a> de::EnumAccess<'a> for Variant<'a> {
    type Error = Malformed;
    type Variant = Json<'a>;

    fn variant_seed<V: DeserializeSeed<'a>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Json<'a>), Malformed> {
        Ok((seed.deserialize(self.name)?, self.content))
    }
}

impl<'a> de::VariantAccess<'a> for Json<'a> {
    type Error = Malformed;

    fn unit_variant(self) -> Result<(), Malformed> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<T::Value, Malformed> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(
        self,
        _length: usize,
        visitor: V,
    ) -> Result<V::Value, Malformed> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        _fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Malformed> {
        self.deserialize_map(visitor)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    enum Shape {
        Point,
        Circle(f32),
        Box { sides: [u8; 2] },
    }

    #[derive(Debug, PartialEq, Deserialize)]
    struct Drawing {
        shapes: Vec<Shape>,
        title: Option<String>,
        notes: BTreeMap<String, Vec<Option<f64>>>,
    }

    #[test]
    fn it_agrees_with_serde_json_on_what_it_takes_and_refuses() {
        let whole = r#" { "shapes": ["Point", {"Circle": 7.038531e-26}, {"Box": {"sides": [3, 4]}}],
            "extra": [{}], "title": "\u00e9\"", "notes": {"a\n": [null, -1, -0.0, 2, 0.1]}, "x": true } "#;
        assert!(read::<Drawing>(whole.as_bytes()).is_ok());
        for at in 0..whole.len() {
            for byte in *b"09-e\" [}x" {
                let mut text = whole.as_bytes().to_vec();
                text[at] = byte;
                assert_eq!(read::<Drawing>(&text).ok(), serde_json::from_slice(&text).ok());
                assert_eq!(read_value(&text).ok(), serde_json::from_slice(&text).ok());
            }
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        let nested = "[".repeat(100_000) + &"]".repeat(100_000);
        assert!(read_value(nested.as_bytes()).is_err());
    }
}
