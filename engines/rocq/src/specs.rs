//! The commands of each kind of step.
//!
//! Under the input root, module `A.B.C` is the file `A/B/C.v` or `A/B/C.vo`, whatever its path in a
//! repository. Rocq writes only to `/tmp`, and a later command copies what is kept once Rocq has ended well.

use std::collections::BTreeSet;
use std::time::Duration;

use proofhouse_core::step::{
    Company, INPUT_ROOT, InputSet, InputsId, OUTPUT_ROOT, OutputKind, StepKey, StepSpec,
};
use proofhouse_core::warm::Warm;
use proofhouse_core::{Claim, ClaimKind, Command, Digest, Files, ImageId, Program};
use proofhouse_kernel::{Folders, Name};

use crate::checker::Checker;
use crate::folders::module_path;
use crate::kernel::{self, Question, Wanted};
use crate::source::Edit;
use crate::spec::Theories;
use crate::terms::Terms;
use crate::toolchain::OUTPUT;

/// Where a step finds these among its inputs.
const EXPORTER: &str = ".proofhouse/exporter";
const WARM_COMPILER: &str = ".proofhouse/warm";

pub const COMPILED: &str = "vo";
pub const EXPORT: &str = "export";
pub const GOALS: &str = "goals";
/// Trees, of compiled files and of exports.
pub const BUILT: &str = "built";
pub const EXPORTS: &str = "exports";

/// The longest that the goals at an error may delay a rejection.
pub const GOALS_TIME: Duration = Duration::from_mins(1);

/// The statuses with which a step says what the submission has run into. Any other is our own failure.
pub const COMPILER_REFUSED: u8 = 71;
pub const DISK_LIMIT: u8 = 74;
/// Rocq exits so after an error, after an anomaly, and when it has written too much.
const ROCQS_STATUSES: [(u8, u8); 3] =
    [(1, COMPILER_REFUSED), (129, COMPILER_REFUSED), (128 + 25, DISK_LIMIT)];
/// Ends the log of a step that the exporter has stopped, by an error or at a limit. That is our failure too.
pub const EXPORTER_FAILED: &str = "the exporter did not finish";

/// Rocq's default minor heap of 256 MB costs a short run more time to touch than it saves.
const OCAML_RUNTIME: &str = "s=4M,o=200";

const COMPILE: [&str; 6] =
    ["-q", "-noglob", "-w", "-deprecated-native-compiler-option", "-native-compiler", "no"];
/// Extraction writes files, and the inputs are read-only.
pub const WRITE_ELSEWHERE: [&str; 2] = ["-output-directory", "/tmp"];
/// Takes a file, and then each [`Edit`] as its start, its end and its text.
const APPLY_EDITS: &str = r#"source=$1 done=0; shift
    part() { tail -c +$(($1 + 1)) "$source" | head -c $(($2 - $1)); }
    while [ $# -gt 0 ]; do part $done "$1"; printf %s "$3"; part "$1" "$2" | tr -cd '\n'; done=$2; shift 3; done
    tail -c +$((done + 1)) "$source""#;
/// Where Rocq writes what it makes of a submitted file.
const WRITTEN: &str = "/tmp";

fn output(name: &str) -> String {
    format!("{OUTPUT_ROOT}/{name}")
}

fn export<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    Command::named(format!("{INPUT_ROOT}/{EXPORTER}")).with(arguments).noting(EXPORTER_FAILED)
}

/// Runs the exporter on the libraries under `prefix`, and keeps what it writes.
fn export_libraries(options: &[&str], prefix: &str) -> [Command; 3] {
    const FOLDER: &str = "/tmp/exports";
    let keep = Command::script(format!("cd {FOLDER} && find * -type f | tar -cf {} -T -", output(EXPORTS)));
    [
        Command::named("mkdir").with([FOLDER]),
        export([&["libraries"], options, &[FOLDER, prefix]].concat()).writing("/dev/null"),
        keep.noting(EXPORTER_FAILED),
    ]
}

/// How one file is compiled.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Compilation {
    pub module: String,
    /// Rocq's, with the load path among them.
    pub options: Vec<String>,
    pub edits: Vec<Edit>,
}

