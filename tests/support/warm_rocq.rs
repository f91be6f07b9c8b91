//! The engine's own compile steps, in a sandbox with no worker around it.

use bytesize::ByteSize;
use proofhouse_core::engine::Engine;
use proofhouse_core::step::{Company, InputSet, StepSpec};
use proofhouse_core::{Command, Program};
use proofhouse_rocq::specs::{Compilation, Specs, Start, WRITE_ELSEWHERE};
use proofhouse_rocq::{Origin, Rocq, scan};
use proofhouse_worker::Bench;

use super::bare_sandbox::BareSandbox;

pub struct WarmRocq {
    pub sandbox: BareSandbox,
    specs: Specs,
}

impl WarmRocq {
    pub async fn start(image: &str, warm_memory: ByteSize) -> Self {
        let bare = BareSandbox::start(image, warm_memory).await;
        let (docker, home) = (&bare.sandbox.docker, &*bare.sandbox.home);
        let bench = Bench { docker, home, image: &bare.sandbox.images()[0], blobs: Some(&bare.shelf.blobs) };
        let toolchain = bench.prepare(&Rocq::NAME, None).await.unwrap().toolchain;
        Self { specs: Specs { image: bare.image, checker: toolchain.facts().unwrap() }, sandbox: bare }
    }

    /// It requires only the image's libraries.
    pub async fn step(&self, module: &str, text: &str) -> StepSpec {
        self.step_with(&[], module, text).await
    }

    pub async fn step_with(&self, options: &[&str], module: &str, text: &str) -> StepSpec {
        let compilation =
            Compilation::new(module, "", []).with(WRITE_ELSEWHERE).with(options.iter().copied());
        let source = self.sandbox.inputs(&[(&compilation.input(), text)]).await;
        let inputs =
            self.sandbox.define(InputSet { files: self.specs.exporter_file(), includes: [source].into() });
        let sentences = &scan(text.as_bytes(), false).header.shared(|_| Origin::<()>::Image).sentences;
        let start = Start {
            company: Company::SubmittedCode,
            options: &compilation.options,
            sentences,
            needs: [].into(),
        };
        self.specs.compile_warm(&compilation, inputs, start, |set| self.sandbox.define(set))
    }
}

fn compiler(spec: &mut StepSpec) -> &mut Command {
    spec.commands.iter_mut().find(|command| command.warm.is_some()).expect("there is a warm compiler")
}

pub fn cold(mut spec: StepSpec) -> StepSpec {
    compiler(&mut spec).warm = None;
    spec
}

/// The status of a step that is [`only_warm`], if no fork has done its work.
pub const NO_FORK: i64 = 127;

pub fn only_warm(mut spec: StepSpec) -> StepSpec {
    compiler(&mut spec).program = Program::Named("no-plain-compiler".into());
    spec
}
