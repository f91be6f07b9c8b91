//! The commands of each kind of step.
//!
//! Under the input root, module `A.B.C` is the file `A/B/C.v` or `A/B/C.vo`, whatever its path in a
//! repository. Rocq writes only to `/tmp`, and a script copies what is kept once Rocq has ended well.

use std::time::Duration;

use proofhouse_core::step::{FAILURE_NOTE, INPUT_ROOT, InputsId, OUTPUT_ROOT, OutputKind, StepKey, StepSpec};
use proofhouse_core::{Checker, Claim, ClaimKind, Digest, Files};
use proofhouse_kernel::{EXTENSION, Folders, Name};

use crate::kernel::{self, Question};
use crate::packed::Wanted;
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

/// The statuses with which a script says what the submission has run into. Any other is our own failure.
pub const COMPILER_REFUSED: i64 = 71;
pub const DISK_LIMIT: i64 = 74;
/// Ends the log of a step that the exporter has stopped, by an error or at a limit. That is our failure too.
pub const EXPORTER_FAILED: &str = "the exporter did not finish";

/// Rocq's default minor heap of 256 MB costs a short run more time to touch than it saves.
const OCAML_RUNTIME: &str = "s=4M,o=200";

const COMPILE: &str = "rocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no";

/// The path of a module's file under the input root, without its extension.
pub fn module_path(module: &str) -> String {
    module.replace('.', "/")
}

/// The path of a module's export from a folder of exports.
pub fn export_file(module: &str) -> String {
    format!("{}.{EXTENSION}", module_path(module))
}

pub fn export_path(folder: &str, module: &str) -> String {
    format!("{folder}/{}", export_file(module))
}

/// Ends a script if Rocq exited with an error (1) or an anomaly (129), or wrote too much.
fn or_refuse() -> String {
    const FILE_TOO_LARGE: i64 = 128 + 25;
    format!(
        "|| case $? in 1 | 129) exit {COMPILER_REFUSED} ;; {FILE_TOO_LARGE}) exit {DISK_LIMIT} ;; *) exit ;; esac"
    )
}

/// The commands that run the exporter.
fn export(arguments: &str) -> String {
    format!("echo {EXPORTER_FAILED} >{FAILURE_NOTE}\n{INPUT_ROOT}/{EXPORTER} {arguments}")
}

/// Runs the exporter on libraries, and keeps what it writes. It takes `options` before its folder, and `prefixes` after.
fn export_libraries(options: &str, prefixes: &str) -> String {
    format!(
        "mkdir /tmp/exports\n{}\n\
         cd /tmp/exports && find * -type f | tar -cf {OUTPUT_ROOT}/{EXPORTS} -T -",
        export(&format!("libraries {options} /tmp/exports {prefixes} >/dev/null"))
    )
}

/// Makes the steps for one checker and catalog.
pub struct Specs<'a> {
    pub checker: &'a Checker,
    pub namespace: &'a str,
}

