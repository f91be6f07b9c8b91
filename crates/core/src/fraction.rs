use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;
use serde_with::{DeserializeFromStr, SerializeDisplay};

const MAX_DIGITS: usize = 1000;

/// A bound, such as `1/1000`. It is never reduced, since a theorem states it as it is written.
#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Fraction {
    numerator: BigUint,
    denominator: BigUint,
}

impl Fraction {
    pub fn numerator(&self) -> &BigUint {
        &self.numerator
    }

    /// A bound of 1 or more holds of any two programs.
    pub fn is_trivial(&self) -> bool {
        self.numerator >= self.denominator
    }

    /// Never zero.
    pub fn denominator(&self) -> &BigUint {
        &self.denominator
    }
}

fn natural(text: &str) -> Option<BigUint> {
    let canonical = text.bytes().all(|b| b.is_ascii_digit()) && (text == "0" || !text.starts_with('0'));
    (canonical && text.len() <= MAX_DIGITS).then(|| text.parse().ok())?
}

impl FromStr for Fraction {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (above, below) = text.split_once('/').unwrap_or((text, "1"));
        match (natural(above.trim()), natural(below.trim())) {
            (Some(numerator), Some(denominator)) if denominator != BigUint::ZERO => {
                Ok(Self { numerator, denominator })
            }
            _ => Err(format!(
                "the bound \"{text:.60}\" is not a fraction such as 0 or 1/1000 \
                 (whole numbers of up to {MAX_DIGITS} digits, with no leading zero)"
            )),
        }
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.denominator == BigUint::ONE {
            self.numerator.fmt(f)
        } else {
            write!(f, "{}/{}", self.numerator, self.denominator)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_are_kept_as_written() {
        for text in ["0", "7", "2/4", "1/340282366920938463463374607431768211456"] {
            assert_eq!(text.parse::<Fraction>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "0.5", "1/0", "-1/2", "+1", "01", "1_0", "1/2/3", "1e-3", "1/", "1). Axiom"] {
            assert!(text.parse::<Fraction>().is_err(), "{text}");
        }
    }
}
