//! The format's smallest parts: numbers, strings and lists.

use std::fmt::Display;
use std::ops::Range;

use crate::error::{Error, Result};

#[cold]
pub(super) fn damaged(cause: impl Display) -> Error {
    Error::BadSnapshot { cause: format!("it is damaged: {cause}") }
}

pub(super) trait Writer: Sized {
    /// Seven bits to a byte, lowest first.
    fn number(&mut self, number: u64);
    fn blob(&mut self, bytes: &[u8]);
    /// Bytes that are written in place, behind a length of fixed width.
    fn long_blob<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T;

    #[inline]
    fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    fn text(&mut self, text: &str) {
        self.blob(text.as_bytes());
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        write: impl Fn(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.count(items.len());
        items.for_each(|item| write(self, item));
    }

    /// Ascending stretches, each as its distance from the last and its length.
    fn stretches(&mut self, stretches: &[Range<usize>]) {
        self.count(stretches.len());
        let mut end = 0;
        for stretch in stretches {
            self.count(stretch.start - end);
            self.count(stretch.len());
            end = stretch.end;
        }
    }
}

impl Writer for Vec<u8> {
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.extend_from_slice(bytes);
    }

    fn long_blob<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.extend([0; 8]);
        let start = self.len();
        let outcome = write(self);
        let len = (self.len() - start) as u64;
        self[start - 8..start].copy_from_slice(&len.to_le_bytes());
        outcome
    }
}

/// The bytes still to be read. Nothing is allocated on the word of a length, only for what has been read.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(|| damaged("a length reaches past its end"))
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.take(N)?;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 && (shift < 63 || byte < 2) {
                return Ok(number);
            }
        }
        Err(damaged("a number has more than 64 bits"))
    }

    /// A number that must be below `limit`.
    #[inline]
    pub fn below(&mut self, limit: u64, what: &str) -> Result<u64> {
        let number = self.number()?;
        if number < limit { Ok(number) } else { Err(damaged(format_args!("{what} is out of range"))) }
    }

    #[inline]
    pub fn up_to(&mut self, most: usize, what: &str) -> Result<usize> {
        self.below(most as u64 + 1, what).map(|number| number as usize)
    }

    /// How many there are of something that takes at least a byte of what is left.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        self.up_to(self.0.len(), "a length")
    }

    pub fn flag(&mut self) -> Result<bool> {
        self.below(2, "a flag").map(|flag| flag == 1)
    }

    pub fn blob(&mut self) -> Result<&'a [u8]> {
        self.count().and_then(|len| self.take(len))
    }

    pub fn long_blob(&mut self) -> Result<&'a [u8]> {
        let len = u64::from_le_bytes(self.array()?);
        self.take(usize::try_from(len).unwrap_or(usize::MAX))
    }

    pub fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.blob()?).map_err(|_| damaged("a name is not UTF-8"))
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| read(self)).collect()
    }

    /// Ascending stretches of positions below `limit`.
    pub fn stretches(&mut self, limit: usize) -> Result<Vec<Range<usize>>> {
        let mut end = 0;
        self.list(|reader| {
            let start = end + reader.up_to(limit - end, "an entity's position")?;
            end = start + reader.up_to(limit - start, "an entity's position")?;
            Ok(start..end)
        })
    }
}
