//! Reads the language of [`super::syntax`]. A mistake in a test's source is a panic.

use std::rc::Rc;

use super::syntax::*;
use super::tokens::Tokens;

pub fn libraries(source: &str) -> Vec<Library> {
    let mut parser = Parser { tokens: Tokens::new(source), results: Vec::new() };
    std::iter::from_fn(|| parser.tokens.eat("Library").then(|| parser.library())).collect()
}

struct Parser<'s> {
    tokens: Tokens<'s>,
    /// Of the enclosing functions, for matches that have no return clause.
    results: Vec<Marked>,
}

fn name(name: &str) -> Term {
    Rc::new(Node::Name(name.into(), Instance::default()))
}

fn product(binders: &[Binder], result: &Marked) -> Marked {
    Marked { mark: result.mark.clone(), ty: Rc::new(Node::Product(binders.into(), result.ty.clone())) }
}

impl Parser<'_> {
    fn separated<T>(&mut self, by: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![item(self)];
        while self.tokens.eat(by) {
            items.push(item(self));
        }
        items
    }

    /// What follows `open`, up to `close`, if `open` is there.
    fn between<T>(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let inner = self.tokens.eat(open).then(|| inner(self))?;
        self.tokens.expect(close);
        Some(inner)
    }

    fn bracketed<T>(&mut self, item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        self.between("[", "]", |this| this.separated(",", item)).unwrap_or_default()
    }

    fn library(&mut self) -> Library {
        let (origin, name) = (self.tokens.word(), self.tokens.word());
        let (requires, constraints, declarations, aliases) = Default::default();
        let mut library = Library { origin, name, requires, constraints, declarations, aliases };
        loop {
            self.tokens.expect(".");
            if matches!(self.tokens.peek(), "Library" | "") {
                return library;
            } else if self.tokens.eat("Require") {
                library.requires = Some(self.tokens.words());
            } else if self.tokens.eat("Constraint") {
                library.constraints.extend(self.constraints());
            } else if self.tokens.eat("Alias") {
                let alias = self.tokens.word();
                self.tokens.expect(":=");
                library.aliases.push((alias, self.tokens.word()));
            } else {
                library.declarations.push(self.declaration());
            }
        }
    }

    fn declaration(&mut self) -> Declaration {
        let attributes = self.between("#[", "]", |this| this.separated(",", |this| this.tokens.words()));
        let (keyword, name, context) = (self.tokens.take(), self.tokens.word(), self.context());
        let kind = match keyword {
            "Inductive" | "CoInductive" => self.block(&name, keyword == "CoInductive"),
            "Fixpoint" | "CoFixpoint" => {
                let (of, body) = self.recursion(name.clone(), keyword == "CoFixpoint");
                Declared::Constant(of, Definition::Transparent(body))
            }
            "Unsupported" => Declared::Unsupported,
            _ => self.constant(keyword),
        };
        Declaration { name, attributes: attributes.unwrap_or_default(), context, kind }
    }

    fn constant(&mut self, keyword: &str) -> Declared {
        let (binders, result) = (self.binders(), self.typed());
        self.tokens.eat(":=");
        let definition = match keyword {
            "Axiom" => Definition::Assumed,
            "Primitive" => Definition::Primitive(self.tokens.word()),
            "Definition" => Definition::Transparent(self.body(&binders, &result)),
            "Theorem" => Definition::Opaque(self.context(), self.body(&binders, &result)),
            _ => panic!("`{keyword}` starts no declaration"),
        };
        Declared::Constant(product(&binders, &result), definition)
    }

    fn body(&mut self, binders: &[Binder], result: &Marked) -> Term {
        self.results.push(result.clone());
        let body = self.term();
        self.results.pop();
        Rc::new(Node::Function(binders.into(), body))
    }

    /// Only the first type states the parameters.
    fn block(&mut self, first: &str, is_coinductive: bool) -> Declared {
        let (parameters, mut first) = (self.binders(), Some(first.to_string()));
        let types = self.separated("with", |this| {
            let name = first.take().unwrap_or_else(|| this.tokens.word());
            let indices = this.between("[", "]", Self::binders).unwrap_or_default();
            let sort = this.typed().ty;
            let constructors =
                if this.tokens.eat(":=") { this.separated("|", Self::constructor) } else { Vec::new() };
            Inductive { name, indices, sort, constructors }
        });
        Declared::Block { is_coinductive, parameters, types }
    }

    fn constructor(&mut self) -> Constructor {
        Constructor { name: self.tokens.word(), fields: self.binders(), indices: self.bracketed(Self::term) }
    }

    fn context(&mut self) -> Context {
        let context = self.between("@{", "}", |this| {
            let mut bound = Instance { sorts: Vec::new(), levels: this.tokens.words() };
            if this.tokens.eat(";") {
                bound = Instance { sorts: bound.levels, levels: this.tokens.words() };
            }
            Context { bound, constraints: if this.tokens.eat("|") { this.constraints() } else { Vec::new() } }
        });
        context.unwrap_or_default()
    }

    fn constraints(&mut self) -> Vec<Constraint> {
        self.separated(",", |this| [this.tokens.word(), this.tokens.take().into(), this.tokens.word()])
    }

    fn mark(&mut self) -> String {
        self.between("[", "]", |this| this.tokens.word()).unwrap_or("Type".into())
    }

    fn typed(&mut self) -> Marked {
        self.tokens.expect(":");
        Marked { mark: self.mark(), ty: self.term() }
    }

    fn binder_group(&mut self) -> Vec<Binder> {
        let (names, of) = (self.tokens.words(), self.typed());
        let value = self.tokens.eat(":=").then(|| self.term());
        names.into_iter().map(|name| Binder { name, of: of.clone(), value: value.clone() }).collect()
    }

    fn binders(&mut self) -> Vec<Binder> {
        std::iter::from_fn(|| self.between("(", ")", Self::binder_group)).flatten().collect()
    }

    fn after(&mut self, token: &str) -> Term {
        self.tokens.expect(token);
        self.term()
    }

    fn term(&mut self) -> Term {
        let keyword = match self.tokens.peek() {
            "forall" | "fun" | "let" | "iterate" | "fix" | "cofix" => self.tokens.take(),
            _ => return self.arrow(),
        };
        Rc::new(match keyword {
            "forall" => Node::Product(self.binders(), self.after(",")),
            "fun" => Node::Function(self.binders(), self.after("=>")),
            "let" => Node::Function(self.binder_group(), self.after("in")),
            "iterate" => Node::Iterate {
                count: self.tokens.number(),
                name: self.tokens.word(),
                first: self.after(":="),
                next: self.after("in"),
            },
            _ => {
                let first = self.tokens.word();
                return self.recursion(first, keyword == "cofix").1;
            }
        })
    }

    fn arrow(&mut self) -> Term {
        let (head, arguments) = (self.atom(), self.atoms());
        let ty = if arguments.is_empty() { head } else { Rc::new(Node::Apply(head, arguments)) };
        if !self.tokens.eat("->") {
            return ty;
        }
        let binder = Binder { name: "_".into(), of: Marked { mark: "Type".into(), ty }, value: None };
        Rc::new(Node::Product(vec![binder], self.term()))
    }

    fn atoms(&mut self) -> Vec<Term> {
        std::iter::from_fn(|| (self.tokens.is_at_a_word() || self.tokens.peek() == "(").then(|| self.atom()))
            .collect()
    }

    fn atom(&mut self) -> Term {
        let mut term = self.between("(", ")", Self::cast).unwrap_or_else(|| self.starting_with_a_word());
        while let Some((field, mark)) = self.between(".(", ")", |this| (this.tokens.word(), this.mark())) {
            term = Rc::new(Node::Project { record: term, field, mark });
        }
        term
    }

    fn cast(&mut self) -> Term {
        let term = self.term();
        match self.tokens.peek() {
            sign @ (":" | "<:") => {
                Rc::new(Node::Cast { term, to: self.after(sign), is_compiled: sign == "<:" })
            }
            _ => term,
        }
    }

    fn starting_with_a_word(&mut self) -> Term {
        let word = self.tokens.word();
        if let Ok(count) = word.parse() {
            let next = Rc::new(Node::Apply(name("S"), vec![name("%")]));
            return Rc::new(Node::Iterate { count, name: "%".into(), first: name("O"), next });
        }
        Rc::new(match (word.as_str(), word.split_once('%')) {
            (_, Some((value, "int"))) => Node::Int(value.parse().unwrap()),
            (_, Some((value, "float"))) => Node::Float(value.parse().unwrap()),
            (_, Some((value, "string"))) => Node::String(value.into()),
            ("SProp" | "Prop", _) => Node::Sort(word, Vec::new()),
            ("Set", _) => Node::Sort("Type".into(), vec![(word, 0)]),
            ("Type", _) => {
                self.between("@{", "}", Self::sort).unwrap_or(Node::Sort(word, vec![("top".into(), 0)]))
            }
            ("match", _) => Node::Match(self.matching()),
            ("node", _) => Node::Raw(self.bracketed(|this| this.tokens.number())),
            ("items", _) => Node::Array {
                level: self.context().bound.levels.remove(0),
                ty: self.atom(),
                default: self.atom(),
                items: self.bracketed(Self::term),
            },
            _ => Node::Name(word, self.context().bound),
        })
    }

    fn sort(&mut self) -> Node {
        let part = |this: &mut Self| {
            (this.tokens.word(), if this.tokens.eat("+") { this.tokens.number() } else { 0 })
        };
        let mut first = self.separated(",", part);
        if self.tokens.eat(";") {
            Node::Sort(first.remove(0).0, self.separated(",", part))
        } else {
            Node::Sort("Type".into(), first)
        }
    }

    fn matching(&mut self) -> Match {
        let scrutinee = self.term();
        let itself = if self.tokens.eat("as") { self.tokens.word() } else { "_".into() };
        let mut on = self.tokens.eat("in").then(|| self.tokens.word());
        let (instance, parameters) = (self.context().bound, self.atoms());
        let mut binders = self.bracketed(|this| this.tokens.word());
        binders.push(itself);
        let Marked { mark, ty } = if self.tokens.eat("return") {
            Marked { mark: self.mark(), ty: self.term() }
        } else {
            self.results.last().expect("a match outside a function needs a return clause").clone()
        };
        self.tokens.expect("with");
        let mut branches = Vec::new();
        while !self.tokens.eat("end") {
            self.tokens.eat("|");
            on.get_or_insert(self.tokens.word());
            branches.push(Clause { binders: self.tokens.words(), body: self.after("=>") });
        }
        let on = on.expect("a match with no branches must name its type");
        Match { on, instance, parameters, mark, motive: Clause { binders, body: ty }, scrutinee, branches }
    }

    /// Gives the chosen function's type too. The first argument decreases, unless `{struct x}` or
    /// `{struct 2}` says otherwise.
    fn recursion(&mut self, first: String, is_cofix: bool) -> (Marked, Term) {
        let mut first = Some(first);
        let functions = self.separated("with", |this| {
            let (name, binders) = (first.take().unwrap_or_else(|| this.tokens.word()), this.binders());
            let decreasing = this.between("{", "}", |this| {
                this.tokens.expect("struct");
                let (word, mut arguments) =
                    (this.tokens.word(), binders.iter().filter(|it| it.value.is_none()));
                arguments.position(|it| it.name == word).unwrap_or_else(|| word.parse().unwrap())
            });
            let result = this.typed();
            this.tokens.expect(":=");
            let (of, body) = (product(&binders, &result), this.body(&binders, &result));
            Recursive { name, decreasing: decreasing.unwrap_or(0), of, body }
        });
        let chosen = self.tokens.eat("for").then(|| self.tokens.word());
        let which = chosen.map_or(0, |name| functions.iter().position(|it| it.name == name).unwrap());
        (functions[which].of.clone(), Rc::new(Node::Recursion { is_cofix, which, functions }))
    }
}
