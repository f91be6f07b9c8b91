//! Changes a file so that Rocq gets to its end: a proof that fails is admitted, and any other command is left out.
//!
//! Whatever comes of it is compiled and checked like any submitted text, so a mistake here proves nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use proofhouse_core::Position;

use super::lexer::Source;
use super::outline::{APPLIED, Block, Item, Outline, RESULT, label_of, words};
use super::roles::{BlockKind, ProofEnd, Role};

/// After this many, the rest of the file is given up.
const MAX_REPAIRS: usize = 300;

/// `text` takes the place of some bytes of the file. Their line ends stay, after it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

/// What was done about a failure. Each has an index into the outline's items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repair {
    Admitted(usize),
    LeftOut(usize),
    /// With all that follows. It may be past the last.
    CutOff(usize),
    /// What was still open is closed. No item is at fault.
    Closed,
}

enum Treatment {
    /// With the offset from which the proof goes.
    Admit(usize),
    LeaveOut,
}

pub struct Mender {
    pub outline: Outline,
    /// The blocks of the functors that are to be applied.
    applied: BTreeSet<usize>,
    /// The fillings that are to take all their sections' variables.
    widened: HashSet<usize>,
    treated: HashMap<usize, Treatment>,
    /// The items before which obligations are admitted.
    obligations: BTreeSet<usize>,
    /// If set, the file ends before this item, and what is open there is closed.
    end: Option<usize>,
}

impl Mender {
    /// For a file of the catalog. It closes a last proof, and applies the functors that have open statements.
    pub fn of_a_challenge(outline: Outline) -> Self {
        let functors = Self::functors_with_openings(&outline);
        let mut mender = Self::new(outline, &functors);
        if mender.outline.stops_in_a_proof() {
            let count = mender.outline.items.len();
            mender.admit(count - 1, usize::MAX);
            mender.end = Some(count);
        }
        mender
    }

    pub fn of_a_solution(outline: Outline, challenge: &Outline) -> Self {
        let wanted = openings_in_types(challenge);
        let is_due = |(_, item): &(usize, &Item)| {
            item.proof.as_ref().is_none_or(|it| it.end == ProofEnd::Finished && it.variables_end.is_none())
                && outline.names_of(item).any(|name| wanted.contains(&name))
        };
        let widened = outline.items.iter().enumerate().filter(is_due).map(|(index, _)| index).collect();
        Self { widened, ..Self::new(outline, &Self::functors_with_openings(challenge)) }
    }

    pub fn of_a_helper(outline: Outline) -> Self {
        Self::new(outline, &BTreeSet::new())
    }

    fn new(outline: Outline, functors: &BTreeSet<String>) -> Self {
        let is_applied = |index: &usize| functors.contains(&outline.qualified(Some(*index), ""));
        let applied = (0..outline.blocks.len()).filter(is_applied).collect();
        Self {
            outline,
            applied,
            widened: HashSet::new(),
            treated: HashMap::new(),
            obligations: BTreeSet::new(),
            end: None,
        }
    }

    fn functors_with_openings(outline: &Outline) -> BTreeSet<String> {
        let innermost = outline.openings().into_iter().map(|opening| outline.items[opening.item].block);
        let blocks =
            innermost.flat_map(|block| std::iter::successors(block, |block| outline.blocks[*block].parent));
        let functors = blocks.filter(|block| matches!(outline.blocks[*block].kind, BlockKind::Functor(_)));
        functors.map(|block| outline.qualified(Some(block), "")).collect()
    }

    /// In order, and by offsets in the file as it was sent.
    pub fn edits(&self) -> Vec<Edit> {
        let skipped = self.outline.skipped;
        let shifted = |Edit { bytes, text }| Edit { bytes: bytes.start + skipped..bytes.end + skipped, text };
        self.edits_of_the_text().into_iter().map(shifted).collect()
    }

