//! One claim's way to its last two steps. Each method reads the steps of one round, and asks for those of the next.

use proofhouse_core::step::{Ending, Step, StepKey, StepKind, StepSpec, Steps};
use proofhouse_core::{Claim, Digest, Files, ImageId, Judgement, Reason, Rounds, Stop, decode_text, tail};

use crate::files::{UnitFiles, as_listed};
use crate::program::{Names, Trusted, forbidden_instruction, reserved_name};
use crate::specs::{DOES_NOT_COMPILE, Specs};
use crate::task::{Fuzzing, Problem, UnitProof};
use crate::{messages, text};

/// Of one file after preprocessing, which the driver has to read.
const MAX_PREPROCESSED: usize = 16 << 20;

pub struct Unit<'a> {
    pub claim: &'a Claim,
    pub task: &'a UnitProof,
    pub files: UnitFiles<'a>,
    image: ImageId,
    trusted: StepKey,
    /// The latest step for each submitted C file.
    code: Vec<StepKey>,
    /// Each as GCC preprocesses it when it optimises.
    optimised: Files,
}

pub struct Checking<'a> {
    pub unit: Unit<'a>,
    pub model_check: StepKey,
    pub fuzz: StepKey,
}

impl<'a> Unit<'a> {
    pub async fn preprocess<S: Steps>(
        problem: &'a Problem,
        claim: &'a Claim,
        image: ImageId,
        rounds: &mut Rounds<'_, S>,
    ) -> Result<Self, Stop> {
        let Some(whole) = problem.spec.tasks.get(&claim.statement.name) else {
            return Err(Stop::Judged(Judgement::error("the statement is no longer a unit proof")));
        };
        let task = &whole.proof;
        if let Fuzzing::Seconds(seconds) = task.fuzz
            && u64::from(seconds.get()) >= problem.policy.limits.time.as_secs()
        {
            let cause =
                format!("the catalog asks for {seconds}s of fuzzing, and a step may not run that long");
            return Err(Stop::Judged(Judgement::error(cause)));
        }
        let files = UnitFiles::find(problem, claim, whole)?;
        for (name, blob) in files.submitted() {
            refuse_text(
                &files,
                text::before_preprocessing(&name, &decode_text(&rounds.steps.read(blob).await?)),
            )?;
        }
        let trusted = ask(rounds, image, StepKind::Statements, claim.statement.to_string(), |specs| {
            specs.build_trusted(&files)
        });
        let preprocess = |name: &String| {
            ask(rounds, image, StepKind::Compile, format!("preprocessing {}", as_listed(name)), |specs| {
                specs.preprocess(&files, name)
            })
        };
        Ok(Self {
            optimised: Files::new(),
            code: files.code.iter().map(preprocess).collect(),
            claim,
            task,
            files,
            image,
            trusted,
        })
    }

    pub async fn translate<S: Steps>(mut self, rounds: &mut Rounds<'_, S>) -> Result<Self, Stop> {
        rounds
            .require_trusted(self.trusted, &format!("building the harness of {}", self.claim.statement))
            .await?;
        for (place, name) in self.files.code.iter().enumerate() {
            self.require_compiled(self.code[place], "GCC", rounds).await?;
            let preprocessed = rounds.output(self.code[place], "text").await?;
            if preprocessed.len() > MAX_PREPROCESSED {
                let message = format!("after preprocessing, a file can have {} MiB", MAX_PREPROCESSED >> 20);
                return Err(rejected(Reason::OutputLimit, &self.files, message, [(name.as_str(), 0)]));
            }
            refuse_text(&self.files, text::after_preprocessing(&preprocessed))?;
            let differs = rounds.output(self.code[place], "differs").await?;
            if !differs.is_empty() {
                let message = "this is not allowed: it depends on whether GCC optimises, so only one form of the code would be checked";
                return Err(rejected(
                    Reason::ForbiddenCommand,
                    &self.files,
                    message,
                    messages::places(&differs),
                ));
            }
            self.optimised
                .insert(format!("optimised/{place}.i"), output(rounds, self.code[place], "optimised")?);
            let preprocessed = output(rounds, self.code[place], "text")?;
            self.code[place] = ask(rounds, self.image, StepKind::Compile, as_listed(name).into(), |specs| {
                specs.translate(preprocessed)
            });
        }
        Ok(self)
    }