impl Compilation {
    /// It sees all of `namespace`. Within `theories`, the end of a name is enough to require a module, as under dune.
    pub fn new<'a>(module: &str, namespace: &str, theories: impl IntoIterator<Item = &'a str>) -> Self {
        let bind = |flag: &str, name: &str| [flag.into(), input_path(name), name.into()];
        let short = theories.into_iter().flat_map(|theory| bind("-R", theory));
        Self {
            module: module.into(),
            options: bind("-Q", namespace).into_iter().chain(short).collect(),
            edits: Vec::new(),
        }
    }

    pub fn with(mut self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.extend(options.into_iter().map(Into::into));
        self
    }

    /// Where its source lies among a step's inputs.
    pub fn input(&self) -> String {
        module_path(&self.module) + ".v"
    }

    /// The file that Rocq reads, as its messages name it.
    pub fn source(&self) -> String {
        if self.edits.is_empty() { input_path(&self.module) + ".v" } else { self.written() + ".v" }
    }

    /// The path that Rocq takes for this module's, less its extension.
    fn written(&self) -> String {
        format!("{WRITTEN}/{}", self.module.rsplit('.').next().unwrap_or_default())
    }

    fn arguments(&self) -> impl Iterator<Item = &str> {
        let parent = self.module.rsplit_once('.').map_or("", |(parent, _)| parent);
        self.options.iter().map(String::as_str).chain(COMPILE).chain(["-Q", WRITTEN, parent])
    }

    fn apply_edits(&self) -> Command {
        let edits = self
            .edits
            .iter()
            .flat_map(|it| [it.bytes.start.to_string(), it.bytes.end.to_string(), it.text.clone()]);
        Command::script(APPLY_EDITS).with([self.input()]).with(edits)
    }
}

/// What a file has in common with others, for a warm compiler to do once.
pub struct Start<'a> {
    pub company: Company,
    /// Those of its [`Compilation`]. Parts of the load path that hold none of `needs` may be left out.
    pub options: &'a [String],
    pub sentences: &'a [String],
    /// The catalog's compiled files that those load.
    pub needs: BTreeSet<InputsId>,
}

/// Makes the steps for one toolchain.
pub struct Specs {
    pub image: ImageId,
    pub checker: Checker,
}

impl Specs {
    /// The exporter, as an input of the steps that compile.
    pub fn exporter_file(&self) -> Files {
        self.checker.exporter.iter().map(|exporter| (EXPORTER.into(), exporter.executable)).collect()
    }

    /// Compiles and exports one of the catalog's files. What comes of it is believed, so Rocq's own compiler does it.
    pub fn compile_trusted(&self, file: &Compilation, inputs: InputsId) -> StepSpec {
        self.compile(Company::CatalogCode, file, inputs, None)
    }

    /// The same for an account's own file, in a fork of a warm compiler if there can be one.
    pub fn compile_warm(
        &self,
        file: &Compilation,
        inputs: InputsId,
        start: Start,
        mut define: impl FnMut(InputSet) -> InputsId,
    ) -> StepSpec {
        let Some(compiler) = self.checker.warm else {
            return self.compile(start.company, file, inputs, None);
        };
        let options = start.options.iter().map(String::as_str).chain(COMPILE).chain(["--"]);
        let warm = Warm {
            program: format!("{INPUT_ROOT}/{WARM_COMPILER}"),
            arguments: options.map(Into::into).chain(start.sentences.iter().cloned()).collect(),
            inputs: define(InputSet {
                files: [(WARM_COMPILER.into(), compiler.executable)].into(),
                includes: start.needs,
            }),
        };
        let inputs = define(InputSet { files: Files::new(), includes: [inputs, warm.inputs].into() });
        self.compile(start.company, file, inputs, Some(warm))
    }

