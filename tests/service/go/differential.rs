//! Generated functions must do in the translation what they do natively.

use std::fmt::Write;

use rand::prelude::*;

use super::{IMAGE, check, outcome};
use crate::support::{Tree, in_an_image};

const FUNCTIONS: usize = 40;
const RUNS: usize = 3;
const TYPES: [&str; 8] = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int", "uint64"];

struct Generator {
    random: StdRng,
    /// The type of the variables `a`, `b` and `c`.
    typed: &'static str,
    /// The functions before this one can be called.
    number: usize,
}

impl Generator {
    fn pick(&mut self, among: &[&'static str]) -> &'static str {
        among.choose(&mut self.random).unwrap()
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&["a", "b", "c"])
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.variable().into();
        }
        let (typed, left, right) = (self.typed, self.expression(depth - 1), self.expression(depth - 1));
        match self.random.random_range(0..24) {
            0..=7 => format!("({left} {} {right})", self.pick(&["+", "-", "*", "&", "|", "^", "&^"])),
            8..=9 => format!(
                "({left} {} {})",
                self.pick(&["+", "-", "*", "/", "%", "^"]),
                self.pick(&["1", "3", "'a'", "127", "limit"])
            ),
            10..=11 => format!("({left} {} ({right} | 1))", self.pick(&["/", "%"])),
            12..=14 => format!("({left} {} ({}({right}) & 71))", self.pick(&["<<", ">>"]), self.pick(&TYPES)),
            15..=17 => format!("{typed}({}({left}) >> 1)", self.pick(&TYPES)),
            18 => format!("({}{left})", self.pick(&["-", "^"])),
            19 => format!("{}({left}, {right})", self.pick(&["min", "max"])),
            20 => format!("{typed}(len(s))"),
            21 => format!("{typed}(s[uint8({left})%3])"),
            22 if self.number > 0 => {
                format!(
                    "{typed}(f{}(int({left}), int({right}), s))",
                    self.random.random_range(0..self.number.min(4))
                )
            }
            _ => left,
        }
    }

