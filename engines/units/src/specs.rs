//! The command of each step of a unit proof.

use proofhouse_core::step::{InputSet, OutputKind, StepSpec, Steps};
use proofhouse_core::{Command, Files, ImageId};

use crate::files::UnitFiles;
use crate::program::Names;
use crate::task::{Fuzzing, UnitProof};

/// Exit statuses. Each is a failure of the step, so that it is not cached.
pub const DOES_NOT_COMPILE: i64 = 65;
pub const HANGS: i64 = 75;

pub const MAIN: &str = "proofhouse/main.c";
pub const TRUSTED_OUTPUTS: [&str; 4] = ["program", "own", "stubs", "whole"];
pub const CBMC_OUTPUTS: [&str; 3] = ["properties", "failure", "reached"];

const TEXTS: [(&str, &str); 5] = [
    ("proofhouse/ctype.c", include_str!("../c/ctype.c")),
    ("proofhouse/proofhouse.h", include_str!("../c/proofhouse.h")),
    ("proofhouse/assert.h", include_str!("../c/assert.h")),
    (MAIN, include_str!("../c/main.c")),
    ("proofhouse/fuzzer.c", include_str!("../c/fuzzer.c")),
];

/// Starts every script. The driver reads the reports whole, so they are kept to 128 MiB. Only status 1 is a compiler's refusal.
const COMMON: &str = r#"ulimit -f 262144
trusted='-std=gnu17 -D__NO_CTYPE -Iproofhouse -Icatalog'
compiles() { "$@" || { status=$?; exit $((status == 1 ? 65 : status)); }; }
"#;

/// The catalog's paths are plain words, so each list of them is one argument.
const BUILD_TRUSTED: &str = r#"own=$1 stubs=$2
gcc -r -DPROOFHOUSE_FUZZER $trusted $own $stubs -o /tmp/own.o
: >/tmp/nothing.c
link() { program=$1; shift; goto-cc $trusted "$@" -o "$program"; }
list() { goto-instrument --json-ui --show-symbol-table "$1" >/out/$2; }
link /tmp/own.gb $own; list /tmp/own.gb own
link /tmp/stubs.gb /tmp/nothing.c $stubs; list /tmp/stubs.gb stubs
link /tmp/program.gb /tmp/own.gb /tmp/stubs.gb; cat /tmp/program.gb >/out/program
link /tmp/whole.gb /tmp/program.gb proofhouse/main.c
goto-instrument --add-library /tmp/whole.gb /tmp/library.gb; list /tmp/library.gb whole"#;