    fn compile(
        &self,
        company: Company,
        file: &Compilation,
        inputs: InputsId,
        warm: Option<Warm>,
    ) -> StepSpec {
        let (compiled, source) = (file.written() + ".vo", file.source());
        let compile = self.checker.compiler().with(file.arguments()).with(["-o", &compiled, &source]);
        let mut commands =
            Vec::from_iter((!file.edits.is_empty()).then(|| file.apply_edits().writing(&source)));
        commands.extend([
            Command { statuses: ROCQS_STATUSES.into(), warm, ..compile },
            Command::named("cat").with([&compiled]).writing(output(COMPILED)),
        ]);
        commands.extend(
            self.checker.exporter.map(|_| export(["file", "--root", INPUT_ROOT, &compiled, &output(EXPORT)])),
        );
        StepSpec { company, ..self.spec(commands, inputs, &[COMPILED, EXPORT]) }
    }

    /// Shows the goals after the first `length` bytes of a file, or nothing if that takes long.
    /// `-vos` skips the proofs that come before, which is safe where nothing is judged.
    pub fn goals(&self, file: &Compilation, length: usize, inputs: InputsId) -> StepSpec {
        const WHOLE: &str = "/tmp/whole";
        let script = format!(
            "length=$1 shortened=$2; shift 2\n\
             {{ head -c \"$length\" {WHOLE}; printf '\\nRedirect \"/tmp/goals\" Show.\\n'; }} >\"$shortened\"\n\
             timeout {seconds} \"$@\" -vos \"$shortened\" >/dev/null 2>&1 || true\n\
             [ ! -f /tmp/goals.out ] || head -c 20000 /tmp/goals.out >{OUTPUT_ROOT}/{GOALS}",
            seconds = GOALS_TIME.as_secs(),
        );
        let Command { program: Program::Named(compiler), arguments, .. } = self.checker.compiler() else {
            unreachable!("the compiler is a program of the image")
        };
        let show = Command::script(script).with([length.to_string(), file.written() + ".v", compiler]);
        let commands = vec![file.apply_edits().writing(WHOLE), show.with(arguments).with(file.arguments())];
        StepSpec { company: Company::SubmittedCode, ..self.spec(commands, inputs, &[GOALS]) }
    }

    /// Exports one of the image's libraries, and all that it loads.
    pub fn export_library(&self, library: &str, exporter: InputsId) -> StepSpec {
        let commands = export_libraries(&["--with-requirements"], library);
        StepSpec {
            outputs: [(EXPORTS.into(), OutputKind::Tree)].into(),
            ..self.spec(commands.into(), exporter, &[])
        }
    }

    /// Has our kernel check every declaration of `modules`.
    pub fn recheck(&self, modules: &[&str], exports: InputsId) -> StepSpec {
        let libraries = modules.iter().map(ToString::to_string).collect();
        self.ask(&Question::Check { folders: self.folders(), libraries }, exports)
    }

    /// The key under which one module's pass is recorded, whichever batch it passed in.
    /// `exports` are the module's, and those of all that it loads but for the image's libraries.
    pub fn pass_key(&self, module: &str, exports: InputsId) -> StepKey {
        let exporter_of_libraries = self.checker.exporter.map(|exporter| exporter.sources);
        StepKey(Digest::of_json(&("passed", exporter_of_libraries, self.recheck(&[module], exports))))
    }

    /// Has our kernel look at a claim's statement alone, so the step is the same for every claim about it.
    pub fn audit(&self, statements: &str, claim: &Claim, exports: InputsId) -> StepSpec {
        let any_bound = claim.bound.as_ref().and_then(|_| "1".parse().ok());
        let goal =
            kernel::goal(statements, &Claim { kind: ClaimKind::Proves, bound: any_bound, ..claim.clone() });
        self.ask(&Question::Audit { folders: self.folders(), goal }, exports)
    }

    /// Has our kernel find out whether `theorem` in the module `proof` is what `claim` needs.
    pub fn judge(
        &self,
        statements: &str,
        proof: &str,
        theorem: &str,
        claim: &Claim,
        exports: InputsId,
    ) -> StepSpec {
        let (goal, theorem) =
            (kernel::goal(statements, claim), Name { library: proof.into(), path: theorem.into() });
        self.ask(&Question::Judge { folders: self.folders(), goal, theorem }, exports)
    }

    pub(crate) fn pack(&self, wanted: Wanted, exports: InputsId) -> StepSpec {
        self.ask(&Question::Pack { folders: self.folders(), wanted }, exports)
    }

