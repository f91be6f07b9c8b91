//! The commands of each kind of step.
//!
//! Under the input root, module `A.B.C` is the file `A/B/C.v` or `A/B/C.vo`, whatever its path in a
//! repository. Rocq writes only to `/tmp`, and a later command copies what is kept once Rocq has ended well.

use std::time::Duration;

use proofhouse_core::step::{INPUT_ROOT, InputsId, OUTPUT_ROOT, OutputKind, StepKey, StepSpec};
use proofhouse_core::{Claim, ClaimKind, Command, Digest, Files, ImageId};
use proofhouse_kernel::{Folders, Name};

use crate::checker::Exporter;
use crate::folders::module_path;
use crate::kernel::{self, Question, Wanted};
use crate::spec::Theories;
use crate::toolchain::OUTPUT;

/// Where a step finds the exporter among its inputs.
const EXPORTER: &str = ".proofhouse/exporter";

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

const COMPILE: [&str; 7] =
    ["compile", "-q", "-noglob", "-w", "-deprecated-native-compiler-option", "-native-compiler", "no"];
/// Where Rocq writes what it makes of a submitted file.
const WRITTEN: &str = "/tmp/out";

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

/// Makes the steps for one toolchain and catalog.
pub struct Specs<'a> {
    pub image: ImageId,
    pub exporter: Option<Exporter>,
    pub namespace: &'a str,
}

