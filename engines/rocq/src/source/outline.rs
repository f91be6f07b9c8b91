//! A file as a row of items: each a command, or a declaration with its proof.
//!
//! This reads text, and a file can mislead it. So it only says where to look, and our kernel says what is there.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use proofhouse_core::{Digest, StatementName};

use super::lexer::{Sentence, Source};
use super::roles::{BlockKind, ProofEnd, Role, Sort, Summary, UNNAMED};

/// A functor's theorems exist only where it is applied. So we apply `F` to unknown modules, in a module `F'applied`.
pub const APPLIED: &str = "'applied";
/// The name of that application, beside its arguments.
pub const RESULT: &str = "Result'";
/// Names grow with the blocks around them, so deeper ones are taken for plain commands.
const MAX_DEPTH: usize = 32;

pub struct Outline {
    /// Without a byte order mark, and with `?` for each byte that is not UTF-8, so that offsets hold.
    pub text: String,
    /// The length of that mark.
    pub skipped: usize,
    pub items: Vec<Item>,
    pub blocks: Vec<Block>,
    /// The innermost block that is never closed.
    pub unclosed: Option<usize>,
}

/// A section or a module.
pub struct Block {
    pub name: String,
    pub kind: BlockKind,
    pub parent: Option<usize>,
}

pub struct Item {
    pub span: Range<usize>,
    pub role: Role,
    pub labels: Vec<String>,
    /// The innermost that is open before it.
    pub block: Option<usize>,
    pub proof: Option<Proof>,
    /// Of its first sentence.
    pub digest: Option<Digest>,
}

pub struct Proof {
    /// The end of the declaration.
    pub start: usize,
    /// The end of its `Proof using`, if it starts with one.
    pub variables_end: Option<usize>,
    pub end: ProofEnd,
}

/// A theorem or a definition that is left to be filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    /// As the rest of the file would write it, such as `Lists.rev_twice`.
    pub name: String,
    /// Its name in the compiled file, which differs within a functor.
    pub path: String,
    pub sort: Sort,
    pub is_in_a_section: bool,
    /// An index into [`Outline::items`].
    pub item: usize,
}

