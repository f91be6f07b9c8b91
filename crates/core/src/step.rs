//! Steps: the sandboxed runs that are queued, cached, limited and retried.
//!
//! An engine plans steps and reads their outputs through [`Steps`]. The queue and the sandbox see
//! only the types here, and know nothing of what a step is for.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

pub use crate::inputs::{InputSet, InputsId};
use crate::warm::{Warm, WarmKey};
use crate::{Command, Digest, Files, ImageId, Program, Rules};

/// Where a step finds its inputs, read-only. It is also the step's current folder.
pub const INPUT_ROOT: &str = "/in";
/// Where a step finds its declared outputs, as empty files that it may write to.
pub const OUTPUT_ROOT: &str = "/out";
/// The most that a step may print.
pub const MAX_LOG: ByteSize = ByteSize::mb(4);
/// The most that a step may write to its scratch folder, and to each output.
pub const MAX_DISK: ByteSize = ByteSize::gib(4);

/// Which other steps may use the same sandbox, one at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Company {
    #[default]
    Alone,
    /// Those that run submitted code, and whose outputs are not believed.
    SubmittedCode,
    /// Those that build from the catalog alone.
    CatalogCode,
    /// Those that build from one account's own challenges alone. The digest stands for that account.
    ChallengesOf(Digest),
    /// Those that run only the worker's own program.
    OwnProgram,
}

/// Everything that a step's sandbox gets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepSpec {
    pub image: ImageId,
    #[serde(default)]
    pub company: Company,
    /// They run in turn, until one fails.
    pub commands: Vec<Command>,
    pub environment: BTreeMap<String, String>,
    pub inputs: InputsId,
    /// Further inputs, written for this step.
    pub texts: BTreeMap<String, String>,
    pub outputs: BTreeMap<String, OutputKind>,
}

impl StepSpec {
    /// Alone, and with no environment or texts.
    pub fn new(
        image: ImageId,
        commands: impl Into<Vec<Command>>,
        inputs: InputsId,
        output_files: &[&str],
    ) -> Self {
        Self {
            image,
            company: Company::Alone,
            commands: commands.into(),
            environment: BTreeMap::new(),
            inputs,
            texts: BTreeMap::new(),
            outputs: output_files.iter().map(|name| (name.to_string(), OutputKind::File)).collect(),
        }
    }

    /// The rules of the worker's own program, if the step runs that.
    pub fn own_program(&self) -> Option<Rules> {
        self.commands
            .iter()
            .find_map(|command| if let Program::Own(rules) = command.program { Some(rules) } else { None })
    }

    /// The warm process that can stand in for one of its commands. Only the first such counts.
    pub fn warm(&self) -> Option<(WarmKey, &Warm)> {
        let warm = self.commands.iter().find_map(|command| command.warm.as_ref())?;
        Some((WarmKey(Digest::of_json(&(self.image, self.company, &self.environment, warm))), warm))
    }

    /// What a worker must offer to be given this step.
    pub fn required_image(&self) -> ImageId {
        self.image.with_program(self.own_program())
    }