/// This is the only preprocessing that submitted code has, and no macro of ours is defined, so it cannot tell which tool reads it next.
///
/// Nor may it come out otherwise once GCC optimises. Some of the system's macros do, such as `tolower`, so those stay unexpanded in
/// `own_text`, and `own_strings` finds where one was turned into a string. `walk` follows the includes, to tell the system's lines.
const PREPROCESS: &str = r#"file=$1; export SOURCE_DATE_EPOCH=0
preprocess() { compiles gcc -E -std=gnu17 -Icatalog -Icode -Icode/include -fmacro-prefix-map=code/= "$@" "$file"; }
preprocess >/out/text
preprocess -w -O2 -fno-inline >/out/optimised
walk() {
    awk -v main="\"$file\"" '
        { line++ }
        /^# [0-9]+ "/ {
            line = $2 - 1; name = $3; has_begun = has_begun || $2 == 1 && name == main
            if (/" 1( [34])*$/) is_systems[++depth] = name ~ /^"\/usr\// && name !~ /\.\./
            if (/" 2( [34])*$/) depth--
            gsub(/"/, "", name)
        }
        { is_own = has_begun && !is_systems[depth] && NF && !/^# [0-9]+ "/ }'"$1" "$2"
}
own_text() {
    preprocess -w -fdirectives-only "$1" >/tmp/all
    walk '{ print is_systems[depth] && /^#define _?[a-zA-Z][a-zA-Z0-9_]*\(/ ? "" : $0 }' /tmp/all >/tmp/own.c; touch -d @0 /tmp/own.c
    compiles gcc -E -w -std=gnu17 -fpreprocessed -fdirectives-only /tmp/own.c -o /tmp/all
    walk 'is_own { print name ":" line ": " $0 }' /tmp/all
}
own_strings() {
    preprocess -w "$1" >/tmp/all
    walk 'is_own { while (match($0, /"([^"\\]|\\.)*"/)) { print name ":" line ": " substr($0, RSTART, RLENGTH); $0 = substr($0, RSTART + RLENGTH) } }' /tmp/all >/tmp/strings
    sort -u /tmp/strings
}
for option in -O0 -O2 -Os; do
    { own_text $option; own_strings $option; } >/tmp/form$option
    diff /tmp/form-O0 /tmp/form$option | grep -m 1 '^[<>]' >>/out/differs || true
done"#;

/// GCC goes first, since CBMC also reads a language of its own. CBMC drops side effects in the sizes of variable-length
/// arrays, so they are refused, the second time with no pragma or line marker to silence that. One in `<regex.h>` has none.
///
/// CBMC would pass over `__builtin_unreachable` and the second argument of `__builtin_expect`, and has no model of `isfinite`.
/// They are replaced only now, when the code has no `#if` left that could notice.
const TRANSLATE: &str = r#"gcc='gcc -std=gnu17 -Werror=vla -fno-diagnostics-show-caret'
compiles $gcc -c -fkeep-static-functions -fkeep-inline-functions code.i -o /tmp/code.o
sed -E 's/^#( [0-9]|pragma GCC diagnostic).*//' code.i | sed -zE 's/\[__restrict\s+__nmatch\]/[]/g' >/tmp/bare.i
compiles $gcc -fsyntax-only /tmp/bare.i
nm --defined-only --just-symbols /tmp/code.o >/out/defined
nm --undefined-only /tmp/code.o | awk '$1 != "U" { print $2 }' >/out/optional
cat - code.i >/tmp/with-models.c <<'END'
#define __builtin_unreachable() __builtin_trap()
#define __builtin_expect(value, hint) ((void)(hint), (long)(value))
#define __builtin_isfinite(value) (!__builtin_isnan((value) * 0))
END
compiles gcc -E -std=gnu17 -fpreprocessed -fdirectives-only /tmp/with-models.c -o /tmp/code.i
compiles goto-cc -c /tmp/code.i -o /tmp/code.gb; cat /tmp/code.gb >/out/program
goto-instrument --json-ui --show-symbol-table /tmp/code.gb >/out/names
goto-instrument --json-ui --show-goto-functions /tmp/code.gb >/out/instructions"#;

/// By default CBMC takes `for (;;);` for an assumption that is false. Only one failure is traced, since traces are large.
const MODEL_CHECK: &str = r#"unwind=$1 unprovided=$2 models=$3; shift 3
compiles goto-cc trusted.gb proofhouse/main.c $models code/*.gb -o /tmp/linked.gb
goto-instrument --verbosity 2 --generate-function-body "$unprovided" \
    --generate-function-body-options assert-false-assume-false /tmp/linked.gb /tmp/program.gb
check() {
    report=/out/$1; shift
    cbmc /tmp/program.gb --unwind $unwind --no-self-loops-to-assumptions --object-bits 12 --json-ui --verbosity 4 "$@" >$report \
        && found=nothing || { status=$?; found=failure; [ $status = 10 ] || { tail -c 1500 $report; exit $status; }; }
}
check properties --unwinding-assertions --drop-unused-functions --pointer-overflow-check "$@"
if [ $found = nothing ]; then check reached --no-standard-checks --malloc-may-fail --malloc-fail-null --cover assertion
else check failure --no-unwinding-assertions --drop-unused-functions --pointer-overflow-check --stop-on-fail "$@"; fi"#;

/// GCC builds the harness and the code, since CBMC orders some side effects otherwise than it does. They become one
/// object. It shares only `harness`, so a stub of the C library is none to libFuzzer, and its variables lie together
/// for `fuzzer.c` to reset. A function that nobody defines is a null pointer.
///
/// A crash counts only if its input crashes alone. Lines are counted in a second build, on the inputs that were kept.
const FUZZ: &str = r#"length=$1 own=$2
echo 'SECTIONS { proofhouse_state : { *(.data .data.* .bss) . = ALIGN(8); QUAD(0) } }' >/tmp/state.ld
build() {
    name=$1 both="-c -g -fno-pie -fno-diagnostics-show-caret $2" n=0; mkdir /tmp/$name.parts
    for file in $own; do n=$((n + 1)); gcc $both -DPROOFHOUSE_FUZZER $trusted $file -o /tmp/$name.parts/own$n.o; done
    for file in optimised/*.i; do n=$((n + 1)); compiles gcc -std=gnu17 $both $3 $file -o /tmp/$name.parts/code$n.o; done
    compiles ld -r -T /tmp/state.ld /tmp/$name.parts/*.o -o /tmp/$name.o
    objcopy --keep-global-symbol=harness --redefine-sym __sanitizer_cov_trace_pc=proofhouse_block /tmp/$name.o
    gcc -O1 -DPROOFHOUSE_FUZZER $trusted -c proofhouse/fuzzer.c $4 -o /tmp/$name.main.o
    gcc /tmp/$name.main.o /tmp/$name.o $5 -lm -no-pie -Wl,--unresolved-symbols=ignore-all -o /tmp/$name
}
sanitizers=-fsanitize=address,undefined,float-cast-overflow
build fuzzer "-O2 -fno-omit-frame-pointer $sanitizers -fno-sanitize-recover=all -fsanitize-coverage=trace-pc,trace-cmp" '' '' \
    "$sanitizers $(echo /usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-$(uname -m).a) -l:libstdc++.so.6"
mkdir /tmp/corpus /tmp/seeds; [ ! -d seeds ] || cp seeds/* /tmp/seeds
cd /tmp
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
limits='-timeout=30 -rss_limit_mb=0 -close_fd_mask=1'
if ./fuzzer $limits $length -seed=1 -max_len=4096 -len_control=0 -verbosity=0 -print_final_stats=1 corpus seeds 2>log; then
    (cd /in; build replay -O0 --coverage -DPROOFHOUSE_REPLAY --coverage)
    : >empty; find empty corpus seeds -type f | xargs ./replay >/dev/null 2>&1
    (cd /in; gcov --stdout --relative-only /tmp/replay.parts/code*.o >/out/coverage)
elif [ -f crash-* ]; then
    cat crash-* >/out/crash
    if PROOFHOUSE_VALUES=/out/values ./fuzzer $limits crash-* 2>/dev/null; then
        echo 'A crash did not repeat with its input alone. Does the code keep state outside its global variables?'; exit 1
    fi
    echo crashed >/out/crashed
elif [ -f timeout-* ]; then exit 75
else tail -c 1500 log; exit 1; fi
tail -c 100000 log >/out/log
ls corpus | head -n 500 | tar -C corpus -T - -cf /out/corpus"#;

pub struct Specs<'a, S> {
    pub image: ImageId,
    pub steps: &'a mut S,
}

impl<S: Steps> Specs<'_, S> {
    fn spec(&mut self, script: &str, files: Files, arguments: Vec<String>, outputs: &[&str]) -> StepSpec {
        let inputs = self.steps.define(InputSet { files, ..InputSet::default() });
        StepSpec::new(
            self.image,
            [Command::script(format!("{COMMON}{script}")).with(arguments)],
            inputs,
            outputs,
        )
    }

    /// No submitted file is there, so none can change what a harness's words mean.
    pub fn build_trusted(&mut self, files: &UnitFiles) -> StepSpec {
        let own = format!("{} {}", files.harness, files.library.join(" "));
        with_texts(self.spec(
            BUILD_TRUSTED,
            files.trusted.clone(),
            vec![own, files.stubs.join(" ")],
            &TRUSTED_OUTPUTS,
        ))
    }

    pub fn preprocess(&mut self, files: &UnitFiles, code: &str) -> StepSpec {
        self.spec(
            PREPROCESS,
            files.for_translating(code),
            vec![code.into()],
            &["text", "optimised", "differs"],
        )
    }

    pub fn translate(&mut self, preprocessed: proofhouse_core::Digest) -> StepSpec {
        self.spec(
            TRANSLATE,
            [("code.i".into(), preprocessed)].into(),
            Vec::new(),
            &["defined", "optional", "program", "names", "instructions"],
        )
    }

    /// `programs` are `trusted.gb` and `code/*.gb`.
    pub fn model_check(
        &mut self,
        programs: Files,
        task: &UnitProof,
        unprovided: &[&str],
        code: &Names,
    ) -> StepSpec {
        let models = if code.all.contains("__ctype_b_loc") { "proofhouse/ctype.c" } else { "" };
        // No function has the empty name.
        let unprovided =
            format!("({})", Vec::from_iter(unprovided.iter().map(|name| regex::escape(name))).join("|"));
        let checks = task.checks.iter().map(|check| format!("--{check}-check"));
        let arguments =
            [task.unwind.to_string(), unprovided, models.into()].into_iter().chain(checks).collect();
        with_texts(self.spec(MODEL_CHECK, programs, arguments, &CBMC_OUTPUTS))
    }

    /// `optimised` are `optimised/*.i`. The sources are there only to be shown.
    pub fn fuzz(&mut self, files: &UnitFiles, optimised: &Files, task: &UnitProof) -> StepSpec {
        let length = match task.fuzz {
            Fuzzing::Runs(runs) => format!("-runs={}", runs.get().min(i32::MAX as u32)),
            Fuzzing::Seconds(seconds) => format!("-max_total_time={seconds}"),
        };
        let own = format!("{} {} {}", files.harness, files.library.join(" "), files.stubs.join(" "));
        let inputs = files
            .trusted
            .clone()
            .into_iter()
            .chain(files.submitted())
            .chain(files.seeds.clone())
            .chain(optimised.clone())
            .collect();
        let outputs = ["log", "crashed", "coverage", "crash", "values"];
        let mut spec = with_texts(self.spec(FUZZ, inputs, vec![length, own], &outputs));
        spec.outputs.insert("corpus".into(), OutputKind::Tree);
        spec
    }
}

fn with_texts(spec: StepSpec) -> StepSpec {
    StepSpec { texts: TEXTS.map(|(name, text)| (name.into(), text.into())).into(), ..spec }
}