impl Specs<'_> {
    /// The exporter, as an input of the steps that compile.
    pub fn exporter_file(&self) -> Files {
        self.exporter.iter().map(|exporter| (EXPORTER.into(), exporter.executable)).collect()
    }

    /// Compiles and exports `module`. Within `theory`, the end of a name is enough to require it, as under dune.
    pub fn compile(&self, module: &str, theory: &str, inputs: InputsId) -> StepSpec {
        let (options, written) = self.options_for(module, theory);
        let (compiled, source) = (format!("{written}.vo"), input_path(module) + ".v");
        let compile = Command::named("rocq").with(options).with(["-o", &compiled, &source]);
        let mut commands = vec![
            Command::named("mkdir").with([WRITTEN]),
            Command { statuses: ROCQS_STATUSES.into(), ..compile },
            Command::named("cat").with([&compiled]).writing(output(COMPILED)),
        ];
        commands.extend(
            self.exporter.map(|_| export(["file", "--root", INPUT_ROOT, &compiled, &output(EXPORT)])),
        );
        self.spec(commands, inputs, &[COMPILED, EXPORT])
    }

    /// Shows the goals after the first `length` bytes of `module`, or nothing if that takes long.
    /// `-vos` skips the proofs that come before, which is safe where nothing is judged.
    pub fn goals(&self, module: &str, theory: &str, length: usize, inputs: InputsId) -> StepSpec {
        let script = format!(
            "length=$1 source=$2 shortened=$3; shift 3; mkdir {WRITTEN}\n\
             {{ head -c \"$length\" \"$source\"; printf '\\nRedirect \"/tmp/goals\" Show.\\n'; }} >\"$shortened\"\n\
             timeout {seconds} rocq \"$@\" -vos \"$shortened\" >/dev/null 2>&1 || true\n\
             [ ! -f /tmp/goals.out ] || head -c 20000 /tmp/goals.out >{OUTPUT_ROOT}/{GOALS}",
            seconds = GOALS_TIME.as_secs(),
        );
        let (options, written) = self.options_for(module, theory);
        let show =
            Command::script(script).with([length.to_string(), input_path(module) + ".v", written + ".v"]);
        self.spec(vec![show.with(options)], inputs, &[GOALS])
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
        let exporter_of_libraries = self.exporter.map(|exporter| exporter.sources);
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

    /// Compiles and exports the catalog's `modules`, in the order given.
    pub fn build_statements(&self, modules: &[&str], theories: &Theories, inputs: InputsId) -> StepSpec {
        let script = format!(
            "namespace=$1 common=$2 common_name=$3 harness=$4 harness_name=$5; shift 5\n\
             mkdir /tmp/built; cp -R \"$namespace\" /tmp/built/; cd /tmp/built; mkdir -p \"$common\" \"$harness\"\n\
             for file; do rocq {} -R \"$common\" \"$common_name\" -R \"$harness\" \"$harness_name\" \"$file\"; done",
            COMPILE.join(" ")
        );
        let places =
            [&theories.common.name, &theories.harness.name].map(|name| [module_path(name), name.clone()]);
        let build = Command::script(script).with([self.namespace]).with(places.concat());
        self.keeping_what_is_built(
            build.with(modules.iter().map(|module| module_path(module) + ".v")),
            inputs,
        )
    }

    /// Builds the catalog's common theory and then a harness's, by the catalog's own rules. The inputs lie as they do in the catalog.
    ///
    /// To build one module of a theory, dune generates or copies the sources of all. That tells the
    /// second run what else there is, which a proof may load.
    pub fn build_statements_with_dune(
        &self,
        project: &str,
        theories: &Theories,
        inputs: InputsId,
    ) -> StepSpec {
        let script = format!(
            "cp -R {INPUT_ROOT} /tmp/catalog && cd /tmp/catalog\n\
             build() {{ dune build --root . --cache=disabled -j 1 --no-print-directory \"$@\"; }}\n\
             build \"$3$5.vo\" $([ ! -f \"${{1}}dune\" ] || find \"$1\" -maxdepth 1 -name '*.v' | sed 's/$/o/')\n\
             mkdir -p \"_build/default/$1\"\n\
             build $(cd _build/default && find \"$1\" \"$3\" -name '*.v' | sed 's/$/o/')\n\
             keep() {{ mkdir -p \"/tmp/built/$2\" && cp -RL \"_build/default/$1.\" \"/tmp/built/$2\"; }}\n\
             keep \"$1\" \"$2\"; keep \"$3\" \"$4\""
        );
        let places = [&theories.common, &theories.harness]
            .map(|theory| [theory.folder.clone(), module_path(&theory.name)]);
        let build = Command::script(script).with(places.concat()).with([theories.statements]);
        StepSpec {
            texts: [("dune-project".into(), project.into())].into(),
            ..self.keeping_what_is_built(build, inputs)
        }
    }

    /// For a `build` that leaves the catalog's compiled files in `/tmp/built`.
    fn keeping_what_is_built(&self, build: Command, inputs: InputsId) -> StepSpec {
        let keep =
            Command::script(format!("cd /tmp/built && find * -name '*.vo' | tar -cf {} -T -", output(BUILT)));
        let export = self.exporter.map(|_| export_libraries(&["--root", "/tmp/built"], self.namespace));
        let commands = [build, keep].into_iter().chain(export.into_iter().flatten()).collect();
        let outputs = [BUILT, EXPORTS].map(|tree| (tree.into(), OutputKind::Tree)).into();
        StepSpec { outputs, ..self.spec(commands, inputs, &[]) }
    }

    /// Rocq's arguments for a submitted module, and the path that Rocq takes for that module's, less its extension.
    fn options_for(&self, module: &str, theory: &str) -> (Vec<String>, String) {
        let (parent, name) = module.rsplit_once('.').expect("a module lies in a theory");
        let paths = [
            "-Q",
            &input_path(self.namespace),
            self.namespace,
            "-R",
            &input_path(theory),
            theory,
            "-Q",
            WRITTEN,
            parent,
        ];
        (COMPILE.iter().chain(&paths).map(ToString::to_string).collect(), format!("{WRITTEN}/{name}"))
    }

    fn folders(&self) -> Folders {
        kernel::folders(self.exporter.is_some_and(|exporter| exporter.has_libraries))
    }

    fn ask(&self, question: &Question, exports: InputsId) -> StepSpec {
        question.asked_in(StepSpec::new(self.image, [], exports, &[OUTPUT]))
    }

    fn spec(&self, commands: Vec<Command>, inputs: InputsId, outputs: &[&str]) -> StepSpec {
        StepSpec {
            environment: [("OCAMLRUNPARAM".into(), OCAML_RUNTIME.into())].into(),
            ..StepSpec::new(self.image, commands, inputs, outputs)
        }
    }
}

fn input_path(module: &str) -> String {
    format!("{INPUT_ROOT}/{}", module_path(module))
}
