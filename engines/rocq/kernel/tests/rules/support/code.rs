//! The notation of `docs/export-format.md`. Pieces are joined with `+`.

use std::ops::Add;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Code {
    pub bytes: Vec<u8>,
    /// Within a node: where each subterm belongs, and its index. Distances are known only later.
    subterms: Vec<(usize, usize)>,
}

pub fn raw(bytes: &[u8]) -> Code {
    Code { bytes: bytes.into(), subterms: Vec::new() }
}

pub fn nat(value: impl TryInto<u64>) -> Code {
    let (mut rest, mut code) = (value.try_into().ok().unwrap(), Code::default());
    while rest >= 0x80 {
        code.bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    code.bytes.push(rest as u8);
    code
}

pub fn bytes(bytes: impl AsRef<[u8]>) -> Code {
    nat(bytes.as_ref().len()) + raw(bytes.as_ref())
}

pub fn list(items: impl IntoIterator<Item = Code>) -> Code {
    let items = Vec::from_iter(items);
    let length = nat(items.len());
    items.into_iter().fold(length, Add::add)
}

pub fn subterm(index: usize) -> Code {
    Code { bytes: Vec::new(), subterms: vec![(0, index)] }
}

pub fn file(head: Code, body: Code) -> Vec<u8> {
    (raw(b"PHEX\x01\0\0\0") + raw(&(head.bytes.len() as u32).to_le_bytes()) + head + body).bytes
}

impl Code {
    /// As the node with this index in its table.
    pub fn at(&self, index: usize) -> Self {
        let mut bytes = self.bytes.clone();
        for &(offset, subterm) in self.subterms.iter().rev() {
            bytes.splice(offset..offset, nat(index - subterm).bytes);
        }
        Self { bytes, subterms: Vec::new() }
    }
}

impl Add for Code {
    type Output = Self;

    fn add(mut self, next: Self) -> Self {
        let shift = self.bytes.len();
        self.subterms.extend(next.subterms.iter().map(|(offset, index)| (shift + offset, *index)));
        self.bytes.extend(next.bytes);
        self
    }
}
