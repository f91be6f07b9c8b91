use proptest::prelude::*;

use super::Literal::{Float, Int};
use super::*;

const MAX: u64 = (1 << 63) - 1;
/// The least signed integer.
const MIN: u64 = 1 << 62;
const TINY: f64 = 5e-324;

fn scalar(name: &str) -> ScalarOp {
    match name.parse() {
        Ok(Operation::Scalar(op)) => op,
        other => panic!("{name} is {other:?}"),
    }
}

/// The answer as Rocq would print it, so that constructors are checked by name.
fn answer(name: &str, arguments: &[Literal]) -> String {
    let literal = |literal| match literal {
        Int(n) => n.to_string(),
        Float(x) => format!("{x:?}"),
        Literal::String(bytes) => format!("'{}'", bytes.escape_ascii()),
    };
    let constructors = scalar(name).signature().1.constructors();
    match scalar(name).apply(arguments).unwrap() {
        Answer::Literal(only) => literal(only),
        Answer::Constant(index) => constructors[index as usize].into(),
        Answer::Carry(carry, n) => format!("{} {n}", constructors[usize::from(carry)]),
        Answer::Pair(first, second) => format!("({}, {})", literal(first), literal(second)),
    }
}

fn text(text: &str) -> Literal {
    Literal::String(text.as_bytes().into())
}

#[test]
fn integers_at_their_edges() {
    let cases: &[(&str, &[u64], &str)] = &[
        ("head0", &[0], "63"),
        ("head0", &[1], "62"),
        ("head0", &[MAX], "0"),
        ("tail0", &[0], "63"),
        ("tail0", &[MIN], "62"),
        ("add", &[MAX, 2], "1"),
        ("sub", &[0, 1], "9223372036854775807"),
        ("mul", &[MAX, MAX], "1"),
        ("div", &[7, 0], "0"),
        ("div", &[MAX, MIN], "1"),
        ("mod", &[7, 0], "7"),
        ("divs", &[MIN, MAX], "4611686018427387904"),
        ("divs", &[MAX - 6, 2], "9223372036854775805"),
        ("divs", &[MAX, 0], "0"),
        ("mods", &[MAX - 6, 2], "9223372036854775807"),
        ("mods", &[MIN, MAX], "0"),
        ("mods", &[MAX, 0], "9223372036854775807"),
        ("lsl", &[3, 62], "4611686018427387904"),
        ("lsl", &[1, 64], "0"),
        ("lsr", &[MAX, 62], "1"),
        ("lsr", &[MAX, MAX], "0"),
        ("asr", &[MIN, 62], "9223372036854775807"),
        ("asr", &[MAX, 63], "0"),
        ("land", &[6, 3], "2"),
        ("lor", &[6, 3], "7"),
        ("lxor", &[6, 3], "5"),
        ("addc", &[MAX, 0], "C0 9223372036854775807"),
        ("addc", &[MAX, 1], "C1 0"),
        ("addcarryc", &[MAX, MAX], "C1 9223372036854775807"),
        ("addcarryc", &[0, 0], "C0 1"),
        ("subc", &[1, 1], "C0 0"),
        ("subc", &[0, MAX], "C1 1"),
        ("subcarryc", &[0, MAX], "C1 0"),
        ("subcarryc", &[2, 1], "C0 0"),
        ("mulc", &[MAX, MAX], "(9223372036854775806, 1)"),
        ("diveucl", &[7, 0], "(0, 7)"),
        ("div21", &[1, 1, 2], "(4611686018427387904, 1)"),
        ("div21", &[2, 1, 2], "(0, 0)"),
        ("div21", &[0, 1, 0], "(0, 0)"),
        ("addmuldiv", &[0, 5, MAX], "5"),
        ("addmuldiv", &[1, 5, MAX], "11"),
        ("addmuldiv", &[63, 5, 9], "9"),
        ("addmuldiv", &[64, 5, 9], "0"),
        ("addmuldiv", &[MAX, 5, MAX], "0"),
        ("eq", &[MAX, MAX], "true"),
        ("lt", &[MAX, 0], "false"),
        ("lt", &[0, 0], "false"),
        ("lt", &[0, MAX], "true"),
        ("lts", &[MIN, MIN], "false"),
        ("le", &[0, 0], "true"),
        ("lts", &[MAX, 0], "true"),
        ("les", &[MIN - 1, MIN], "false"),
        ("compare", &[MIN, 1], "Gt"),
        ("compares", &[MIN, 1], "Lt"),
    ];
    for (name, arguments, expected) in cases {
        let arguments: Vec<_> = arguments.iter().copied().map(Int).collect();
        assert_eq!(answer(&format!("int63_{name}"), &arguments), *expected, "{name} {arguments:?}");
    }
}

