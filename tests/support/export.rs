//! Writes small exports by hand, as `docs/export-format.md` has them.

/// A term with no subterms. A name is the library's and the declaration's.
#[derive(Clone, Copy)]
pub enum Term {
    Prop,
    /// At one of the file's two levels.
    Type(u8),
    Constant(&'static str, &'static str),
    /// The file's own declaration at this index.
    Own(u8),
    Inductive(&'static str, &'static str),
    /// The first of that inductive type.
    Constructor(&'static str, &'static str),
}

#[derive(Clone)]
pub struct Export {
    library: String,
    requires: Vec<String>,
    /// Whether the file's first level is below its second.
    is_ordered: bool,
    foreign: Vec<(&'static str, &'static str)>,
    declarations: Vec<Vec<u8>>,
}

impl Export {
    pub fn new(library: &str, requires: &[&str]) -> Self {
        let requires = requires.iter().map(ToString::to_string).collect();
        Self {
            library: library.into(),
            requires,
            is_ordered: false,
            foreign: Vec::new(),
            declarations: Vec::new(),
        }
    }

    pub fn with_ordered_levels(self) -> Self {
        Self { is_ordered: true, ..self }
    }

    pub fn define(mut self, name: &str, of_type: Term, body: Term) -> Self {
        let mut uses = Vec::new();
        let (of_type, body) = (self.node(of_type, &mut uses), self.node(body, &mut uses));
        self.declare(name, uses, of_type, [vec![1], list([body]), vec![1]].concat())
    }

    pub fn primitive(mut self, name: &str, of_type: Term, primitive: &str) -> Self {
        let mut uses = Vec::new();
        let of_type = self.node(of_type, &mut uses);
        self.declare(name, uses, of_type, [vec![3], bytes(primitive)].concat())
    }

    fn declare(mut self, name: &str, uses: Vec<Vec<u8>>, of_type: Vec<u8>, definition: Vec<u8>) -> Self {
        let (checked, unsealed_constant, monomorphic, relevant) = (vec![0], vec![0, 0], vec![0; 4], vec![2]);
        let content = [
            checked,
            list(uses),
            unsealed_constant,
            monomorphic,
            relevant,
            list([of_type]),
            vec![0],
            definition,
        ];
        let (visible, no_strategies) = (vec![0], bytes([0]));
        self.declarations.push([bytes(name), visible, no_strategies, bytes(content.concat())].concat());
        self
    }

    /// Adds what it names to `uses`.
    fn node(&mut self, term: Term, uses: &mut Vec<Vec<u8>>) -> Vec<u8> {
        let mut foreign = |library, name| {
            if !self.foreign.contains(&(library, name)) {
                self.foreign.push((library, name));
            }
            2 * self.foreign.iter().position(|known| *known == (library, name)).unwrap() as u8 + 1
        };
        let (tag, reference, indices) = match term {
            Term::Prop => return vec![1, 1],
            Term::Type(level) => return vec![1, 2, 1, 2 * level + 2, 0],
            Term::Own(index) => (7, 2 * index, 0),
            Term::Constant(library, name) => (7, foreign(library, name), 0),
            Term::Inductive(library, name) => (8, foreign(library, name), 1),
            Term::Constructor(library, name) => (9, foreign(library, name), 2),
        };
        uses.push(vec![reference]);
        let empty_instance = vec![0, 0];
        [vec![tag, uses.len() as u8 - 1], vec![0; indices], empty_instance].concat()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut owners = vec![self.library.as_str()];
        let foreign = list(self.foreign.iter().map(|(library, name)| {
            let owner = owners.iter().position(|owner| owner == library).unwrap_or(owners.len());
            owners.extend((owner == owners.len()).then_some(*library));
            [nat(owner), bytes(name)].concat()
        }));
        let (levels, none) = (list([vec![0, 0], vec![0, 1]]), || vec![0]);
        let constraints = list(self.is_ordered.then(|| vec![2, 1, 4]));
        let (requires, owners) = (list(self.requires.iter().map(bytes)), list(owners.iter().map(bytes)));
        let head = [bytes(&self.library), requires, owners, levels, none(), constraints, none()].concat();
        let start = [*b"PHEX", 1_u32.to_le_bytes(), (head.len() as u32).to_le_bytes()].concat();
        [start, head, foreign, list(self.declarations.clone()), none()].concat()
    }
}

fn nat(number: usize) -> Vec<u8> {
    if number < 0x80 { vec![number as u8] } else { [vec![number as u8 | 0x80], nat(number >> 7)].concat() }
}

fn bytes(content: impl AsRef<[u8]>) -> Vec<u8> {
    [&nat(content.as_ref().len()), content.as_ref()].concat()
}

fn list(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let items = Vec::from_iter(items);
    [nat(items.len()), items.concat()].concat()
}
