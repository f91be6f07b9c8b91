//! When a declaration of the copy may stand for its namesake in the catalog.
//!
//! `docs/kernel.md` has the rules under *Solutions*, each with its reason.

use std::cell::RefCell;
use std::mem::discriminant;

use super::adaptors::Signature;
use super::{Hole, Pairing, Solution};
use crate::comparisons::Relation;
use crate::declaration::{Block, BlockUniverses, Constant, Declaration, Declared, Definition};
use crate::fault::{Fault, Result, Rule};
use crate::judge::blame::{Judged, wrong};
use crate::library::Origin;
use crate::machine::Machine;
use crate::stack::deep;
use crate::term::{Global, Inductive, Syntax, Term};
use crate::universe::{Level, Polymorphism, Scope};
use crate::value::{Context, Env};

const OTHER_TYPE: &str = "it has another type";

fn require(holds: bool, otherwise: &str) -> Result<()> {
    Rule::Conversion.require(holds, otherwise)
}

impl Solution<'_> {
    /// Has the namesakes take the place of a declaration of the catalog, and of all that it mentions.
    pub(super) fn pair(&self, original: Global) -> Judged<Pairing> {
        if let Some(known) = self.paired.borrow().get(&original) {
            return known.clone();
        }
        let pairing = deep(|| self.pair_anew(original));
        self.paired.borrow_mut().insert(original, pairing.clone());
        pairing
    }

    /// The same for what its type and its value mention. An opaque proof tells nothing, and is left out.
    pub(super) fn pair_mentions(&self, original: Global) -> Judged<Pairing> {
        let (mentions, mut pairing) = (RefCell::new(Vec::new()), Pairing::default());
        let note = |used| {
            mentions.borrow_mut().push(used);
            Ok(used)
        };
        self.read(original, note).map_err(self.blame(original))?;
        let mut mentions = mentions.into_inner();
        mentions
            .retain(|used| *used != original && self.environment.library_of(*used).origin == Origin::Catalog);
        mentions.sort_unstable_by_key(|used| used.0);
        mentions.dedup();
        mentions.into_iter().try_for_each(|used| self.pair(used).map(|inner| pairing.include(&inner)))?;
        Ok(pairing)
    }

    /// With the body only of a transparent constant.
    pub(super) fn read(
        &self,
        original: Global,
        rename: impl Fn(Global) -> Result<Global>,
    ) -> Result<(Declaration, Option<Term>)> {
        match self.environment.read(original, false, &rename)? {
            (declaration, _) if is_transparent(&declaration) => self.environment.read(original, true, rename),
            read => Ok(read),
        }
    }

    fn pair_anew(&self, original: Global) -> Judged<Pairing> {
        let (environment, mut pairing) = (&self.environment, self.pair_mentions(original)?);
        let Some(copy) = self.copies.get(&environment.library_of(original).number) else {
            return Ok(pairing);
        };
        let name = environment.name(original);
        let Some(namesake) =
            environment.namesake(original, self.library(*copy)).map_err(self.blame(original))?
        else {
            // A definition can still be unfolded.
            let (declaration, _) = environment.read(original, false, Ok).map_err(self.blame(original))?;
            let may_go = is_transparent(&declaration) && declaration.realized.is_none();
            return if may_go { Ok(pairing) } else { Err(wrong(format!("{name} is missing"))) };
        };
        self.check(namesake)?;
        match self.stand_in(original, namesake, &mut pairing).map_err(|fault| *fault) {
            Ok(replacement) => environment.replace(original, replacement),
            Err(Fault::IllTyped { detail, .. }) => return Err(wrong(format!("{name} is changed: {detail}"))),
            Err(fault) => return Err(self.blame(namesake)(fault.into())),
        }
        Ok(pairing)
    }

    /// Gives what is to take the place of `original`.
    fn stand_in(&self, original: Global, namesake: Global, pairing: &mut Pairing) -> Result<Global> {
        let environment = &self.environment;
        let rename = |used| Ok(if used == original { namesake } else { environment.replacement(used) });
        let ((wanted, body), found) = (self.read(original, rename)?, environment.declaration(namesake)?);
        if let Some(switch) = wanted.unchecked {
            return Err(Fault::Unchecked(switch).into());
        }
        let implementation = |it: &Declaration| it.realized.map(|realized| realized.by);
        require(implementation(&wanted) == implementation(found), "it is sealed in another way")?;

        let (hierarchy, is_sealed) = (self.hierarchy(pairing)?, wanted.realized.is_some());
        let machine = |own: &Polymorphism| {
            Scope::new(&hierarchy, own).map(|scope| Machine::new(environment, scope.assuming()))
        };
        let is_open = |wanted: &Constant| {
            matches!(wanted.definition, Definition::Assumed)
                && !is_sealed
                && self.challenge.is_open(&environment.name(original))
        };
        let (replacement, machine) = match (wanted.kind, &found.kind) {
            (Declared::Block(wanted), Declared::Block(found)) => {
                let bound =
                    if wanted.is_template() { &Polymorphism::default() } else { &wanted.polymorphism };
                let machine = machine(bound)?;
                machine.is_the_same_block(namesake, found, &wanted, bound)?;
                pairing.is_exact = true;
                (namesake, machine)
            }
            (Declared::Constant(wanted), Declared::Constant(found)) => {
                let is_open = is_open(&wanted);
                let pair = Constants { original, namesake, wanted, body, found, is_open };
                pair.stand_in(machine, pairing)?
            }
            // An open predicate or type may be defined inductively.
            (Declared::Constant(wanted), Declared::Block(_)) if is_open(&wanted) => {
                let (machine, instance) = (machine(&wanted.polymorphism)?, wanted.polymorphism.identity());
                let context = Context::root(&instance);
                let body = Term::new(Syntax::Inductive(Inductive { block: namesake, index: 0 }, instance));
                machine.check(&body, &machine.delay(&wanted.ty, &context.values), &context)?;
                pairing.holes.push(Hole { open: original, filling: namesake });
                (
                    environment.define(
                        original,
                        Constant { definition: Definition::Transparent, ..wanted },
                        body,
                    ),
                    machine,
                )
            }
            (Declared::Unsupported(what), _) => return Err(Fault::Unsupported(what).into()),
            _ => return Err(Rule::Conversion.broken("it is another kind of declaration")),
        };

        let assumed = machine.universes.assumed();
        let is_bound = |level| matches!(level, Level::Bound(_));
        require(
            !assumed.iter().any(|it| is_bound(it.below) || is_bound(it.above)),
            "it is less polymorphic",
        )?;
        if !assumed.is_empty() {
            pairing.constraints.extend(assumed);
            self.hierarchy(pairing)?;
        }
        Ok(replacement)
    }
}