#[test]
fn floats_at_their_edges() {
    let cases: &[(&str, &[Literal], &str)] = &[
        ("opp", &[Float(0.0)], "-0.0"),
        ("abs", &[Float(-0.0)], "0.0"),
        ("eq", &[Float(0.0), Float(-0.0)], "true"),
        ("eq", &[Float(f64::NAN), Float(f64::NAN)], "false"),
        ("equal", &[Float(0.0), Float(-0.0)], "false"),
        ("equal", &[Float(f64::NAN), Float(-f64::NAN)], "true"),
        ("lt", &[Float(-0.0), Float(0.0)], "false"),
        ("lt", &[Float(0.0), Float(TINY)], "true"),
        ("le", &[Float(f64::NAN), Float(0.0)], "false"),
        ("le", &[Float(0.0), Float(-0.0)], "true"),
        ("sub", &[Float(1.0), Float(0.25)], "0.75"),
        ("classify", &[Float(f64::NEG_INFINITY)], "NInf"),
        ("compare", &[Float(f64::NAN), Float(0.0)], "FNotComparable"),
        ("compare", &[Float(-0.0), Float(0.0)], "FEq"),
        ("compare", &[Float(TINY), Float(0.0)], "FGt"),
        ("classify", &[Float(-TINY)], "NSubn"),
        ("classify", &[Float(-0.0)], "NZero"),
        ("classify", &[Float(f64::MIN_POSITIVE)], "PNormal"),
        ("classify", &[Float(f64::INFINITY)], "PInf"),
        ("classify", &[Float(-f64::NAN)], "NaN"),
        ("add", &[Float(0.1), Float(0.2)], "0.30000000000000004"),
        ("sub", &[Float(f64::INFINITY), Float(f64::INFINITY)], "NaN"),
        ("mul", &[Float(-TINY), Float(0.5)], "-0.0"),
        ("div", &[Float(1.0), Float(-0.0)], "-inf"),
        ("sqrt", &[Float(-0.0)], "-0.0"),
        ("of_uint63", &[Int(MAX)], "9.223372036854776e18"),
        ("of_uint63", &[Int((1 << 53) + 1)], "9007199254740992.0"),
        ("normfr_mantissa", &[Float(-0.5)], "4503599627370496"),
        ("normfr_mantissa", &[Float(1.0)], "0"),
        ("frshiftexp", &[Float(-TINY)], "(-0.5, 1028)"),
        ("frshiftexp", &[Float(3.0)], "(0.75, 2103)"),
        ("frshiftexp", &[Float(f64::INFINITY)], "(inf, 0)"),
        ("ldshiftexp", &[Float(TINY), Int(2101 + 2097)], "8.98846567431158e307"),
        ("ldshiftexp", &[Float(TINY), Int(MAX)], "inf"),
        ("ldshiftexp", &[Float(f64::MIN), Int(0)], "-0.0"),
        ("ldshiftexp", &[Float(1.0), Int(2101 - 1075)], "0.0"),
        ("ldshiftexp", &[Float(1.0f64.next_up()), Int(2101 - 1075)], "5e-324"),
        ("next_up", &[Float(-TINY)], "-0.0"),
        ("next_up", &[Float(f64::MAX)], "inf"),
        ("next_down", &[Float(0.0)], "-5e-324"),
        ("next_down", &[Float(f64::INFINITY)], "1.7976931348623157e308"),
    ];
    for (name, arguments, expected) in cases {
        assert_eq!(answer(&format!("float64_{name}"), arguments), *expected, "{name} {arguments:?}");
    }
}

#[test]
fn strings_at_their_edges() {
    let cases: &[(&str, &[Literal], &str)] = &[
        ("make", &[Int(2), Int(256 + 97)], "'aa'"),
        ("length", &[text("")], "0"),
        ("get", &[text("ab"), Int(1)], "98"),
        ("get", &[text("ab"), Int(2)], "0"),
        ("sub", &[text("abc"), Int(1), Int(MAX)], "'bc'"),
        ("sub", &[text("abc"), Int(MAX), Int(1)], "''"),
        ("cat", &[text("a"), text("b")], "'ab'"),
        ("compare", &[text("b"), text("ab")], "Gt"),
        ("compare", &[text("a"), text("ab")], "Lt"),
    ];
    for (name, arguments, expected) in cases {
        assert_eq!(answer(&format!("string_{name}"), arguments), *expected, "{name} {arguments:?}");
    }
}

#[test]
fn what_would_be_too_long_is_cut_short() {
    let string = |name, arguments: &[Literal]| match scalar(name).apply(arguments) {
        Some(Answer::Literal(literal)) => literal,
        other => panic!("{other:?}"),
    };
    let longest = string("string_make", &[Int(MAX), Int(0)]);
    let joined = string("string_cat", &[text("a"), longest.clone()]);
    assert_eq!(answer("string_length", &[longest]), "16777211");
    assert_eq!(answer("string_length", &[joined]), "16777211");
    assert_eq!(Array::make(MAX, ()).length(), MAX_ARRAY_LENGTH);
}

#[test]
fn ill_typed_arguments_have_no_answer() {
    assert_eq!(scalar("int63_add").apply(&[Int(1)]), None);
    assert_eq!(scalar("int63_head0").apply(&[Int(1), Int(1)]), None);
    assert_eq!(scalar("float64_opp").apply(&[Int(1)]), None);
    assert_eq!(scalar("string_get").apply(&[Int(1), text("a")]), None);
    assert!("int63_type".parse::<Operation>().is_err());
}

#[test]
fn a_long_chain_of_versions_needs_no_deep_stack() {
    let first = Array::make(2, 0);
    let last = (1..=1_000_000).fold(first.clone(), |array, n| array.set(n % 2, n));
    assert_eq!(first.to_vec(), [0, 0]);
    assert_eq!(last.to_vec(), [1_000_000, 999_999]);
    drop(last);
    drop(first);
}

proptest! {
    #[test]
    fn every_version_of_an_array_keeps_its_items(steps: Vec<(prop::sample::Index, u8, u8)>) {
        let mut versions = vec![(Array::new(vec![1, 2, 3], 9), vec![1, 2, 3])];
        for (from, index, item) in steps {
            let (array, mut items) = from.get(&versions).clone();
            let index = usize::from(index % 4);
            prop_assert_eq!(array.get(index as u64), *items.get(index).unwrap_or(&9));
            if let Some(slot) = items.get_mut(index) {
                *slot = item;
            }
            versions.push((array.set(index as u64, item), items));
        }
        for (array, items) in versions {
            prop_assert_eq!((array.copy().to_vec(), array.default()), (items, 9));
        }
    }
}
