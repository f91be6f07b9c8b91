//! The step that runs a binary once, and what its outcome says.

use anyhow::Result;
use proofhouse_model::counterexample::RunEnding;
use proofhouse_model::engine::Rounds;
use proofhouse_model::step::{
    Ending, INPUT_ROOT, InputSet, OUTPUT_ROOT, Step, StepKey, StepKind, StepSpec, Steps,
};
use proofhouse_model::{Digest, ImageId};

const MAX_SECONDS: u32 = 600;
/// It is a failure of the step, so that it is not cached.
const TIMED_OUT: i64 = 75;
const OUTPUT: &str = "ending";

/// A shell would give 139 both for that exit status and for SIGSEGV, so Perl waits for the program.
///
/// The emulator takes the program's stack size from our own. Only the kernel sends SIGKILL, when memory runs out.
fn script() -> String {
    format!(
        r#"[ $(od -An -j18 -N2 -tu2 program) = 243 ] || {{ echo 'the binary is no RISC-V program'; exit 1; }}
mkdir /tmp/run; cat input >/tmp/run/input.bin; cd /tmp/run
ulimit -s 8192
perl -e '
    my $child = fork // die "cannot fork: $!";
    unless ($child) {{
        %ENV = ();
        open $_, ">", "/dev/null" for *STDOUT, *STDERR;
        exec "/usr/bin/qemu-riscv64", "{INPUT_ROOT}/program", "input.bin" or kill KILL => $$;
    }}
    $SIG{{ALRM}} = sub {{ exit {TIMED_OUT} }};
    alarm {MAX_SECONDS};
    waitpid $child, 0;
    my ($signal, $status) = ($? & 127, $? >> 8);
    exit 137 if $signal == 9;
    print $signal ? "signal $signal" : "exit $status";
' >{OUTPUT_ROOT}/{OUTPUT}"#
    )
}

pub fn start(
    rounds: &mut Rounds<'_, impl Steps>,
    image: ImageId,
    program: Digest,
    input: Digest,
    subject: String,
) -> StepKey {
    let files = [("program".into(), program), ("input".into(), input)].into();
    let inputs = rounds.steps.define(InputSet { files, ..InputSet::default() });
    rounds.ask(Step::new(StepKind::Run, subject, StepSpec::new(image, script(), inputs, &[OUTPUT])))
}

pub enum End {
    Ended(RunEnding),
    OutOfTime,
    OutOfMemory,
    /// Through no fault of the input.
    NotRun(String),
}

pub async fn end_of(run: StepKey, rounds: &Rounds<'_, impl Steps>) -> Result<End> {
    Ok(match &rounds.outcome(run).ending {
        Ending::Succeeded { .. } => parse(&rounds.output(run, OUTPUT).await?)
            .map_or(End::NotRun("its report cannot be read".into()), End::Ended),
        Ending::TimeLimit | Ending::Exited { status: TIMED_OUT } => End::OutOfTime,
        Ending::MemoryLimit => End::OutOfMemory,
        Ending::Broken { cause } => End::NotRun(cause.clone()),
        _ => End::NotRun(format!("the step failed: {:.500}", rounds.log(run).await?.trim())),
    })
}

fn parse(report: &str) -> Option<RunEnding> {
    match report.split_once(' ')? {
        ("exit", status) => status.parse().ok().map(RunEnding::Exited),
        ("signal", number) => number.parse().ok().map(RunEnding::Killed),
        _ => None,
    }
}