    pub async fn check<S: Steps>(self, rounds: &mut Rounds<'_, S>) -> Result<Checking<'a>, Stop> {
        let (trusted, code) = (self.trusted_names(rounds).await?, self.submitted_names(rounds).await?);
        let first_file = || [(self.files.code[0].as_str(), 0)];
        if let Some(trespass) = trusted.trespass(&code, &self.task.calls) {
            return Err(rejected(Reason::ForbiddenCommand, &self.files, trespass, first_file()));
        }
        if let Some(missing) = self.task.calls.iter().find(|name| !code.defined.contains(*name)) {
            return Err(rejected(
                Reason::WrongStatement,
                &self.files,
                format!("the code does not define `{missing}`"),
                first_file(),
            ));
        }
        if let Some(missing) = trusted.missing_variable(&code) {
            let message =
                format!("the code uses the variable `{missing:.80}`, which neither it nor a stub defines");
            return Err(rejected(Reason::NoBody, &self.files, message, first_file()));
        }
        let mut programs = Files::from([("trusted.gb".into(), output(rounds, self.trusted, "program")?)]);
        for (place, step) in self.code.iter().enumerate() {
            programs.insert(format!("code/{place}.gb"), output(rounds, *step, "program")?);
        }
        let (name, unprovided) = (|| self.claim.statement.name.to_string(), trusted.unprovided(&code));
        Ok(Checking {
            model_check: ask(rounds, self.image, StepKind::Solve, name(), |specs| {
                specs.model_check(programs, self.task, &unprovided, &code)
            }),
            fuzz: ask(rounds, self.image, StepKind::Search, name(), |specs| {
                specs.fuzz(&self.files, &self.optimised, self.task)
            }),
            unit: self,
        })
    }

    async fn trusted_names(&self, rounds: &Rounds<'_, impl Steps>) -> Result<Trusted, Stop> {
        let names = async |name| {
            Names::default().with(&rounds.output(self.trusted, name).await?).ok_or_else(unreadable)
        };
        let trusted =
            Trusted { own: names("own").await?, stubs: names("stubs").await?, whole: names("whole").await? };
        match trusted.flaw(&self.task.calls) {
            Some(flaw) => {
                Err(Stop::Catalog(format!("the harness of {} cannot be used: {flaw}", self.claim.statement)))
            }
            None => Ok(trusted),
        }
    }

    async fn submitted_names(&self, rounds: &Rounds<'_, impl Steps>) -> Result<Names, Stop> {
        let mut names = Names::default();
        for (step, file) in self.code.iter().zip(&self.files.code) {
            self.require_compiled(*step, "goto-cc", rounds).await?;
            if let Some(found) =
                forbidden_instruction(&rounds.output(*step, "instructions").await?).ok_or_else(unreadable)?
            {
                let places =
                    found.source_location.iter().map(|location| location.place()).chain([(file.as_str(), 0)]);
                let message = "this is not allowed: to CBMC it is an assumption, or something else than plain sequential C";
                return Err(rejected(Reason::ForbiddenCommand, &self.files, message, places));
            }
            if let Some(name) = reserved_name(&rounds.output(*step, "defined").await?) {
                let message =
                    format!("the name `{name:.80}` is reserved: CBMC may give it a meaning of its own");
                return Err(rejected(Reason::ForbiddenCommand, &self.files, message, [(file.as_str(), 0)]));
            }
            if let Some(name) = rounds.output(*step, "optional").await?.lines().next() {
                let message = format!(
                    "`{name:.80}` is weak and not defined, so the code could tell which tool has linked it"
                );
                return Err(rejected(Reason::ForbiddenCommand, &self.files, message, [(file.as_str(), 0)]));
            }
            names = names.with(&rounds.output(*step, "names").await?).ok_or_else(unreadable)?;
        }
        Ok(names)
    }

    /// Stops unless a step that compiles submitted code has succeeded.
    pub async fn require_compiled(
        &self,
        step: StepKey,
        tool: &str,
        rounds: &Rounds<'_, impl Steps>,
    ) -> Result<(), Stop> {
        if rounds.outcome(step).ending != (Ending::Exited { status: DOES_NOT_COMPILE }) {
            return rounds.require(step, tool).await;
        }
        let log = rounds.log(step).await?;
        // A linker names the cause ahead of its error.
        let placed = messages::first_error(&log).filter(|(_, line)| messages::places(line).next().is_some());
        let (message, line) = placed.unwrap_or((tail(&log), ""));
        let (reason, message) = match message {
            _ if message.contains("[-Werror=vla]") => (
                Reason::ForbiddenCommand,
                "a variable-length array is not allowed: CBMC would not see all that it does".into(),
            ),
            _ if log.contains("PARSING ERROR") || log.contains("CONVERSION ERROR") => {
                (Reason::CompileError, format!("CBMC cannot read this: {message}"))
            }
            _ => (Reason::CompileError, message.into()),
        };
        Err(rejected(reason, &self.files, message, messages::places(line)))
    }
}

fn ask<S: Steps>(
    rounds: &mut Rounds<'_, S>,
    image: ImageId,
    kind: StepKind,
    subject: String,
    spec: impl FnOnce(&mut Specs<'_, S>) -> StepSpec,
) -> StepKey {
    let spec = spec(&mut Specs { image, steps: rounds.steps });
    rounds.ask(Step::new(kind, subject, spec))
}

fn output(rounds: &Rounds<'_, impl Steps>, step: StepKey, name: &str) -> Result<Digest, Stop> {
    rounds.outcome(step).output(name).ok_or_else(unreadable)
}

fn unreadable() -> Stop {
    Stop::Judged(Judgement::error("goto-cc gave a program that could not be read"))
}

fn rejected<'p>(
    reason: Reason,
    files: &UnitFiles,
    message: impl AsRef<str>,
    places: impl IntoIterator<Item = (&'p str, u32)>,
) -> Stop {
    Stop::Judged(Judgement::rejected(reason, files.diagnostic(message, places)))
}

fn refuse_text(files: &UnitFiles, found: Option<text::Forbidden>) -> Result<(), Stop> {
    found.map_or(Ok(()), |found| {
        Err(rejected(Reason::ForbiddenCommand, files, &found.message, [(&*found.file, found.line)]))
    })
}
