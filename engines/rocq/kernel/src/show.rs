//! A short sketch of a value, for messages.

use std::fmt::Write;

use crate::eval::Mode;
use crate::fault::Result;
use crate::machine::Machine;
use crate::primitive::Literal;
use crate::term::Constructor;
use crate::universe::{Level, Quality, Sort};
use crate::value::{Kind, Shape, Val};

/// Of text, after which the rest is left out.
const LENGTH: usize = 400;
/// For the evaluation that showing needs.
const FUEL: u64 = 100_000;

struct Sketch<'m, 'e> {
    machine: &'m Machine<'e>,
    text: String,
    variables: Vec<Val>,
}

impl Machine<'_> {
    pub fn show(&self, value: &Val) -> String {
        let fuel = self.environment.fuel.replace(FUEL);
        let mut sketch = Sketch { machine: self, text: String::new(), variables: Vec::new() };
        if sketch.value(value, false).is_err() || sketch.text.len() > LENGTH {
            sketch.text.truncate(sketch.text.floor_char_boundary(LENGTH));
            sketch.text.push_str("...");
        }
        self.environment.fuel.set(fuel);
        sketch.text
    }
}

impl Sketch<'_, '_> {
    fn value(&mut self, value: &Val, is_argument: bool) -> Result<()> {
        if self.text.len() > LENGTH {
            return Ok(());
        }
        let value = self.machine.force(value, Mode::Folded)?;
        let is_compound = match &value.kind {
            Kind::Built { fields, .. } => !fields.is_empty(),
            kind => matches!(kind, Kind::Product { .. }) || !value.spine().1.is_empty(),
        };
        let (open, close) = if is_argument && is_compound { ("(", ")") } else { ("", "") };
        self.text.push_str(open);
        let arguments = self.head(value.spine().0)?;
        for argument in arguments.iter().chain(value.spine().1) {
            self.text.push(' ');
            self.value(argument, true)?;
        }
        self.text.push_str(close);
        Ok(())
    }

    /// Gives the parts that follow it like arguments.
    fn head(&mut self, head: &Val) -> Result<Vec<Val>> {
        let environment = self.machine.environment;
        let name = |it: &Constructor| {
            Ok::<_, Box<_>>(environment.inductive(it.of)?.constructor(it.index)?.name.clone())
        };
        let (text, parts) = match (&head.kind, head.shape()) {
            (Kind::Product { mark, domain, codomain }, _) => {
                let variable = Val::variable(*mark);
                let name = self.variable(&variable);
                let _ = write!(self.text, "forall {name} : ");
                self.value(domain, false)?;
                (",".into(), vec![self.machine.codomain(domain, codomain, variable)])
            }
            (Kind::Sort(sort), _) => (self.sort(sort), vec![]),
            (Kind::Built { constructor, fields, .. }, _) => (name(constructor)?, fields.to_vec()),
            (Kind::Literal(Literal::Int(value)), _) => (value.to_string(), vec![]),
            (Kind::Literal(Literal::Float(value)), _) => (value.to_string(), vec![]),
            (Kind::Literal(Literal::String(bytes)), _) => {
                (format!("{:.LENGTH$?}", String::from_utf8_lossy(bytes)), vec![])
            }
            (Kind::Array(_), _) => ("[| ... |]".into(), vec![]),
            (_, Some(Shape::Variable { .. })) => (self.variable(head), vec![]),
            (_, Some(Shape::Constant(global, _))) => (environment.name(*global).path, vec![]),
            (_, Some(Shape::Inductive(inductive, _))) => {
                (environment.inductive(*inductive)?.name.clone(), vec![])
            }
            (_, Some(Shape::Constructor(constructor, _))) => (name(constructor)?, vec![]),
            (_, Some(Shape::Fix(_))) => ("(fix ...)".into(), vec![]),
            (_, Some(Shape::Cofix(_))) => ("(cofix ...)".into(), vec![]),
            (_, Some(Shape::Match(..))) => ("(match ...)".into(), vec![]),
            (_, Some(Shape::Project(_, field, _))) => (format!("(field {} of ...)", field.index + 1), vec![]),
            _ => ("(fun ...)".into(), vec![]),
        };
        self.text.push_str(&text);
        Ok(parts)
    }

    fn variable(&mut self, variable: &Val) -> String {
        let known = self.variables.iter().position(|known| known.is(variable));
        self.variables.extend(known.is_none().then(|| variable.clone()));
        format!("x{}", known.unwrap_or(self.variables.len() - 1))
    }

    fn sort(&self, sort: &Sort) -> String {
        let part = |(level, more): (Level, u32)| {
            let level = self.machine.environment.libraries.show_level(level);
            if more == 0 { level } else { format!("{level}+{more}") }
        };
        let universe = Vec::from_iter(sort.universe().parts().take(10).map(part)).join(", ");
        match sort.quality() {
            Quality::SProp => "SProp".into(),
            Quality::Prop => "Prop".into(),
            Quality::Type if universe == "Set" => universe,
            Quality::Type => format!("Type@{{{universe}}}"),
            quality => {
                format!("Type@{{{}; {universe}}}", self.machine.environment.libraries.show_quality(quality))
            }
        }
    }
}