    fn condition(&mut self) -> String {
        let test = format!(
            "{} {} {}",
            self.expression(1),
            self.pick(&["<", "<=", ">", ">=", "==", "!="]),
            self.variable()
        );
        match self.random.random_range(0..4) {
            0 => format!("{test} {} !({})", self.pick(&["&&", "||"]), self.condition()),
            _ => test,
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let (typed, variable, value) = (self.typed, self.variable(), self.expression(2));
        let inner = |generator: &mut Self| generator.statement(depth - 1);
        match self.random.random_range(0..if depth == 0 { 7 } else { 13 }) {
            0..=2 => format!("{variable} = {value}"),
            3 => format!("s = append(s[:len(s):len(s)], byte({value}))"),
            4 => format!(
                "if len(s) > {} {{ s = s[1:]; s[0] = byte({value}) }}",
                self.random.random_range(1..4)
            ),
            5 => format!("{variable} += {typed}(copy(s[1:], s))"),
            6 => format!(
                "{{ p := pair{{1, 2}}; q := &p; r := p; q[uint8({value})%2] += 5; {variable} ^= {typed}(p[0] - r[1]) }}"
            ),
            7..=8 => format!("if {} {{ {} }} else {{ {} }}", self.condition(), inner(self), inner(self)),
            9 => format!(
                "switch uint8({value}) % 4 {{ case 0, 2: {}; fallthrough; case 1: {}; default: c++ }}",
                inner(self),
                inner(self)
            ),
            10 => format!(
                "for at := range 3 {{ if {} {{ {} }}; {}; a += {typed}(at) }}",
                self.condition(),
                self.pick(&["break", "continue", "return int(b)"]),
                inner(self)
            ),
            11 => format!(
                "for at, each := range {} {{ {variable} += {typed}(each) * {typed}(at) }}",
                self.pick(&["s", "string(s)"])
            ),
            _ => format!("func() {{ {variable} = {value} }}()"),
        }
    }

    fn function(&mut self, number: usize) -> String {
        (self.number, self.typed) = (number, self.pick(&TYPES));
        let (typed, body) = (self.typed, Vec::from_iter((0..3).map(|_| self.statement(2))).join("\n"));
        format!(
            "func f{number}(x, y int, s []byte) int {{\na, b, c := {typed}(x), {typed}(y), {typed}(len(s))\n{body}\n\
             for _, each := range s {{ c = c*3 + {typed}(each) }}\nreturn int(a) ^ int(b)<<3 ^ int(c)<<7\n}}\n"
        )
    }

    fn arguments(&mut self) -> ([i64; 2], Vec<u8>) {
        let edges = [0, 1, -1, 127, 128, -32768, i64::from(i32::MAX), i64::MIN, i64::MAX];
        let mut number = || {
            if self.random.random() { self.random.random() } else { *edges.choose(&mut self.random).unwrap() }
        };
        ([number(), number()], (0..self.random.random_range(2..6)).map(|_| self.random.random()).collect())
    }
}

#[test]
fn generated_functions_give_the_same_results_and_panics() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator { random: StdRng::seed_from_u64(seed), typed: "", number: 0 };
    let mut code = "package main\nconst limit = 100\ntype pair [2]int8\n".to_owned();
    code.extend((0..FUNCTIONS).map(|number| generator.function(number)));
    let runs = Vec::from_iter((0..FUNCTIONS * RUNS).map(|run| (run / RUNS, generator.arguments())));
    let bytes =
        |bytes: &[u8]| format!("[]byte{{{}}}", Vec::from_iter(bytes.iter().map(u8::to_string)).join(", "));
    let calls = runs.iter().map(|(number, ([x, y], s))| {
        format!("show(func() int {{ return f{number}({x}, {y}, {}) }})\n", bytes(s))
    });
    let main = format!(
        "package main\nfunc show(call func() int) {{ defer func() {{ if recover() != nil {{ println(\"panic\") }} }}(); println(call()) }}\nfunc main() {{\n{}}}\n",
        String::from_iter(calls)
    );
    let module = Tree::default().with("go.mod", "module generated\ngo 1.22\n").with("code.go", &code);
    let script = "cp -rs /opt/go-cache /tmp/cache; rm /tmp/cache/trim.txt; GOCACHE=/tmp/cache CGO_ENABLED=0 go run . 2>&1 || true";
    let printed = in_an_image(IMAGE, module.clone().with("main.go", main).folder().path(), script);
    let natively = Vec::from_iter(printed.lines());
    assert_eq!(natively.len(), runs.len(), "{printed}");

    // Z3 computes each first run, since a premise gives its numbers. The translator computes the others itself.
    let (mut lemmas, mut panics) = ("package main\n".to_owned(), 0);
    let mut expected = Vec::new();
    for (run, ((number, ([x, y], s)), result)) in runs.iter().zip(natively).enumerate() {
        panics += usize::from(result == "panic");
        if result == "panic" && panics > 3 {
            continue;
        }
        let (s, value) = (bytes(s), result.parse::<i64>().unwrap_or_default());
        let literal = match run % RUNS {
            0 => format!(
                "func(x, y int) bool {{ if x != {x} || y != {y} {{ return true }}; return f{number}(x, y, {s}) == {value} }}"
            ),
            _ => format!("func() bool {{ return f{number}({x}, {y}, {s}) == {value} }}"),
        };
        writeln!(lemmas, "// reqproof:lemma run_{run} {literal}").unwrap();
        expected.push((
            format!("module/go/run_{run}"),
            if result == "panic" { "property_fails" } else { "solver-checked" },
        ));
    }
    let (results, _) = check(&module.with("lemmas.go", &lemmas));
    assert!(results.len() == expected.len() && expected.len() > FUNCTIONS * 2, "{results:?}");
    for (statement, expected) in expected {
        let result = results.iter().find(|it| it["statement"] == statement).unwrap();
        let is_a_panic =
            result["diagnostics"][0]["message"].as_str().is_none_or(|it| it.starts_with("panic: "));
        assert!(outcome(result) == expected && is_a_panic, "{result:#}\n{code}{lemmas}");
    }
}