    fn edits_of_the_text(&self) -> Vec<Edit> {
        const OBLIGATIONS: &str = " Admit Obligations. ";
        let (items, mut edits) = (&self.outline.items, Vec::new());
        let mut edit = |bytes, text: &str| edits.push(Edit { bytes, text: text.into() });
        let count = self.end.unwrap_or(items.len());
        for (index, item) in items[..count].iter().enumerate() {
            let Range { start, end } = item.span;
            if self.obligations.contains(&index) {
                edit(start..start, OBLIGATIONS);
            }
            match (self.treated.get(&index), &item.role, item.block) {
                (Some(Treatment::Admit(from)), ..) => edit(*from..end, " Admitted. "),
                (Some(Treatment::LeaveOut), ..) => edit(start..end, " "),
                (None, ..) if self.widened.contains(&index) => edit(start..start, "#[using=\"All\"] "),
                (None, Role::Closes, Some(block)) if self.applied.contains(&block) => {
                    edit(end..end, &application(&self.outline.blocks[block]));
                }
                _ => {}
            }
        }
        if self.end.is_some() {
            let mut ending = String::from(if self.obligations.contains(&count) { OBLIGATIONS } else { " " });
            let innermost = items.get(count).map_or(self.outline.unclosed, |item| item.block);
            for index in std::iter::successors(innermost, |block| self.outline.blocks[*block].parent) {
                let block = &self.outline.blocks[index];
                ending += &format!(" End {}. ", block.name);
                ending.extend(self.applied.contains(&index).then(|| application(block)));
            }
            edit(items[..count].last().map_or(0, |last| last.span.end)..self.outline.text.len(), &ending);
        }
        edits
    }

    /// The text that Rocq reads, less any byte order mark.
    pub fn mended(&self) -> String {
        let (text, mut mended, mut done) = (&self.outline.text, String::new(), 0);
        for edit in self.edits_of_the_text() {
            mended.extend([&text[done..edit.bytes.start], &edit.text]);
            mended.extend(text[edit.bytes.clone()].matches('\n'));
            done = edit.bytes.end;
        }
        mended + &text[done..]
    }

    /// The offset in the outline's text of what Rocq has at `position`.
    pub fn offset_of(&self, position: Position) -> usize {
        self.unmended(Source::without_a_mark(&self.mended()).offset(position))
    }

    /// The same for the start of the first sentence after `offset` in the mended text.
    pub fn sentence_after(&self, offset: usize) -> usize {
        let mended = self.mended();
        let mut next = mended.len();
        Source::without_a_mark(&mended).for_each_sentence(|sentence| {
            next = sentence
                .tokens
                .iter()
                .map(|token| token.offset)
                .find(|at| *at >= offset)
                .map_or(next, |at| at.min(next));
        });
        self.unmended(next)
    }

    /// What we wrote counts as part of the sentence before it.
    fn unmended(&self, offset: usize) -> usize {
        let (mut done, mut written) = (0, 0);
        for Edit { bytes, text } in self.edits_of_the_text() {
            let start = written + (bytes.start - done);
            if offset < start {
                break;
            }
            written = start + text.len() + self.outline.text[bytes.clone()].matches('\n').count();
            if offset < written {
                return bytes.start.saturating_sub(1);
            }
            done = bytes.end;
        }
        (done + (offset - written)).min(self.outline.text.len())
    }

    pub fn position(&self, offset: usize) -> Position {
        Source::without_a_mark(&self.outline.text).position(offset)
    }

    /// For a failure at `offset`, or at the end of the file. `None` if nothing is left to try.
    pub fn repair(&mut self, offset: Option<usize>, message: &str) -> Option<Repair> {
        let (items, count) = (&self.outline.items, self.end.unwrap_or(self.outline.items.len()));
        let index =
            offset.map_or(count, |offset| items.partition_point(|item| item.span.end <= offset)).min(count);
        let is_unfinished = |index: &usize| {
            !self.treated.contains_key(index)
                && items[*index].proof.as_ref().is_some_and(|it| it.end == ProofEnd::Missing)
        };
        if let Some(unfinished) = index.checked_sub(1).filter(is_unfinished) {
            return Some(self.admit(unfinished, usize::MAX));
        }
        if message.contains("Unsolved obligations") && self.obligations.insert(index) {
            self.end = self.end.or((index == count).then_some(count));
            return Some(Repair::Closed);
        }
        let Some(item) = items[..count].get(index) else {
            let repair = if offset.is_some() { Repair::CutOff(count) } else { Repair::Closed };
            return self.end.replace(count).is_none().then_some(repair);
        };

        let offset = offset.unwrap_or(item.span.end);
        let treatment = self.treated.get(&index);
        // All that follows one of these would fail in turn, or be in another module.
        let is_a_footing = matches!(item.role, Role::Requires | Role::Opens(_) | Role::Closes);
        if is_a_footing || self.treated.len() >= MAX_REPAIRS || matches!(treatment, Some(Treatment::LeaveOut))
        {
            self.end = Some(index);
            Some(Repair::CutOff(index))
        } else if treatment.is_none()
            && item.proof.as_ref().is_some_and(|it| it.start <= offset && it.end != ProofEnd::Aborted)
        {
            Some(self.admit(index, offset))
        } else {
            self.treated.insert(index, Treatment::LeaveOut);
            Some(Repair::LeftOut(index))
        }
    }