    /// Has our kernel judge the submitted copy of one of the catalog's libraries.
    pub fn solve(
        &self,
        library: &str,
        terms: &Terms,
        statements: Vec<(String, bool)>,
        exports: InputsId,
    ) -> StepSpec {
        let (folders, library, terms) = (self.folders(), library.into(), terms.clone());
        self.ask(&Question::Solve { folders, library, terms, statements }, exports)
    }

    /// Has it find out whether that copy may take the library's place.
    pub fn merge(&self, library: &str, terms: &Terms, exports: InputsId) -> StepSpec {
        self.ask(
            &Question::Merge { folders: self.folders(), library: library.into(), terms: terms.clone() },
            exports,
        )
    }

    /// Builds a harness's theory by the catalog's own rules. Their inputs lie as they do in the catalog. The common
    /// theory is either among those, or lies compiled under `namespace`, and then passes for an installed one.
    ///
    /// To build one module of a theory, dune generates or copies the sources of all. That tells the
    /// second run what else there is, which a proof may load.
    pub fn build_with_dune(
        &self,
        project: &str,
        namespace: &str,
        theories: &Theories,
        inputs: InputsId,
    ) -> StepSpec {
        let script = format!(
            "cp -R {INPUT_ROOT} /tmp/catalog && cd /tmp/catalog && mkdir /tmp/installed\n\
             if [ -d \"$2\" ]; then\n\
                 mv \"$6\" /tmp/installed\n\
                 export ROCQPATH=\"/tmp/installed${{ROCQPATH:+:$ROCQPATH}}\" COQPATH=\"/tmp/installed${{COQPATH:+:$COQPATH}}\"\n\
             fi\n\
             build() {{ dune build --root . --cache=disabled -j 1 --no-print-directory \"$@\"; }}\n\
             build \"$3$5.vo\" $([ ! -f \"${{1}}dune\" ] || find \"$1\" -maxdepth 1 -name '*.v' | sed 's/$/o/')\n\
             mkdir -p \"_build/default/$1\"\n\
             build $(cd _build/default && find \"$1\" \"$3\" -name '*.v' | sed 's/$/o/')\n\
             keep() {{ mkdir -p \"/tmp/built/$2\" && cp -RL \"_build/default/$1.\" \"/tmp/built/$2\"; }}\n\
             keep \"$1\" \"$2\"; keep \"$3\" \"$4\"; cp -R /tmp/installed/. /tmp/built\n\
             cd /tmp/built && find * -name '*.vo' | tar -cf {} -T -",
            output(BUILT)
        );
        let places = [&theories.common, &theories.harness]
            .map(|theory| [theory.folder.clone(), module_path(&theory.name)]);
        let build = Command::script(script).with(places.concat()).with([theories.statements, namespace]);
        let export = self.checker.exporter.map(|_| export_libraries(&["--root", "/tmp/built"], namespace));
        StepSpec {
            texts: [("dune-project".into(), project.into())].into(),
            outputs: [BUILT, EXPORTS].map(|tree| (tree.into(), OutputKind::Tree)).into(),
            ..self.spec([build].into_iter().chain(export.into_iter().flatten()).collect(), inputs, &[])
        }
    }

    fn folders(&self) -> Folders {
        kernel::folders(self.checker.exporter.is_some_and(|exporter| exporter.has_libraries))
    }

    fn ask(&self, question: &Question, exports: InputsId) -> StepSpec {
        question.asked_in(StepSpec {
            company: Company::OwnProgram,
            ..StepSpec::new(self.image, [], exports, &[OUTPUT])
        })
    }

    fn spec(&self, commands: Vec<Command>, inputs: InputsId, outputs: &[&str]) -> StepSpec {
        StepSpec {
            environment: [("OCAMLRUNPARAM".into(), OCAML_RUNTIME.into())].into(),
            ..StepSpec::new(self.image, commands, inputs, outputs)
        }
    }
}

fn input_path(module: &str) -> String {
    format!("{INPUT_ROOT}/{}", module_path(module)).trim_end_matches('/').into()
}
