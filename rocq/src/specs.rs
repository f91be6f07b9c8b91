//! The commands of each kind of step.
//!
//! Under the input root, module `A.B.C` is the file `A/B/C.v` or `A/B/C.vo`, whatever its path in a
//! repository. Rocq writes only to `/tmp`, and a script copies what is kept once Rocq has ended well.

use std::collections::BTreeMap;
use std::time::Duration;

use proofhouse_model::step::{INPUT_ROOT, InputsId, OUTPUT_ROOT, OutputKind, StepKey, StepSpec};
use proofhouse_model::{Checker, Digest};

use crate::wrapper::{self, REPORT, ROOT};

/// Where a re-check finds the screen among its inputs.
pub const SCREEN: &str = ".proofhouse/screen";

pub const COMPILED: &str = "vo";
pub const ASSUMPTIONS: &str = "assumptions";
pub const CONTEXT: &str = "context";
pub const GOALS: &str = "goals";
pub const BUILT: &str = "built";

/// The longest that the goals at an error may delay a rejection.
pub const GOALS_TIME: Duration = Duration::from_mins(1);

/// The statuses with which a script says which of its commands refused. Any other is our own failure.
pub const COMPILER_REFUSED: i64 = 71;
pub const CHECKER_REFUSED: i64 = 72;
pub const SCREEN_REFUSED: i64 = 73;
pub const DISK_LIMIT: i64 = 74;

/// Rocq's default minor heap of 256 MB costs a short run more time to touch than it saves.
const OCAML_RUNTIME: &str = "s=4M,o=200";

const COMPILE: &str = "rocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no";
const CHECK: &str = "rocq check -silent -o -bytecode-compiler yes";

/// The path of a module's file under the input root, without its extension.
pub fn module_path(module: &str) -> String {
    module.replace('.', "/")
}

/// Ends a script with `status` if Rocq exited with an error (1) or an anomaly (129).
fn or_refuse(status: i64) -> String {
    const FILE_TOO_LARGE: i64 = 128 + 25;
    format!("|| case $? in 1 | 129) exit {status} ;; {FILE_TOO_LARGE}) exit {DISK_LIMIT} ;; *) exit ;; esac")
}

/// Makes the steps for one checker and catalog.
pub struct Specs<'a> {
    pub checker: &'a Checker,
    pub namespace: &'a str,
}

