//! The files that `goto-cc` writes, in version 6 of their format.
//!
//! A number takes seven bits a byte, lowest first. A text or a node is spelt out where it first comes, and then named by a number.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::node::{Node, Text, bytes_of};
use super::program::{Instruction, Kind, Program, Symbol};

const MAGIC: &[u8] = b"\x7fGBF";
const VERSION: u64 = 6;
/// Within a node, these come before each part, each named part, and the end.
const PART: u8 = b'S';
const NAMED: u8 = b'N';
const END: u8 = 0;
const ESCAPE: u8 = b'\\';

impl Program {
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(MAGIC).context("this is no goto program")?.iter();
        let (mut from, mut program) =
            (Reader { rest, texts: HashMap::new(), nodes: HashMap::new() }, Self::default());
        ensure!(from.number()? == VERSION, "the goto program is not of version {VERSION}");
        program.symbols.extend(from.list(Reader::symbol)?);
        program.bodies.extend(from.list(|from| Ok((from.spelt()?, from.list(Reader::instruction)?)))?);
        Ok(program)
    }

    pub fn write(&self) -> Vec<u8> {
        let mut to = Writer { bytes: MAGIC.into(), texts: HashMap::new(), nodes: HashMap::new() };
        to.number(VERSION);
        to.list(self.symbols.iter(), Writer::symbol);
        to.list(self.bodies.iter(), |to, (name, body)| {
            to.spelt(name);
            to.list(body.iter(), Writer::instruction);
        });
        to.bytes
    }
}

struct Reader<'a> {
    rest: std::slice::Iter<'a, u8>,
    texts: HashMap<u64, Text>,
    nodes: HashMap<u64, Node>,
}

impl Reader<'_> {
    fn byte(&mut self) -> Result<u8> {
        self.rest.next().copied().context("the goto program ends early")
    }

    fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        anyhow::bail!("a number is too large")
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn spelt(&mut self) -> Result<Text> {
        let mut text = String::new();
        loop {
            match self.byte()? {
                END => return Ok(text.into()),
                ESCAPE => text.push(self.byte()?.into()),
                byte => text.push(byte.into()),
            }
        }
    }

    fn text(&mut self) -> Result<Text> {
        let number = self.number()?;
        if !self.texts.contains_key(&number) {
            let text = self.spelt()?;
            self.texts.insert(number, text);
        }
        Ok(self.texts[&number].clone())
    }

    fn node(&mut self) -> Result<Node> {
        let number = self.number()?;
        if let Some(known) = self.nodes.get(&number) {
            return Ok(known.clone());
        }
        let (id, mut parts, mut named) = (self.text()?, Vec::new(), Vec::new());
        loop {
            match self.byte()? {
                PART => parts.push(self.node()?),
                NAMED => named.push((self.text()?, self.node()?)),
                END => return Ok(self.nodes.entry(number).or_insert(Node::new(id, parts, named)).clone()),
                other => anyhow::bail!("a node has a part of the kind {other}"),
            }
        }
    }

    fn symbol(&mut self) -> Result<(Text, Symbol)> {
        let (r#type, value, location, name) = (self.node()?, self.node()?, self.node()?, self.text()?);
        let names = [self.text()?, self.text()?, self.text()?, self.text()?];
        let (_unused, flags) = (self.number()?, self.number()?);
        Ok((name, Symbol { r#type, value, location, names, flags }))
    }

    fn instruction(&mut self) -> Result<Instruction> {
        Ok(Instruction {
            code: self.node()?,
            location: self.node()?,
            kind: Kind::from_repr(self.number()? as usize).context("an instruction is not one of C")?,
            condition: self.node()?,
            target: self.number()?,
            jumps_to: self.list(Self::number)?,
            labels: self.list(Self::text)?,
        })
    }
}

struct Writer {
    bytes: Vec<u8>,
    texts: HashMap<Text, u64>,
    nodes: HashMap<usize, u64>,
}

impl Writer {
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.number(items.len() as u64);
        items.for_each(|item| write(self, item));
    }

    fn spelt(&mut self, text: &str) {
        for byte in bytes_of(text) {
            self.bytes.extend([END, ESCAPE].contains(&byte).then_some(ESCAPE).into_iter().chain([byte]));
        }
        self.bytes.push(END);
    }

    fn text(&mut self, text: &Text) {
        let next = self.texts.len() as u64;
        let number = *self.texts.entry(text.clone()).or_insert(next);
        self.number(number);
        if number == next {
            self.spelt(text);
        }
    }

    fn node(&mut self, node: &Node) {
        let next = self.nodes.len() as u64;
        let number = *self.nodes.entry(node.address()).or_insert(next);
        self.number(number);
        if number != next {
            return;
        }
        self.text(&node.id);
        for part in &node.parts {
            self.bytes.push(PART);
            self.node(part);
        }
        for (name, part) in &node.named {
            self.bytes.push(NAMED);
            self.text(name);
            self.node(part);
        }
        self.bytes.push(END);
    }

    fn symbol(&mut self, (name, symbol): (&Text, &Symbol)) {
        [&symbol.r#type, &symbol.value, &symbol.location].into_iter().for_each(|node| self.node(node));
        [name].into_iter().chain(&symbol.names).for_each(|text| self.text(text));
        self.number(0);
        self.number(symbol.flags);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.node(&instruction.code);
        self.node(&instruction.location);
        self.number(instruction.kind as u64);
        self.node(&instruction.condition);
        self.number(instruction.target);
        self.list(instruction.jumps_to.iter().copied(), Self::number);
        self.list(instruction.labels.iter(), Self::text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_is_read_again_and_no_part_of_it_is() {
        let shared = Node::leaf("a\0b\\\u{ff}");
        let node = Node::new("+", vec![shared.clone(), shared.clone()], vec![("type".into(), shared)]);
        let instruction = Instruction {
            kind: Kind::Call,
            code: node.clone(),
            condition: node.clone(),
            location: node,
            target: 1 << 40,
            jumps_to: vec![127, 128],
            labels: vec!["type".into()],
        };
        let bytes =
            Program { bodies: [("f".into(), vec![instruction])].into(), ..Program::default() }.write();
        let read = Program::read(&bytes).unwrap();
        assert_eq!(read.bodies["f"][0].code.text("type"), "a\0b\\\u{ff}");
        assert_eq!(read.write(), bytes);
        assert!((0..bytes.len()).all(|length| Program::read(&bytes[..length]).is_err()));
    }
}