    /// Keeps a `Proof using` that lies before `fault`.
    fn admit(&mut self, index: usize, fault: usize) -> Repair {
        let proof = self.outline.items[index].proof.as_ref().expect("only an item with a proof is admitted");
        self.treated.insert(
            index,
            Treatment::Admit(proof.variables_end.filter(|end| *end <= fault).unwrap_or(proof.start)),
        );
        Repair::Admitted(index)
    }
}

/// An admitted declaration takes all its section's variables, and so does an inductive type that mentions it.
/// That type stays the same only if the filling takes them all too.
fn openings_in_types(challenge: &Outline) -> HashSet<String> {
    const TYPES: [&str; 6] = ["Inductive", "CoInductive", "Variant", "Record", "Structure", "Class"];
    let mut openings = challenge.openings();
    let is_a_type = |item: &Item| {
        matches!(item.role, Role::Declares(..))
            && challenge.is_within(item, |kind| *kind == BlockKind::Section)
            && words(&challenge.text[item.span.clone()]).any(|word| TYPES.contains(&word))
    };
    let types = Vec::from_iter(challenge.items.iter().filter(|item| is_a_type(item)));
    let mentioned =
        HashSet::<_>::from_iter(types.iter().flat_map(|item| words(&challenge.text[item.span.clone()])));
    let has_a_default = challenge.text.contains("Default Proof Using");
    openings.retain(|it| {
        let chooses =
            challenge.items[it.item].proof.as_ref().is_some_and(|proof| proof.variables_end.is_some());
        it.is_in_a_section && !has_a_default && !chooses && mentioned.contains(label_of(&it.name))
    });
    openings.into_iter().map(|it| it.name).collect()
}

fn application(Block { name, kind, .. }: &Block) -> String {
    let BlockKind::Functor(parameters) = kind else { return String::new() };
    let unknowns =
        String::from_iter(parameters.iter().map(|it| format!(" Declare Module {} .", it.declaration)));
    let arguments = String::from_iter(parameters.iter().map(|it| format!(" {}", it.name)));
    format!(" Module {name}{APPLIED}.{unknowns} Module {RESULT} := {name}{arguments}. End {name}{APPLIED}. ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each `@` stands where Rocq fails, in turn. With none, it fails at the end.
    fn mended(marked: &str) -> String {
        let mut mender = Mender::of_a_helper(Outline::of(marked.replace('@', "").as_bytes()));
        let faults = Vec::from_iter(
            marked.match_indices('@').enumerate().map(|(earlier, (at, _))| Some(at - earlier)),
        );
        for fault in if faults.is_empty() { vec![None] } else { faults } {
            mender.repair(fault, "").unwrap();
        }
        Vec::from_iter(mender.mended().split(' ').filter(|word| !word.is_empty())).join(" ")
    }

    #[test]
    fn a_failure_costs_no_more_than_it_must() {
        let cases = [
            (
                "Lemma a : P. Proof.\n@b.\nQed. Lemma c : Q. @Qed.",
                "Lemma a : P. Admitted. \n\n Lemma c : Q. Admitted.",
            ),
            ("Lemma a : P. Proof using x. @b. Defined.", "Lemma a : P. Proof using x. Admitted."),
            ("Lemma a : @P. b. Qed. @Check c. Check d.", "Check d."),
            ("Lemma a : P. b. @Lemma c : Q. Qed.", "Lemma a : P. Admitted. Lemma c : Q. Qed."),
            (
                "Module M. Section S. Check a. @Require B. Check c. End S.",
                "Module M. Section S. Check a. End S. End M.",
            ),
            ("Check a. @(* open", "Check a."),
            ("Lemma a : P. b.", "Lemma a : P. Admitted."),
            ("Section S. Check a.", "Section S. Check a. End S."),
        ];
        for (marked, expected) in cases {
            assert_eq!(mended(marked), expected, "{marked}");
        }
    }

    #[test]
    fn a_position_in_the_mended_text_leads_back() {
        let text = "\u{feff}Lemma é : P. a.\nb. Qed. Check x.\nLemma c : Q. d. Qed. Check y.";
        let mut mender = Mender::of_a_helper(Outline::of(text.as_bytes()));
        for fault in ["a.", "d. Qed. Check y"] {
            mender.repair(mender.outline.text.find(fault), "");
        }
        assert_eq!(&text[mender.edits()[0].bytes.clone()], " a.\nb. Qed.");
        for word in ["Check x", "Check y"] {
            let position = Source::new(&mender.mended()).position(mender.mended().find(word).unwrap());
            assert!(mender.outline.text[mender.offset_of(position)..].starts_with(word));
        }
    }
}