impl Opening {
    /// Its name, unless an id cannot hold that.
    pub fn id(&self) -> StatementName {
        let digest = || Digest::of(&self.name).to_string();
        self.name
            .parse()
            .or_else(|_| format!("_{:.16}", digest()).parse())
            .expect("hexadecimal digits can stand in an id")
    }
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let plain = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let text =
            String::from_iter(plain.utf8_chunks().flat_map(|it| [it.valid(), &"???"[..it.invalid().len()]]));
        let mut sentences = Vec::new();
        Source::without_a_mark(&text).for_each_sentence(|sentence: &Sentence| {
            sentences.extend((!sentence.in_doubtful_comment).then(|| Summary::of(sentence, &text)).flatten());
        });
        let mut outline = Self {
            skipped: bytes.len() - plain.len(),
            text,
            items: Vec::new(),
            blocks: Vec::new(),
            unclosed: None,
        };
        let (proofs, mut goals) = (find_proofs(&sentences), HashMap::new());
        let mut sentences = sentences.into_iter().enumerate();
        while let Some((index, Summary { start, mut end, role, names: mut labels, digest })) =
            sentences.next()
        {
            let proof = proofs.get(&index).map(|&(last, ending)| {
                let mut proof = Proof { start: end, variables_end: None, end: ending };
                for (at, inner) in sentences.by_ref().take(last - index) {
                    end = inner.end;
                    if at == index + 1 && matches!(inner.role, Role::ChoosesVariables) {
                        proof.variables_end = Some(end);
                    }
                }
                proof
            });
            if labels == [UNNAMED] && proof.as_ref().is_some_and(|proof| proof.end != ProofEnd::Aborted) {
                let earlier =
                    goals.entry(Digest::of(outline.qualified(outline.unclosed, ""))).or_insert(0_u32);
                labels[0] += &earlier.checked_sub(1).map_or(String::new(), |number| number.to_string());
                *earlier += 1;
            }
            outline.push(Item { span: start..end, role, labels, block: outline.unclosed, proof, digest });
        }
        outline
    }

    fn push(&mut self, item: Item) {
        match (&item.role, &item.labels[..]) {
            (Role::Opens(kind), [name]) if self.around(item.block).count() < MAX_DEPTH => {
                self.blocks.push(Block {
                    name: format!("{name:.200}"),
                    kind: kind.clone(),
                    parent: item.block,
                });
                self.unclosed = Some(self.blocks.len() - 1);
            }
            (Role::Closes, _) => self.unclosed = item.block.and_then(|block| self.blocks[block].parent),
            _ => {}
        }
        self.items.push(item);
    }

    /// A block and those around it, from the innermost.
    pub fn around(&self, block: Option<usize>) -> impl Iterator<Item = &Block> {
        std::iter::successors(block.map(|index| &self.blocks[index]), |block| {
            Some(&self.blocks[block.parent?])
        })
    }

    pub fn is_within(&self, item: &Item, is_wanted: impl Fn(&BlockKind) -> bool) -> bool {
        self.around(item.block).any(|block| is_wanted(&block.kind))
    }

    /// As in [`Opening::name`].
    pub fn qualified(&self, block: Option<usize>, label: &str) -> String {
        let modules = self.around(block).filter(|block| block.kind != BlockKind::Section);
        let mut parts = Vec::from_iter([label].into_iter().chain(modules.map(|block| block.name.as_str())));
        parts.reverse();
        parts.join(".")
    }

    /// As in [`Opening::path`].
    pub fn compiled(&self, block: Option<usize>, label: &str) -> String {
        self.around(block).fold(label.into(), |inner, Block { name, kind, .. }| match kind {
            BlockKind::Section => inner,
            BlockKind::Functor(_) => format!("{name}{APPLIED}.{RESULT}.{inner}"),
            BlockKind::Module | BlockKind::ModuleType => format!("{name}.{inner}"),
        })
    }

    /// Their labels.
    pub fn declared_by<'a>(&self, item: &'a Item) -> impl Iterator<Item = &'a str> {
        let is_aborted = item.proof.as_ref().is_some_and(|proof| proof.end == ProofEnd::Aborted);
        item.labels
            .iter()
            .filter(move |_| matches!(item.role, Role::Declares(..)) && !is_aborted)
            .map(String::as_str)
    }

    pub fn names_of(&self, item: &Item) -> impl Iterator<Item = String> {
        self.declared_by(item).map(|label| self.qualified(item.block, label))
    }

    /// Whether the file stops in the proof of a declaration.
    pub fn stops_in_a_proof(&self) -> bool {
        self.items
            .last()
            .and_then(|item| item.proof.as_ref())
            .is_some_and(|proof| proof.end == ProofEnd::Missing)
    }

    /// In a module type, `Admitted` is a way to state an interface. Each is made only when it is asked for.
    pub fn each_opening(&self) -> impl Iterator<Item = Opening> {
        let open = self.items.iter().enumerate().filter_map(|(index, item)| {
            let (Role::Declares(sort, _), Some(proof)) = (&item.role, &item.proof) else { return None };
            let is_open = proof.end == ProofEnd::Admitted
                || proof.end == ProofEnd::Missing && index + 1 == self.items.len();
            (is_open && !self.is_within(item, |kind| *kind == BlockKind::ModuleType))
                .then_some((index, item, *sort))
        });
        open.flat_map(move |(index, item, sort)| {
            item.labels.iter().map(move |label| Opening {
                name: self.qualified(item.block, label),
                path: self.compiled(item.block, label),
                sort,
                is_in_a_section: self.is_within(item, |kind| *kind == BlockKind::Section),
                item: index,
            })
        })
    }

    pub fn openings(&self) -> Vec<Opening> {
        self.each_opening().collect()
    }

    /// The openings that get a verdict. A definition gets its verdict through the later statements about it, if there are any.
    pub fn statements(&self) -> Vec<Opening> {
        let mut openings = self.openings();
        let open = HashSet::<_>::from_iter(openings.iter().map(|opening| opening.item));
        let (mut mentioned, mut covered) = (HashSet::new(), HashSet::new());
        for (index, item) in self.items.iter().enumerate().rev() {
            let Role::Declares(sort, _) = item.role else { continue };
            let count = item.labels.iter().filter(|label| mentioned.remove(label.as_str())).count();
            covered.extend((count > 0 && sort == Sort::Definition).then_some(index));
            if open.contains(&index) || sort == Sort::Definition && (count > 0 || item.labels.is_empty()) {
                let end = item.proof.as_ref().map_or(item.span.end, |proof| proof.start);
                let own = HashSet::<_>::from_iter(item.labels.iter().map(String::as_str));
                mentioned.extend(words(&self.text[item.span.start..end]).filter(|word| !own.contains(word)));
            }
        }
        openings.retain(|it| !covered.contains(&it.item));
        openings
    }

    /// Whether this is `earlier` with some statements solved, with nothing else changed or taken out, and with nothing more left open or assumed.
    pub fn only_fills_in(&self, earlier: &Self) -> bool {
        let [now, before] = [self, earlier].map(Self::openings);
        let was_open = HashSet::<_>::from_iter(before.iter().map(|it| &it.name));
        let holes =
            HashSet::<_>::from_iter(before.iter().filter(|it| it.sort == Sort::Definition).map(|it| it.item));
        let mut digests = self.items.iter().map(|item| item.digest);
        let mut kept = earlier.items.iter().enumerate().filter(|(index, _)| !holes.contains(index));
        let [assumed, was_assumed] = [self, earlier].map(|outline| {
            let assumptions =
                outline.items.iter().filter(|it| matches!(it.role, Role::Assumes(_) | Role::AssumesAModule));
            let lasting = assumptions.filter(|it| {
                matches!(it.role, Role::Assumes(true))
                    || !outline.is_within(it, |kind| *kind == BlockKind::Section)
            });
            Vec::from_iter(lasting.map(|item| item.digest))
        });
        let solved = self.solved();
        kept.all(|(_, item)| digests.any(|digest| digest == item.digest))
            && was_open.iter().all(|name| solved.contains(*name) || now.iter().any(|it| it.name == **name))
            && now.iter().all(|it| was_open.contains(&it.name))
            && assumed == was_assumed
            && earlier.statements().iter().any(|statement| solved.contains(&statement.name))
    }

    /// The names that it declares, and does not leave open.
    pub fn solved(&self) -> HashSet<String> {
        let mut solved = HashSet::from_iter(self.items.iter().flat_map(|item| self.names_of(item)));
        self.openings().iter().for_each(|opening| _ = solved.remove(&opening.name));
        solved
    }

    pub fn has_a_theorem(&self) -> bool {
        self.items.iter().any(|item| matches!(item.role, Role::Declares(Sort::Theorem, _)))
    }

    pub fn has_an_assumption(&self) -> bool {
        self.items.iter().any(|item| matches!(item.role, Role::Assumes(_) | Role::AssumesAModule))
    }

    /// The lines of each, from 1.
    pub fn lines_of(&self, openings: &[Opening]) -> Vec<Range<usize>> {
        let source = Source::without_a_mark(&self.text);
        let line = |offset| source.position(offset).line as usize;
        openings
            .iter()
            .map(|it| &self.items[it.item].span)
            .map(|span| line(span.start)..line(span.end) + 1)
            .collect()
    }
}