impl Specs<'_> {
    /// The exporter, as an input of the steps that compile.
    pub fn exporter(&self) -> Files {
        self.checker.exporter.iter().map(|exporter| (EXPORTER.into(), exporter.executable)).collect()
    }

    /// Compiles and exports `module`. Within `theory`, the end of a name is enough to require it, as under dune.
    pub fn compile(&self, module: &str, theory: &str, inputs: InputsId) -> StepSpec {
        let mut script = format!(
            "mkdir /tmp/out\n{compile} -o \"/tmp/out/$4.vo\" \"$5\" {refuse}\n\
             cat \"/tmp/out/$4.vo\" >{OUTPUT_ROOT}/{COMPILED}\n",
            compile = self.compile_in_theory(),
            refuse = or_refuse(),
        );
        if self.checker.exporter.is_some() {
            script += &export(&format!("file --root {INPUT_ROOT} \"/tmp/out/$4.vo\" {OUTPUT_ROOT}/{EXPORT}"));
        }
        StepSpec { arguments: place_of(module, theory), ..self.spec(script, inputs, &[COMPILED, EXPORT]) }
    }

    /// Shows the goals after the first `length` bytes of `module`, or nothing if that takes long.
    /// `-vos` skips the proofs that come before, which is safe where nothing is judged.
    pub fn goals(&self, module: &str, theory: &str, length: usize, inputs: InputsId) -> StepSpec {
        let script = format!(
            "mkdir /tmp/out\n\
             {{ head -c \"$6\" \"$5\"; printf '\\nRedirect \"/tmp/goals\" Show.\\n'; }} >\"/tmp/out/$4.v\"\n\
             timeout {seconds} {compile} -vos \"/tmp/out/$4.v\" >/dev/null 2>&1 || true\n\
             [ ! -f /tmp/goals.out ] || head -c 20000 /tmp/goals.out >{OUTPUT_ROOT}/{GOALS}",
            seconds = GOALS_TIME.as_secs(),
            compile = self.compile_in_theory(),
        );
        let arguments = [place_of(module, theory), vec![length.to_string()]].concat();
        StepSpec { arguments, ..self.spec(script, inputs, &[GOALS]) }
    }

    /// Exports one of the image's libraries, and all that it loads.
    pub fn export_library(&self, library: &str, exporter: InputsId) -> StepSpec {
        StepSpec {
            arguments: vec![library.into()],
            outputs: [(EXPORTS.into(), OutputKind::Tree)].into(),
            ..self.spec(export_libraries("--with-requirements", "\"$1\""), exporter, &[])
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

    /// Has our kernel find out whether the theorem in the module `proof` is what `claim` needs.
    pub fn judge(&self, statements: &str, proof: &str, claim: &Claim, exports: InputsId) -> StepSpec {
        let (goal, theorem) =
            (kernel::goal(statements, claim), Name { library: proof.into(), path: claim.theorem() });
        self.ask(&Question::Judge { folders: self.folders(), goal, theorem }, exports)
    }

    pub(crate) fn pack(&self, wanted: Wanted, exports: InputsId) -> StepSpec {
        self.ask(&Question::Pack { folders: self.folders(), wanted }, exports)
    }

    /// Compiles and exports the catalog's `modules`, in the order given.
    pub fn build_statements(&self, modules: &[&str], theories: [&str; 2], inputs: InputsId) -> StepSpec {
        let [core, harness] = theories.map(|theory| (module_path(theory), theory));
        let script = format!(
            "mkdir /tmp/built && cp -R {namespace} /tmp/built/ && cd /tmp/built && mkdir -p {0} {2}\n\
             for file; do {COMPILE} -R {0} {1} -R {2} {3} \"$file\"; done",
            core.0,
            core.1,
            harness.0,
            harness.1,
            namespace = self.namespace,
        );
        StepSpec {
            arguments: modules.iter().map(|module| module_path(module) + ".v").collect(),
            ..self.keeping_what_is_built(script, inputs)
        }
    }

    /// Builds the catalog's core and then a harness, each given as a folder and a logical path, by the
    /// catalog's own rules. The inputs lie as they do in the catalog.
    ///
    /// To build one module of a theory, dune generates or copies the sources of all. That tells the
    /// second run what else there is, which a proof may load.
    pub fn build_statements_with_dune(
        &self,
        project: &str,
        theories: [(String, &str); 2],
        inputs: InputsId,
    ) -> StepSpec {
        let script = format!(
            "cp -R {INPUT_ROOT} /tmp/catalog && cd /tmp/catalog\n\
             build() {{ dune build --root . --cache=disabled -j 1 --no-print-directory \"$@\"; }}\n\
             build \"${{3}}Statements.vo\" $([ ! -f \"${{1}}dune\" ] || find \"$1\" -maxdepth 1 -name '*.v' | sed 's/$/o/')\n\
             mkdir -p \"_build/default/$1\"\n\
             build $(cd _build/default && find \"$1\" \"$3\" -name '*.v' | sed 's/$/o/')\n\
             keep() {{ mkdir -p \"/tmp/built/$2\" && cp -RL \"_build/default/$1.\" \"/tmp/built/$2\"; }}\n\
             keep \"$1\" \"$2\"; keep \"$3\" \"$4\""
        );
        StepSpec {
            arguments: theories
                .into_iter()
                .flat_map(|(folder, theory)| [folder, module_path(theory)])
                .collect(),
            texts: [("dune-project".into(), project.into())].into(),
            ..self.keeping_what_is_built(script, inputs)
        }
    }

    /// For a `script` that leaves the catalog's compiled files in `/tmp/built`.
    fn keeping_what_is_built(&self, mut script: String, inputs: InputsId) -> StepSpec {
        script += &format!("\ncd /tmp/built && find * -name '*.vo' | tar -cf {OUTPUT_ROOT}/{BUILT} -T -\n");
        if self.checker.exporter.is_some() {
            script += &export_libraries("--root /tmp/built", self.namespace);
        }
        let outputs = [BUILT, EXPORTS].map(|tree| (tree.into(), OutputKind::Tree)).into();
        StepSpec { outputs, ..self.spec(script, inputs, &[]) }
    }

    /// Takes the arguments of [`place_of`].
    fn compile_in_theory(&self) -> String {
        format!("{COMPILE} -Q {INPUT_ROOT}/{0} {0} -R \"$1\" \"$2\" -Q /tmp/out \"$3\"", self.namespace)
    }

    fn folders(&self) -> Folders {
        kernel::folders(self.checker.exporter.is_some_and(|exporter| exporter.has_libraries))
    }

    fn ask(&self, question: &Question, exports: InputsId) -> StepSpec {
        question.asked_in(StepSpec::new(self.checker.image, "", exports, &[OUTPUT]))
    }

    fn spec(&self, script: String, inputs: InputsId, outputs: &[&str]) -> StepSpec {
        StepSpec {
            environment: [("OCAMLRUNPARAM".into(), OCAML_RUNTIME.into())].into(),
            ..StepSpec::new(self.checker.image, script, inputs, outputs)
        }
    }
}

/// The theory's folder and name, the module's parent and name, and its source file.
fn place_of(module: &str, theory: &str) -> Vec<String> {
    let (parent, name) = module.rsplit_once('.').expect("a module lies in a theory");
    let input = |module: &str| format!("{INPUT_ROOT}/{}", module_path(module));
    vec![input(theory), theory.into(), parent.into(), name.into(), input(module) + ".v"]
}
