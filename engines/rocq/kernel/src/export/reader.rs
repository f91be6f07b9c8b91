//! Numbers, lists and texts.

use std::ops::Range;

use crate::fault::{Result, malformed};

#[derive(Clone)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline]
    pub fn nat(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.bytes.get(self.position).ok_or_else(|| malformed("it ends too soon"))?;
            self.position += 1;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 && (shift < 63 || byte < 2) {
                return Ok(value);
            }
        }
        Err(malformed("a number is too large"))
    }

    pub fn int(&mut self) -> Result<i64> {
        self.nat().map(|nat| (nat >> 1) as i64 ^ -((nat & 1) as i64))
    }

    #[inline]
    pub fn below(&mut self, limit: usize) -> Result<u32> {
        let value = u32::try_from(self.nat()?).ok().filter(|value| (*value as usize) < limit);
        value.ok_or_else(|| malformed("a number is out of range"))
    }

    /// A count or an index. Sums of a few do not overflow.
    #[inline]
    pub fn small(&mut self) -> Result<u32> {
        self.below(1 << 28)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.below(2)? == 1)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.position..].get(..length).ok_or_else(|| malformed("it ends too soon"))?;
        self.position += length;
        Ok(taken)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.below(usize::MAX)?;
        self.take(length as usize)
    }

    /// Where the next `bytes` lie.
    pub fn skip_bytes(&mut self) -> Result<Range<usize>> {
        let length = self.bytes()?.len();
        Ok(self.position - length..self.position)
    }

    pub fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| malformed("a text is not UTF-8"))
    }

    /// The length of a list. Each item takes a byte or more, which bounds what a few bytes can make us allocate.
    pub fn length(&mut self) -> Result<usize> {
        Ok(self.below(self.bytes.len() - self.position)? as usize)
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.length()?).map(|_| item(self)).collect()
    }

    pub fn finish(&self) -> Result<()> {
        if self.position == self.bytes.len() { Ok(()) } else { Err(malformed("bytes are left over")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_at_most_64_bits() {
        let ending_in = |last| Reader::new(&[&[0xff; 9][..], &[last]].concat()).nat().ok();
        assert_eq!([1, 2, 3].map(ending_in), [Some(u64::MAX), None, None]);
    }

    #[test]
    fn signed_numbers_alternate() {
        assert_eq!([0, 1, 2, 5].map(|byte| Reader::new(&[byte]).int().unwrap()), [0, -1, 1, -3]);
    }
}