fn is_transparent(declaration: &Declaration) -> bool {
    matches!(declaration.kind, Declared::Constant(Constant { definition: Definition::Transparent, .. }))
}

struct Constants<'a> {
    original: Global,
    namesake: Global,
    wanted: Constant,
    body: Option<Term>,
    found: &'a Constant,
    is_open: bool,
}

impl Constants<'_> {
    /// Also gives the machine that has shown it, with what that has assumed of the universes.
    fn stand_in<'e>(
        self,
        new_machine: impl Fn(&Polymorphism) -> Result<Machine<'e>>,
        pairing: &mut Pairing,
    ) -> Result<(Global, Machine<'e>)> {
        let Self { original, namesake, wanted, body, found, is_open } = self;
        let (own, instance) = (&wanted.polymorphism, wanted.polymorphism.identity());
        let (context, trial) = (Context::root(&instance), new_machine(own)?);
        let is_abstract =
            |it: &Constant| matches!(it.definition, Definition::Assumed | Definition::Opaque(_));
        let is_a_proof =
            is_abstract(&wanted) && trial.check_type(&wanted.ty, &context)?.quality().is_impredicative();
        let may_be_any = is_open || is_a_proof;
        require(
            may_be_any || body.is_some() || is_abstract(&wanted) && is_abstract(found),
            "the catalog does not say what it is, and the solution does",
        )?;

        let head = Term::new(Syntax::Constant(namesake, instance.clone()));
        let has_its_type = |machine: &Machine, relation| {
            let ty = machine.instantiate(&found.ty, &found.polymorphism, &instance)?;
            machine.relate(&ty, &machine.delay(&wanted.ty, &context.values), relation)
        };
        let (environment, mut machine) = (trial.environment, new_machine(own)?);
        // A comparison that fails may have assumed something of the universes, so each is tried aside first.
        let are_alike = |machine: &Machine, left, right| {
            Ok::<_, Box<Fault>>(new_machine(own)?.are_alike(left, right) && machine.are_alike(left, right))
        };
        let has_the_same_type = machine.universes.check_instance(&found.polymorphism, &instance).is_ok()
            && are_alike(&machine, &found.ty, &wanted.ty)?
            || has_its_type(&machine, Relation::Equal)?;
        // An axiom says more if it asks less of its universes.
        let converse = new_machine(&found.polymorphism)?.universes;
        pairing.is_exact = has_the_same_type
            && converse.check_instance(own, &instance).is_ok()
            && converse.assumed().is_empty();
        let mut adaptor = None;
        if !has_the_same_type {
            require(may_be_any || body.is_some(), OTHER_TYPE)?;
            let ty = trial.instantiate(&found.ty, &found.polymorphism, &instance)?;
            let found = Signature { ty: &ty, names: &environment.binder_names(namesake) };
            let wanted = Signature { ty: &wanted.ty, names: &environment.binder_names(original) };
            let guess = trial.adaptor(&head, found, wanted, &context.values)?;
            let guess = guess.ok_or_else(|| Rule::Conversion.broken(OTHER_TYPE))?;
            machine = new_machine(own)?;
            machine.check(&guess, &machine.delay(wanted.ty, &context.values), &context)?;
            adaptor = Some(guess);
        }
        let written =
            (has_the_same_type && !is_abstract(found)).then(|| environment.body(namesake).ok()).flatten();
        if let Some(body) = &body
            && !written.map_or(Ok(false), |written| are_alike(&machine, written, body))?
        {
            let [value, body] =
                [adaptor.as_ref().unwrap_or(&head), body].map(|it| machine.delay(it, &context.values));
            require(machine.are_equal(&value, &body)?, "it has another value")?;
        }
        let is_filled = is_open && !matches!(found.definition, Definition::Assumed);
        pairing
            .holes
            .extend((is_filled && !is_a_proof).then_some(Hole { open: original, filling: namesake }));
        let defined = Constant { definition: Definition::Transparent, ..wanted };
        Ok((adaptor.map_or(namesake, |adaptor| environment.define(original, defined, adaptor)), machine))
    }
}