    /// The cache key. It hashes the whole spec, so nothing that a step sees can be left out of it.
    pub fn key(&self) -> StepKey {
        StepKey(Digest::of_json(self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputKind {
    File,
    /// A tar archive, whose files are kept one by one, as `<output>/<path>`.
    Tree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StepKey(pub Digest);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepKind {
    /// Work on the catalog alone. All accounts share it, and none is told whether it was cached,
    /// which would show that someone else had submitted to the harness.
    Statements,
    /// Compiles the challenge that an attempt has brought.
    Challenge,
    Compile,
    /// Our kernel's check of compiled files.
    Recheck,
    Judge,
    /// Finds the proof goals at an error. No verdict rests on it.
    Goals,
    /// Runs a pinned binary on one input.
    Run,
    /// A model checker or a solver.
    Solve,
    /// A random search, such as fuzzing. Two runs of it may differ.
    Search,
}

impl StepKind {
    /// Whether its time is the proof's doing.
    pub fn is_the_proofs_own(self) -> bool {
        !matches!(self, Self::Statements | Self::Challenge | Self::Goals)
    }
}

/// A step, and what the scheduler should know of it.
#[derive(Clone, Debug)]
pub struct Step {
    pub spec: StepSpec,
    pub kind: StepKind,
    /// What the step works on, for people.
    pub subject: String,
    /// The estimated time from the step's start to the verdict. The longest goes first.
    pub remaining: Duration,
    /// The memory that this work took last time, or zero.
    pub expected_memory: ByteSize,
}

impl Step {
    /// With no estimates.
    pub fn new(kind: StepKind, subject: impl Into<String>, spec: StepSpec) -> Self {
        Self { spec, kind, subject: subject.into(), remaining: Duration::ZERO, expected_memory: ByteSize(0) }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    #[serde(with = "exact_bytes")]
    pub memory: ByteSize,
}

/// What a step cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    pub duration_ms: u64,
    pub peak_memory_bytes: u64,
}

impl Usage {
    pub fn duration(self) -> Duration {
        Duration::from_millis(self.duration_ms)
    }
}

/// How a step ended. Only [`Ending::Succeeded`] is cached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Succeeded {
        outputs: Files,
    },
    Exited {
        status: i64,
    },
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    /// It ran out of all the memory of the largest worker, which has less than a step may have.
    FitsNoWorker {
        #[serde(with = "exact_bytes")]
        largest: ByteSize,
    },
    /// Shared storage no longer has this input, or has other bytes under its name.
    InputLost {
        blob: Digest,
    },
    /// The step could not be run, through no fault of the submission.
    Broken {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    /// What the step printed, if anything.
    pub log: Option<Digest>,
    pub usage: Usage,
}

impl Outcome {
    pub fn broken(cause: impl Into<String>) -> Self {
        Ending::Broken { cause: cause.into() }.into()
    }

    /// The named output, if the step succeeded.
    pub fn output(&self, name: &str) -> Option<Digest> {
        match &self.ending {
            Ending::Succeeded { outputs } => outputs.get(name).copied(),
            _ => None,
        }
    }

    /// The files of an output that is a [tree](OutputKind::Tree), by their paths in it.
    pub fn tree<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, Digest)> {
        let outputs = if let Ending::Succeeded { outputs } = &self.ending { Some(outputs) } else { None };
        let member = move |(path, blob): (&'a String, &Digest)| {
            Some((path.strip_prefix(name)?.strip_prefix('/')?, *blob))
        };
        outputs.into_iter().flatten().filter_map(member)
    }
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Self {
        Self { ending, log: None, usage: Usage::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub key: StepKey,
    pub outcome: Outcome,
    pub cached: bool,
}

/// Counts one compile and one re-check for each file, and one judging for each claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub total: u32,
    pub done: u32,
    pub cached: u32,
}

impl std::ops::AddAssign for Progress {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            total: self.total + other.total,
            done: self.done + other.done,
            cached: self.cached + other.cached,
        };
    }
}

/// What an engine may ask of the service while it checks one submission.
///
/// An engine keeps no state that it cannot work out again: after a crash it starts from the top,
/// and finds its finished steps in the cache.
pub trait Steps: Send + Sync {
    /// Makes a set of inputs known, so that steps and other sets can name it.
    fn define(&mut self, inputs: InputSet) -> InputsId;

    /// Asks for a step. Its end is reported by [`Steps::finished`].
    fn start(&mut self, step: Step) -> StepKey;

    /// Withdraws a step. It stops unless another submission waits for it too.
    fn abandon(&mut self, key: StepKey);

    /// Waits until at least one started step has ended. Cached ones come first, all at once.
    fn finished(&mut self) -> impl Future<Output = anyhow::Result<Vec<Finished>>> + Send;

    /// How many steps the service can run at once.
    fn slots(&self) -> usize;

    /// Those of `keys` that were given to [`Steps::remember`], now or earlier, each as if it were a step's.
    fn recall(
        &self,
        keys: &[StepKey],
    ) -> impl Future<Output = anyhow::Result<HashMap<StepKey, Outcome>>> + Send;

    /// Caches what a step has shown under other keys than its own, such as one for each of the files that it has passed.
    fn remember(&self, keys: &[StepKey], outputs: &Files) -> impl Future<Output = anyhow::Result<()>> + Send;

    /// What compiling each file of this harness cost last time, by [`Step::subject`].
    fn past_usage(&self) -> impl Future<Output = anyhow::Result<HashMap<String, Usage>>> + Send;

    fn read(&self, blob: Digest) -> impl Future<Output = anyhow::Result<Vec<u8>>> + Send;

    /// At most the first `length` bytes, for a blob whose size a submission chooses.
    fn read_start(
        &self,
        blob: Digest,
        length: ByteSize,
    ) -> impl Future<Output = anyhow::Result<Vec<u8>>> + Send;

    /// An output or a log as text. Empty if there is none.
    fn read_text(&self, blob: Option<Digest>) -> impl Future<Output = anyhow::Result<String>> + Send {
        async move {
            let Some(blob) = blob else { return Ok(String::new()) };
            Ok(String::from_utf8_lossy(&self.read(blob).await?).into())
        }
    }

    /// `remaining` is an estimate of the time to the verdicts.
    fn report(&mut self, progress: Progress, remaining: Duration);
}

/// `ByteSize` rounds when it is written for people.
mod exact_bytes {
    use super::*;

    pub fn serialize<S: serde::Serializer>(size: &ByteSize, to: S) -> Result<S::Ok, S::Error> {
        size.as_u64().serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<ByteSize, D::Error> {
        u64::deserialize(from).map(ByteSize)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn inputs(path: &str, bytes: &str) -> InputsId {
        let dependency = InputSet { files: [(path.into(), Digest::of(bytes))].into(), ..Default::default() };
        InputSet { includes: [dependency.id()].into(), ..Default::default() }.id()
    }

    #[test]
    fn the_key_changes_with_anything_that_a_step_can_see() {
        let command = || Command::named("true").with(["a", "b"]);
        let spec = StepSpec::new(ImageId(Digest::of("image")), [command()], inputs("A.vo", "bytes"), &[]);
        let running = |command| StepSpec { commands: vec![command], ..spec.clone() };
        let entry = || BTreeMap::from([("name".to_owned(), "value".to_owned())]);
        let variants = [
            spec.clone(),
            StepSpec { image: ImageId(Digest::of("other")), ..spec.clone() },
            running(Command::own(Rules(Digest::of("rules"))).with(["a", "b"])),
            running(Command::script("true").with(["a", "b"])),
            running(Command::named("true").with(["ab"])),
            running(command().writing("/out/vo")),
            StepSpec { company: Company::SubmittedCode, ..spec.clone() },
            StepSpec { environment: entry(), ..spec.clone() },
            StepSpec { texts: entry(), ..spec.clone() },
            StepSpec { inputs: inputs("B.vo", "bytes"), ..spec.clone() },
            StepSpec { inputs: inputs("A.vo", "other"), ..spec.clone() },
            StepSpec { outputs: [("vo".into(), OutputKind::File)].into(), ..spec.clone() },
        ];
        let keys: HashSet<_> = variants.iter().map(StepSpec::key).collect();
        assert_eq!(keys.len(), variants.len());
    }
}
