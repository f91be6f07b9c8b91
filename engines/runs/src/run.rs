//! The step that runs a binary once, and what its outcome says.

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{
    Ending, INPUT_ROOT, InputSet, OUTPUT_ROOT, Step, StepKey, StepKind, StepSpec, Steps,
};
use proofhouse_core::{Command, Digest, ImageId, Rounds};

use crate::spec::RunEnding;

const MAX_SECONDS: u32 = 600;
/// It is a failure of the step, so that it is not cached.
const TIMED_OUT: i64 = 75;
const OUTPUT: &str = "answer";
/// About what the emulator itself takes.
const EMULATOR: ByteSize = ByteSize::mib(64);

/// Perl that leaves `$child` running the program. A shell would give 139 both for that exit status and for SIGSEGV.
fn start_the_program(options: &str) -> String {
    format!(
        r#"my $child = fork // die "cannot fork: $!";
    unless ($child) {{
        %ENV = ();
        open $_, ">", "/dev/null" for *STDOUT, *STDERR;
        exec "/usr/bin/qemu-riscv64", {options} "{INPUT_ROOT}/program", "input.bin" or kill KILL => $$;
    }}
    $SIG{{ALRM}} = sub {{ exit {TIMED_OUT} }};
    alarm {MAX_SECONDS};"#
    )
}

/// Only the kernel sends SIGKILL, when memory runs out.
const WAIT: &str = "waitpid $child, 0;
    my ($signal, $status) = ($? & 127, $? >> 8);
    exit 137 if $signal == 9;";

/// Follows the emulator's log, for the most memory that the program holds or asks for at once. Address space that it
/// only reserves, as a sanitizer does for its shadow, does not count.
///
/// The log of system calls cuts most sizes to 32 bits, so they are read from trace events, which cover `brk` too.
const ADD_UP: &str = r#"open my $calls, "<", "/tmp/calls" or die;
    my ($held, $most, $wanted, %size) = (0, 0, 0);
    sub hold { my ($at, $size) = @_; $held += $size - ($size{$at} // 0); $size{$at} = $size }
    while (<$calls>) {
        my ($asked, $event, $at, $size, $access, $flags) = (0, /target_(\w+) \w+=(\w+)(?: len=(\w+))?(?: prot=(\w+))?(?: flags=(\w+))?/);
        $_ = hex for $at, $size, $access, $flags;
        if ($event eq "mmap") {
            $asked = $wanted = $access && !($flags & 0x4000) ? $size : 0;
        } elsif ($event eq "mmap_complete") {
            hold($at, $wanted) if $wanted;
        } elsif ($event eq "munmap") {
            my $rest = ($size{$at} // 0) - $size;
            hold($at, 0); hold($at + $size, $rest) if $rest > 0;
        } elsif ($event eq "mprotect") {
            hold($at, $size) if $access & 2 && $size > ($size{$at} // 0);
        } elsif (my ($from, $old, $new, $to) = /^\d+ mremap\((\d+),(\d+),(\d+),.*\) = (-?\d+)/) {
            if ($to == -1) { $asked = $new - $old } else { hold($from, 0); hold($to, $new) }
        }
        $most = $held + $asked if $held + $asked > $most;
    }"#;

/// What a run is to find out.
#[derive(Clone, Copy)]
pub enum Question {
    Ending,
    /// It has a run of its own, since the log takes one of the program's file descriptors.
    Memory,
}

/// The emulator takes the program's stack size from our own.
fn script(question: Question) -> String {
    let perl = match question {
        Question::Ending => {
            format!(r#"{} {WAIT} print $signal ? "signal $signal" : "exit $status";"#, start_the_program(""))
        }
        Question::Memory => format!(
            r#"{} {ADD_UP} {WAIT} printf "%.0f", $most;"#,
            start_the_program(r#""-d", "strace,trace:target_m*", "-D", "/tmp/calls","#)
        ),
    };
    format!(
        "[ $(od -An -j18 -N2 -tu2 program) = 243 ] || {{ echo 'the binary is no RISC-V program'; exit 1; }}\n\
         mkfifo /tmp/calls; mkdir /tmp/run; cat input >/tmp/run/input.bin; cd /tmp/run\n\
         ulimit -s 8192\n\
         perl -e '{perl}' >{OUTPUT_ROOT}/{OUTPUT}"
    )
}

pub fn start(
    rounds: &mut Rounds<'_, impl Steps>,
    image: ImageId,
    question: Question,
    program: Digest,
    input: Digest,
    subject: String,
) -> StepKey {
    let files = [("program".into(), program), ("input".into(), input)].into();
    let inputs = rounds.steps.define(InputSet { files, ..InputSet::default() });
    rounds.ask(Step::new(
        StepKind::Run,
        subject,
        StepSpec::new(image, [Command::script(script(question))], inputs, &[OUTPUT]),
    ))
}

pub enum End<T> {
    Ended(T),
    OutOfTime,
    OutOfMemory,
    /// Through no fault of the input.
    NotRun(String),
}

pub async fn ending_of(run: StepKey, rounds: &Rounds<'_, impl Steps>) -> Result<End<RunEnding>> {
    end_of(run, rounds, parse).await
}

/// In bytes. Reserved space counts as far as the program has touched it.
pub async fn memory_of(run: StepKey, rounds: &Rounds<'_, impl Steps>) -> Result<End<u64>> {
    let touched = rounds.outcome(run).usage.peak_memory_bytes.saturating_sub(EMULATOR.as_u64());
    end_of(run, rounds, |report| Some(touched.max(report.parse::<f64>().ok()? as u64))).await
}

async fn end_of<T>(
    run: StepKey,
    rounds: &Rounds<'_, impl Steps>,
    read: impl Fn(&str) -> Option<T>,
) -> Result<End<T>> {
    Ok(match &rounds.outcome(run).ending {
        Ending::Succeeded { .. } => read(&rounds.output(run, OUTPUT).await?)
            .map_or(End::NotRun("its report cannot be read".into()), End::Ended),
        Ending::TimeLimit | Ending::Exited { status: TIMED_OUT } => End::OutOfTime,
        Ending::MemoryLimit => End::OutOfMemory,
        Ending::FitsNoWorker { largest } => {
            End::NotRun(format!("no worker has more than {largest} of memory"))
        }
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