impl Specs<'_> {
    /// Compiles `module`. Within `theory`, the end of a name is enough to require it, as under dune.
    pub fn compile(&self, module: &str, theory: &str, inputs: InputsId) -> StepSpec {
        let script = format!(
            "mkdir /tmp/out\n{compile} -o \"/tmp/out/$4.vo\" \"$5\" {refuse}\n\
             cat \"/tmp/out/$4.vo\" >{OUTPUT_ROOT}/{COMPILED}",
            compile = self.compile_in_theory(),
            refuse = or_refuse(COMPILER_REFUSED),
        );
        StepSpec { arguments: place_of(module, theory), ..self.spec(script, inputs, &[COMPILED]) }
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

    /// Compiles a wrapper, keeps its report, and has the kernel's checker go over it.
    pub fn judge(&self, wrapper: String, inputs: InputsId) -> StepSpec {
        let script = format!(
            "{compile} {refuse}\n\
             cat {REPORT}.out >{OUTPUT_ROOT}/{ASSUMPTIONS}\n\
             {check}\n\
             {keep}",
            compile = self.compile_wrapper(),
            refuse = or_refuse(COMPILER_REFUSED),
            check = self.check(&the_wrapper()),
            keep = keep_context(),
        );
        StepSpec { texts: wrapper_file(wrapper), ..self.spec(script, inputs, &[ASSUMPTIONS, CONTEXT]) }
    }

    /// Screens `modules`, then has the kernel's checker go over them.
    ///
    /// The checker's validator cannot read bytecode that uses primitive strings, and it does not
    /// validate a file that it first meets as a dependency. So if it fails in that way, a wrapper that
    /// requires them all is named last, and read first. Each module is still type-checked.
    pub fn recheck(&self, modules: &[&str], inputs: InputsId) -> StepSpec {
        let screen = format!(
            "printf '%s\\n' \"$@\" | sed -n '/^-norec$/!{{ y|.|/|; s|$|.vo|p; }}' | xargs -d '\\n' {SCREEN} >/tmp/shapes\n\
             if [ -s /tmp/shapes ]; then cat /tmp/shapes; exit {SCREEN_REFUSED}; fi\n"
        );
        let screen = if self.checker.screen.is_some() { &screen } else { "" };
        let script = format!(
            "{screen}{check}\n\
             if [ $status != 0 ] && grep -q 'Validation failed' /tmp/context; then\n{compile}\n{again}\nfi\n\
             {keep}",
            check = self.check("\"$@\""),
            compile = self.compile_wrapper(),
            again = self.check(&format!("\"$@\" {}", the_wrapper())),
            keep = keep_context(),
        );
        StepSpec {
            arguments: modules.iter().flat_map(|module| ["-norec".into(), module.to_string()]).collect(),
            texts: wrapper_file(wrapper::require_all(modules.iter().copied())),
            ..self.spec(script, inputs, &[CONTEXT])
        }
    }

    /// The key under which one module's pass is recorded, whichever batch it passed in.
    /// `inputs` are the module and all that it loads.
    pub fn pass_key(&self, module: &str, inputs: InputsId) -> StepKey {
        StepKey(Digest::of_json(&(
            "passed",
            self.checker.rules,
            self.checker.screen,
            self.recheck(&[module], inputs),
        )))
    }

    /// Compiles the catalog's `modules`, in the order given.
    pub fn build_statements(&self, modules: &[&str], theories: [&str; 2], inputs: InputsId) -> StepSpec {
        let [core, harness] = theories.map(|theory| (module_path(theory), theory));
        let script = format!(
            "cp -R {namespace} /tmp/ && cd /tmp && mkdir -p {0} {2}\n\
             for file; do {COMPILE} -R {0} {1} -R {2} {3} \"$file\"; done\n\
             find {namespace} -name '*.vo' | tar -cf {OUTPUT_ROOT}/{BUILT} -T -",
            core.0,
            core.1,
            harness.0,
            harness.1,
            namespace = self.namespace,
        );
        StepSpec {
            arguments: modules.iter().map(|module| module_path(module) + ".v").collect(),
            outputs: [(BUILT.into(), OutputKind::Tree)].into(),
            ..self.spec(script, inputs, &[])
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
             keep \"$1\" \"$2\"; keep \"$3\" \"$4\"\n\
             cd /tmp/built && find * -name '*.vo' | tar -cf {OUTPUT_ROOT}/{BUILT} -T -"
        );
        StepSpec {
            arguments: theories
                .into_iter()
                .flat_map(|(folder, theory)| [folder, module_path(theory)])
                .collect(),
            texts: [("dune-project".into(), project.into())].into(),
            outputs: [(BUILT.into(), OutputKind::Tree)].into(),
            ..self.spec(script, inputs, &[])
        }
    }

    fn load_path(&self) -> String {
        format!("-Q {INPUT_ROOT}/{0} {0}", self.namespace)
    }

    /// Takes the arguments of [`place_of`].
    fn compile_in_theory(&self) -> String {
        format!("{COMPILE} {} -R \"$1\" \"$2\" -Q /tmp/out \"$3\"", self.load_path())
    }

    fn compile_wrapper(&self) -> String {
        format!(
            "mkdir /tmp/out\n{COMPILE} -w -all {} -Q /tmp/out \"{ROOT}\" -o /tmp/out/Wrapper.vo {WRAPPER}",
            self.load_path()
        )
    }

    /// Runs the kernel's checker, and leaves its exit status in `$status`.
    fn check(&self, modules: &str) -> String {
        format!("status=0; {CHECK} {} {modules} >/tmp/context 2>&1 || status=$?", self.load_path())
    }

    fn spec(&self, script: String, inputs: InputsId, outputs: &[&str]) -> StepSpec {
        StepSpec {
            image: self.checker.image,
            script,
            arguments: Vec::new(),
            environment: [("OCAMLRUNPARAM".into(), OCAML_RUNTIME.into())].into(),
            inputs,
            texts: BTreeMap::new(),
            outputs: outputs.iter().map(|name| (name.to_string(), OutputKind::File)).collect(),
        }
    }
}

/// The theory's folder and name, the module's parent and name, and its source file.
fn place_of(module: &str, theory: &str) -> Vec<String> {
    let (parent, name) = module.rsplit_once('.').expect("a module lies in a theory");
    let input = |module: &str| format!("{INPUT_ROOT}/{}", module_path(module));
    vec![input(theory), theory.into(), parent.into(), name.into(), input(module) + ".v"]
}

const WRAPPER: &str = ".proofhouse/Wrapper.v";

/// Names the compiled wrapper to the checker.
fn the_wrapper() -> String {
    format!("-Q /tmp/out \"{ROOT}\" -norec \"{ROOT}.Wrapper\"")
}

/// Keeps the checker's summary if it ended well, and else ends the script.
fn keep_context() -> String {
    format!(
        "[ $status = 0 ] || {{ tail -c 100000 /tmp/context; (exit $status) {}; }}\n\
         cat /tmp/context >{OUTPUT_ROOT}/{CONTEXT}",
        or_refuse(CHECKER_REFUSED),
    )
}

fn wrapper_file(text: String) -> BTreeMap<String, String> {
    [(WRAPPER.into(), text)].into()
}