/// Without the modules in which functors are applied.
pub fn as_written(names: &str) -> String {
    names.replace(&format!("{APPLIED}.{RESULT}"), "").replace(APPLIED, "")
}

pub fn label_of(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// All that could be the last part of a name.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_'".contains(c)).filter(|word| !word.is_empty())
}

/// For each sentence that opens a proof: the proof's last sentence, and how it ends.
fn find_proofs(sentences: &[Summary]) -> HashMap<usize, (usize, ProofEnd)> {
    let unfinished = |opener: usize| {
        let is_part = |it: &&Summary| matches!(it.role, Role::Other | Role::ChoosesVariables);
        (opener, (opener + sentences[opener + 1..].iter().take_while(is_part).count(), ProofEnd::Missing))
    };
    let (mut proofs, mut may_nest, mut nested) = (HashMap::new(), false, 0);
    // A declaration that we took to be whole has opened a proof after all, if one ends.
    let (mut open, mut last_declaration) = (None, None);
    for (index, sentence) in sentences.iter().enumerate() {
        match sentence.role {
            Role::Declares(_, true) if open.is_some() && may_nest => nested += 1,
            Role::Declares(_, true) => proofs.extend(open.replace(index).map(unfinished)),
            Role::Declares(_, false) => last_declaration = Some(index),
            Role::Ends(_) if nested > 0 => nested -= 1,
            Role::Ends(end) => {
                proofs.extend(open.take().or(last_declaration).map(|opener| (opener, (index, end))))
            }
            Role::Opens(_) | Role::Closes => proofs.extend(open.take().map(unfinished)),
            Role::AllowsNestedProofs => may_nest = true,
            _ => {}
        }
        if matches!(sentence.role, Role::Declares(_, true) | Role::Ends(_) | Role::Opens(_) | Role::Closes) {
            last_declaration = None;
        }
    }
    proofs.extend(open.map(unfinished));
    proofs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statements(text: &str) -> Vec<String> {
        Outline::of(text.as_bytes()).statements().into_iter().map(|it| it.name).collect()
    }

    #[test]
    fn every_admitted_theorem_is_a_statement() {
        let cases: [(&str, &[&str]); 9] = [
            (
                "Lemma a : P. Admitted. Lemma b : P. auto. Qed. Fact c : P. Abort. Remark d : P. Proof I.",
                &["a"],
            ),
            (
                "Module M. Section S. #[local] Theorem Α₁' x : P. Proof using. { auto. } Admitted. End S. End M.",
                &["M.Α₁'"],
            ),
            ("Theorem a : let x := 1 in P with b : match x with y => P end. Admitted.", &["a", "b"]),
            ("Example a := 1. Example b : let x := 1 in P. Admitted. (* Lemma c : P. Admitted. *)", &["b"]),
            (
                "Goal P. Admitted. Goal P. Abort. Goal P. Qed. Goal P. Admitted.",
                &["Unnamed_thm", "Unnamed_thm1"],
            ),
            (
                "Module Type T. Lemma a : P. Admitted. End T. Module N := M. Module Import O <: T. Lemma a : P. Admitted.",
                &["O.a"],
            ),
            (
                "Lemma a : P. Definition x := 1. Fail Qed. Admitted. Program Definition f := _. Next Obligation. Admitted.",
                &["a"],
            ),
            ("Set Nested Proofs Allowed. Lemma a : P. Lemma b : P. Qed. Admitted.", &["a"]),
            ("\u{feff}Lemma a : P.\r\nProof.\r\nLemma b : P.\r\nProof.\r\n(* here *)", &["b"]),
        ];
        for (text, expected) in cases {
            assert_eq!(statements(text), expected, "{text}");
        }
    }

    #[test]
    fn a_definition_is_a_statement_only_if_nothing_is_about_it() {
        let text = "Definition f (n := 1) : nat. Admitted. Example e : f = 1. Admitted. Fixpoint g n : nat. Admitted.
                    Notation x := g. Definition h : P. Admitted. Check h. Lemma l : Q h. Qed.";
        assert_eq!(statements(text), ["e", "h"]);
    }

    #[test]
    fn a_functors_theorem_is_found_in_its_application() {
        let outline = Outline::of(
            b"Module F (Import X Y : T with Definition t := (a)) (Z : U) <: V. Lemma a : P. Admitted. End F.",
        );
        assert_eq!(outline.openings()[0].path, "F'applied.Result'.a");
        let BlockKind::Functor(parameters) = &outline.blocks[0].kind else { panic!() };
        let declarations = Vec::from_iter(parameters.iter().map(|it| &*it.declaration));
        assert_eq!(
            declarations,
            ["Import X : T with Definition t := (a)", "Import Y : T with Definition t := (a)", "Z : U"]
        );
    }

    #[test]
    fn filling_in_changes_nothing_else() {
        let earlier =
            Outline::of(b"Definition f : nat. Admitted. Lemma a : P f. Admitted. Lemma b : Q. Admitted.");
        let cases = [
            (
                "Require L. Definition f := 1. Lemma h : R. Qed. Lemma a : (* c *) P f. auto. Qed. Lemma b : Q. Admitted.",
                true,
            ),
            ("Definition f := 1. Lemma a : P f. Admitted. Lemma b : Q. Admitted.", false),
            ("Definition f := 1. Lemma a : P f. Qed. Lemma b : R. Admitted.", false),
            ("Definition f := 1. Lemma a : P f. Qed.", false),
            ("Lemma a : P f. Qed. Lemma b : Q. Admitted.", false),
            ("Definition f := 1. Lemma a : P f. Qed. Lemma b : Q. Admitted. Axiom x : R.", false),
            ("Definition f := 1. Lemma a : P f. Qed. Lemma b : Q. Admitted. Lemma x : R. Admitted.", false),
        ];
        for (text, expected) in cases {
            assert_eq!(Outline::of(text.as_bytes()).only_fills_in(&earlier), expected, "{text}");
        }
    }
}