impl Machine<'_> {
    /// A sealed type may be larger or plainer than its implementation. These two may not differ at all.
    fn is_the_same_block(
        &self,
        namesake: Global,
        found: &Block,
        wanted: &Block,
        bound: &Polymorphism,
    ) -> Result<()> {
        let form = |block: &Block| {
            let records = Vec::from_iter(block.types.iter().map(|ty| ty.is_primitive_record));
            let variances =
                if let BlockUniverses::Cumulative(all) = &block.universes { all.clone() } else { Vec::new() };
            let constructors = Vec::from_iter(block.types.iter().map(|ty| ty.constructors.len()));
            (block.is_private, discriminant(&block.universes), variances, records, constructors)
        };
        require(form(found) == form(wanted), "it has other constructors, or another form")?;
        let instance = bound.identity();
        self.fit_block(namesake, wanted, &instance).map_err(|fault| match *fault {
            Fault::IllTyped { .. } => {
                Rule::Conversion.broken("it or one of its constructors has another type")
            }
            _ => fault,
        })?;
        let [found_root, root] = [found, wanted].map(|block| match &block.universes {
            BlockUniverses::Template { defaults } => Env::root(defaults),
            _ => Env::root(&instance),
        });
        found.types.iter().zip(&wanted.types).try_for_each(|(found, wanted)| {
            require(
                self.are_equal(&self.delay(&found.ty, &found_root), &self.delay(&wanted.ty, &root))?,
                OTHER_TYPE,
            )
        })
    }
}
