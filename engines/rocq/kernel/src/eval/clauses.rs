//! Goes under the binders of telescopes, and of a match's clauses. Lets are handled here and nowhere else.

use crate::declaration::{Entry, Telescope};
use crate::fault::{Result, Rule};
use crate::machine::Machine;
use crate::term::{Clause, Match, Term};
use crate::universe::Quality;
use crate::value::{Env, Val};

/// A telescope with a value for each entry.
pub struct Opened {
    /// In which what lies under the telescope is evaluated.
    pub env: Env,
    /// The value and type of each entry, lets included.
    pub entries: Vec<(Val, Val)>,
    /// The same without the lets.
    pub assumptions: Vec<(Val, Val)>,
}

impl Opened {
    pub fn values(&self) -> impl Iterator<Item = Val> {
        self.entries.iter().map(|(value, _)| value.clone())
    }

    pub fn arguments(&self) -> Vec<Val> {
        self.assumptions.iter().map(|(value, _)| value.clone()).collect()
    }
}

impl Machine<'_> {
    /// `supply` gets the position, mark and type of each entry that is not a let, and gives its value.
    pub fn open_with(
        &self,
        telescope: &Telescope,
        env: &Env,
        mut supply: impl FnMut(usize, Quality, &Val) -> Result<Val>,
    ) -> Result<Opened> {
        let mut opened = Opened { env: env.clone(), entries: Vec::new(), assumptions: Vec::new() };
        for entry in &telescope.entries {
            let (value, ty) = match entry {
                Entry::Define { ty, value } => (self.delay(value, &opened.env), self.delay(ty, &opened.env)),
                Entry::Assume { mark, ty } => {
                    let ty = self.delay(ty, &opened.env);
                    let value = supply(opened.assumptions.len(), env.mark(*mark), &ty)?;
                    opened.assumptions.push((value.clone(), ty.clone()));
                    (value, ty)
                }
            };
            opened.env = opened.env.push(value.clone());
            opened.entries.push((value, ty));
        }
        Ok(opened)
    }

    /// With new variables.
    pub fn open(&self, telescope: &Telescope, env: &Env) -> Result<Opened> {
        self.open_with(telescope, env, |_, mark, _| Ok(Val::variable(mark)))
    }

    pub fn open_at(&self, telescope: &Telescope, env: &Env, arguments: &[Val]) -> Result<Opened> {
        Rule::Typing
            .require(arguments.len() == telescope.arity, "a telescope has another number of arguments")?;
        self.open_with(telescope, env, |position, _, _| Ok(arguments[position].clone()))
    }

    /// The environment in which a match sees the indices and fields of its type.
    pub fn parameters_of(&self, it: &Match, env: &Env) -> Result<Env> {
        let parameters = &self.environment.block(it.on.block)?.parameters;
        let root = Env::root(&env.instantiate(&it.instance));
        Ok(self.open_at(parameters, &root, &self.delay_all(&it.parameters, env))?.env)
    }

    /// A branch's body, and its environment when the constructor has `fields`.
    pub fn branch<'m>(
        &self,
        it: &'m Match,
        env: &Env,
        index: u32,
        fields: &[Val],
    ) -> Result<(&'m Term, Env)> {
        let clause =
            it.branches.get(index as usize).ok_or_else(|| Rule::Matching.broken("a branch is missing"))?;
        let telescope = &self.environment.inductive(it.on)?.constructor(index)?.fields;
        Ok((&clause.body, self.bind(it, env, clause, 0, telescope, fields)?))
    }

    /// The type that a match has when its scrutinee is `scrutinee`, of a type with `indices`.
    pub fn motive(&self, it: &Match, env: &Env, indices: &[Val], scrutinee: Val) -> Result<Val> {
        let telescope = &self.environment.inductive(it.on)?.indices;
        Ok(self
            .delay(&it.motive.body, &self.bind(it, env, &it.motive, 1, telescope, indices)?.push(scrutinee)))
    }

    #[inline]
    fn bind(
        &self,
        it: &Match,
        env: &Env,
        clause: &Clause,
        more: usize,
        telescope: &Telescope,
        values: &[Val],
    ) -> Result<Env> {
        let fits =
            clause.binders as usize == telescope.entries.len() + more && values.len() == telescope.arity;
        Rule::Matching.require(fits, "a clause binds another number of variables than its type declares")?;
        if !telescope.has_lets() {
            return Ok(env.clone().extend(values.iter().cloned()));
        }
        Ok(env.clone().extend(self.open_at(telescope, &self.parameters_of(it, env)?, values)?.values()))
    }

    /// A new variable for each field of the constructor `index`.
    pub fn any_fields(&self, it: &Match, env: &Env, index: u32) -> Result<Vec<Val>> {
        Ok(variables_for(&self.environment.inductive(it.on)?.constructor(index)?.fields, it, env))
    }

    /// New variables for the indices, and then one for the scrutinee.
    pub fn any_case(&self, it: &Match, env: &Env) -> Result<(Vec<Val>, Val)> {
        let ty = self.environment.inductive(it.on)?;
        let mark = env.instantiate(&it.instance).quality(ty.sort.quality());
        Ok((variables_for(&ty.indices, it, env), Val::variable(mark)))
    }

    /// The type of a match, with new variables for the indices and the scrutinee.
    pub fn any_motive(&self, it: &Match, env: &Env) -> Result<Val> {
        let (indices, scrutinee) = self.any_case(it, env)?;
        self.motive(it, env, &indices, scrutinee)
    }

    /// The weak head normal form of what a type ends in, with new variables for its products.
    pub fn strip_products(&self, ty: &Val) -> Result<Val> {
        self.open_products(ty).map(|(_, rest)| rest)
    }

    /// The same, after those variables.
    pub fn open_products(&self, ty: &Val) -> Result<(Vec<Val>, Val)> {
        let (mut variables, mut ty) = (Vec::new(), self.whnf(ty)?);
        while let Some((mark, domain, codomain)) = ty.as_product() {
            let variable = Val::variable(mark);
            variables.push(variable.clone());
            ty = self.whnf(&self.codomain(domain, codomain, variable))?;
        }
        Ok((variables, ty))
    }

    /// The type of the argument that a function of type `ty` takes after `arguments`.
    pub fn domain_after(&self, ty: &Val, arguments: &[Val]) -> Result<Option<Val>> {
        let mut ty = self.whnf(ty)?;
        for argument in arguments {
            let Some((_, domain, codomain)) = ty.as_product() else { break };
            ty = self.whnf(&self.codomain(domain, codomain, argument.clone()))?;
        }
        Ok(ty.as_product().map(|(_, domain, _)| domain.clone()))
    }
}

fn variables_for(telescope: &Telescope, it: &Match, env: &Env) -> Vec<Val> {
    let mark =
        |mark: Quality| if mark.is_open() { env.instantiate(&it.instance).quality(mark) } else { mark };
    telescope.assumptions().map(|(own, _)| Val::variable(mark(own))).collect()
}
