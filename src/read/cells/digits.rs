//! Joins digits into numbers, sixteen bytes at a time.

use std::hint::black_box;

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u16x8, u32x4};

/// A cell and the bytes after it.
pub type Window = [u8; 32];

/// Which bytes of a window make a number, with the units last. Any other position counts as 0.
pub type Picks = [u8x16; 2];

/// The constants of the work, which V8 would otherwise build anew for each cell.
#[derive(Clone, Copy)]
pub struct Digits {
    zero: u8x16,
    nine: u8x16,
    sixteen: u8x16,
    tens: u16x8,
    hundreds: i16x8,
    ten_thousands: i16x8,
}

impl Digits {
    #[inline(always)]
    pub fn new() -> Self {
        let with_units = |scale: u32| cast(u32x4::splat(1 << 16 | scale));
        black_box(Self {
            zero: u8x16::splat(b'0'),
            nine: u8x16::splat(9),
            sixteen: u8x16::splat(16),
            tens: u16x8::splat(10 << 8 | 1),
            hundreds: with_units(100),
            ten_thousands: with_units(10_000),
        })
    }

    /// A mask of the bytes that are digits.
    #[inline(always)]
    pub fn find(&self, bytes: u8x16) -> u8x16 {
        let values = bytes - self.zero;
        values.min(self.nine).simd_eq(values)
    }

    /// Each digit's value. Signs, points and zero bytes come to 0.
    #[inline(always)]
    pub fn values(&self, bytes: u8x16) -> u8x16 {
        bytes.saturating_sub(self.zero)
    }

    /// The number that each eight of the values make.
    #[inline(always)]
    pub fn join(&self, [first, second]: [u8x16; 2]) -> i32x4 {
        let fours = |values: u8x16| {
            let twos = (cast::<_, u16x8>(values) * self.tens) >> 8u32;
            twos.cast_signed().dot(self.hundreds)
        };
        i16x8::from_i32x8_saturate(cast([fours(first), fours(second)])).dot(self.ten_thousands)
    }

    /// The number that up to nineteen picked digits make.
    #[inline(always)]
    pub fn pick(&self, window: &Window, [first, second]: Picks) -> u64 {
        let [low, high]: [u8x16; 2] = cast(*window);
        let values = |picks: u8x16| {
            self.values(low.shuffle_zeroing(picks) | high.shuffle_zeroing(picks - self.sixteen))
        };
        let [_, top, middle, last]: [u32; 4] = cast(self.join([values(first), values(second)]));
        (u64::from(top) * 100_000_000 + u64::from(middle)) * 100_000_000 + u64::from(last)
    }
}
