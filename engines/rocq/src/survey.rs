//! Our kernel's check of whole libraries of an image, which tests the kernel as much as them.

use std::cmp::Reverse;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use proofhouse_core::ImageId;
use proofhouse_core::step::StepSpec;
use proofhouse_kernel::{Checked, Folders, Kernel, on_a_large_stack};
use serde::{Deserialize, Serialize};

use crate::folders::export_path;
use crate::kernel::Question;
use crate::toolchain::{self, BUILD_EXPORTER, BUILT_EXPORTER, EXPORTED_LIBRARIES};

const EXPORTS: &str = "/tmp/exports";
/// Leads to the image's own exports, if they are of use. They stand in for what is only loaded.
const REQUIREMENTS: &str = "/tmp/requirements";
/// Each thread loads the libraries for itself.
const MAX_THREADS: usize = 32;

#[derive(Debug, Serialize, Deserialize)]
pub struct Survey {
    pub files: usize,
    pub declarations: usize,
    pub refused: Vec<Refused>,
    pub export_cpu_s: f64,
    pub check_cpu_s: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Refused {
    pub name: String,
    pub why: String,
    /// Whether it may be sound for all that the kernel knows.
    pub undecided: bool,
}

/// Its output is the [`Survey`] of the libraries under `prefixes`, as JSON.
pub fn step(image: ImageId, prefixes: &[String]) -> StepSpec {
    let script =
        format!("{BUILD_EXPORTER}\nif has_libraries; then ln -s {EXPORTED_LIBRARIES} {REQUIREMENTS}; fi");
    Question::Survey { prefixes: prefixes.into() }.asked_in(toolchain::step(image, &script))
}

/// Runs inside the [`step`].
pub(crate) fn take(prefixes: &[String]) -> Result<Survey> {
    let libraries = export(prefixes)?;
    let checked = check_on_all_cores(libraries);
    let refusals = checked.iter().flat_map(|library| &library.refused);
    let refused = refusals.map(|refusal| Refused {
        name: refusal.name.to_string(),
        why: refusal.fault.to_string(),
        undecided: refusal.fault.is_undecided(),
    });
    let (check_cpu_s, export_cpu_s) = cpu_seconds().context("/proc does not tell the time used")?;
    Ok(Survey {
        files: checked.len(),
        declarations: checked.iter().map(|library| library.declarations).sum(),
        refused: refused.collect(),
        export_cpu_s,
        check_cpu_s,
    })
}

/// Returns the names of the libraries under `prefixes`.
fn export(prefixes: &[String]) -> Result<Vec<String>> {
    fs::create_dir(EXPORTS)?;
    let mut exporter = Command::new(BUILT_EXPORTER);
    exporter.arg("libraries").args((!Path::new(REQUIREMENTS).exists()).then_some("--with-requirements"));
    let output = exporter.arg(EXPORTS).args(prefixes).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the exporter failed ({})", output.status);
    let libraries = Vec::from_iter(String::from_utf8(output.stdout)?.lines().map(String::from));
    for prefix in prefixes {
        let is_under = |library: &String| format!("{library}.").starts_with(&format!("{prefix}."));
        ensure!(libraries.iter().any(is_under), "the image has no library under {prefix}");
    }
    Ok(libraries)
}

fn check_on_all_cores(mut libraries: Vec<String>) -> Vec<Checked> {
    // The largest go first, so that no core is left with one at the end.
    let size = |library: &String| fs::metadata(export_path(EXPORTS, library)).map_or(0, |file| file.len());
    libraries.sort_by_cached_key(|library| Reverse(size(library)));
    let waiting = Mutex::new(libraries.iter());
    let check_some = || {
        let kernel = Kernel::new(Folders {
            libraries: vec![EXPORTS.into(), REQUIREMENTS.into()],
            ..Folders::default()
        });
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        Vec::from_iter(std::iter::from_fn(next).map(|library| kernel.check(library)))
    };
    let cores = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut checked: Vec<_> = thread::scope(|scope| {
        let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(|| on_a_large_stack(check_some))));
        threads.into_iter().flat_map(|thread| thread.join().expect("the kernel has crashed")).collect()
    });
    checked.sort_by(|one, other| one.library.cmp(&other.library));
    checked
}

/// Of this process, and of its children that have ended.
fn cpu_seconds() -> Option<(f64, f64)> {
    const TICKS_A_SECOND: f64 = 100.0;
    let status = fs::read_to_string("/proc/self/stat").ok()?;
    // After the program's name, the twelfth field is the first of four times: each for the user, then the system.
    let fields = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(4);
    let ticks: Vec<f64> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    let [own, children] = ticks.as_chunks::<2>().0 else { return None };
    Some(((own[0] + own[1]) / TICKS_A_SECOND, (children[0] + children[1]) / TICKS_A_SECOND))
}
