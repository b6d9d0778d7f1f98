//! The named arrays that follow a file's header: little-endian, end to end, and each in the
//! narrowest type that holds all of its values exactly.

use serde::{Deserialize, Serialize};

use super::damage::damaged;
use crate::error::{Error, Result};
use crate::num::{self, memory};

/// An array as the header lists it: its name, its type and its length.
#[derive(Serialize, Deserialize)]
pub struct Entry(String, Element, u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Element {
    U8,
    U16,
    /// The upper half of an `f32`.
    Bf16,
    U32,
    F32,
    F64,
}

impl Element {
    const NARROW: [Self; 5] = [Self::U8, Self::U16, Self::Bf16, Self::U32, Self::F32];

    fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::Bf16 => 2,
            Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    #[inline]
    fn encode(self, value: f64) -> u64 {
        match self {
            Self::U8 => (value as u8).into(),
            Self::U16 => (value as u16).into(),
            Self::Bf16 => ((value as f32).to_bits() >> 16).into(),
            Self::U32 => (value as u32).into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
        }
    }

    #[inline]
    fn decode(self, bits: u64) -> f64 {
        match self {
            Self::U8 | Self::U16 | Self::U32 => (bits as u32).into(),
            Self::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }

    /// NaN stays a double, since engines may narrow it to different bits.
    fn holds(self, value: f64) -> bool {
        !value.is_nan() && self.decode(self.encode(value)).to_bits() == value.to_bits()
    }
}

#[derive(Default)]
pub struct Writer {
    pub entries: Vec<Entry>,
    pub bytes: Vec<u8>,
}

impl Writer {
    pub fn put<T: Copy + Into<f64>>(&mut self, name: &str, values: &[T]) -> Result<()> {
        let values = || values.iter().map(|&value| value.into());
        let narrow =
            Element::NARROW.into_iter().find(|kind| values().all(|value| kind.holds(value)));
        let element = narrow.unwrap_or(Element::F64);
        memory::reserve(&mut self.bytes, values().len().saturating_mul(element.size()))?;
        for value in values() {
            self.bytes.extend_from_slice(&element.encode(value).to_le_bytes()[..element.size()]);
        }
        self.entries.push(Entry(name.to_owned(), element, values().len() as u32));
        Ok(())
    }
}

/// Hands each array out once, so that a small file cannot ask for much memory.
pub struct Reader<'a> {
    /// In order of name; `None` once taken.
    arrays: Vec<(String, Element, Option<&'a [u8]>)>,
}

impl<'a> Reader<'a> {
    pub fn new(entries: Vec<Entry>, mut bytes: &'a [u8]) -> Result<Self> {
        let mut arrays = Vec::new();
        for Entry(name, element, length) in entries {
            let size = (length as usize).saturating_mul(element.size());
            let own = bytes.split_off(..size).ok_or_else(|| broken(&name))?;
            arrays.push((name, element, Some(own)));
        }
        if !bytes.is_empty() {
            return Err(damaged("it is longer than its header says"));
        }
        num::sort_by(&mut arrays, |first, second| first.0.cmp(&second.0));
        Ok(Self { arrays })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.arrays.iter().map(|(name, ..)| name.as_str())
    }

    /// Finite numbers.
    pub fn doubles(&mut self, name: &str) -> Result<Vec<f64>> {
        self.take(name, |value| value.is_finite().then_some(value))
    }

    /// Finite numbers in single precision.
    pub fn singles(&mut self, name: &str) -> Result<Vec<f32>> {
        self.take(name, |value| Some(value as f32).filter(|single| single.is_finite()))
    }

    pub fn integers(&mut self, name: &str) -> Result<Vec<u32>> {
        self.take(name, |value| Some(value as u32).filter(|&whole| f64::from(whole) == value))
    }

    /// An array whose every value `convert` accepts.
    pub fn take<T>(&mut self, name: &str, convert: impl Fn(f64) -> Option<T>) -> Result<Vec<T>> {
        let found = self.arrays.binary_search_by(|(known, ..)| known.as_str().cmp(name));
        let (_, element, bytes) = &mut self.arrays[found.map_err(|_| broken(name))?];
        let bytes = bytes.take().ok_or_else(|| broken(name))?;
        let mut values = memory::with_capacity(bytes.len() / element.size())?;
        let mut buffer = [0.0; BLOCK];
        for block in bytes.chunks(BLOCK * element.size()) {
            for &value in decode(*element, block, &mut buffer) {
                values.push(convert(value).ok_or_else(|| broken(name))?);
            }
        }
        Ok(values)
    }
}

const BLOCK: usize = 512;

fn decode<'a>(element: Element, bytes: &[u8], out: &'a mut [f64]) -> &'a [f64] {
    fn each<const SIZE: usize>(element: Element, bytes: &[u8], out: &mut [f64]) {
        for (out, bytes) in out.iter_mut().zip(bytes.as_chunks::<SIZE>().0) {
            let mut wide = [0; 8];
            wide[..SIZE].copy_from_slice(bytes);
            *out = element.decode(u64::from_le_bytes(wide));
        }
    }
    match element.size() {
        1 => each::<1>(element, bytes, out),
        2 => each::<2>(element, bytes, out),
        4 => each::<4>(element, bytes, out),
        _ => each::<8>(element, bytes, out),
    }
    &out[..bytes.len() / element.size()]
}

fn broken(name: &str) -> Error {
    damaged(format_args!("its array \"{name}\" is missing or broken"))
}
