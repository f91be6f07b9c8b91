//! Turns a few lines of type theory into exports, and puts them before the kernel.
//!
//! [`syntax`] gives the language. Each source follows `prelude.txt`.

pub mod case;
pub mod code;
mod names;
mod parser;
mod syntax;
mod terms;
mod tokens;
mod writer;

use proofhouse_kernel::{EXTENSION, Fault, Folders, Kernel, Refusal};
use tempfile::TempDir;

pub use terms::Sharing;
pub use writer::Export;

/// Enough for any small test, and little enough that a loop soon ends.
pub const FUEL: u64 = 200_000;

/// Each `name: fault, source;` is a test. Where the source has `<< this || that >>`, the kernel must accept
/// it with `this`, and refuse it with `that`. `fault` is the name of a rule, or a pattern in parentheses.
macro_rules! pairs {
    ($($(#[$comment:meta])* $name:ident: $fault:tt, $source:expr;)*) => {$(
        $(#[$comment])*
        #[test]
        fn $name() {
            $crate::support::assert_pair(&$source, |fault| pairs!(@is fault, $fault));
        }
    )*};
    (@is $fault:ident, ($pattern:pat)) => { matches!($fault, $pattern) };
    (@is $fault:ident, $rule:ident) => {
        matches!($fault, proofhouse_kernel::Fault::IllTyped { rule: proofhouse_kernel::Rule::$rule, .. })
    };
}

pub fn assert_pair(source: &str, is_expected: fn(&Fault) -> bool) {
    let [good, bad] = alternatives(source);
    for sharing in [Sharing::EqualSubterms, Sharing::OnlyIterations] {
        assert_eq!(Disk::new(exports(&good, sharing)).refusals(FUEL), [], "{sharing:?}: {good}");
        let refusals = Disk::new(exports(&bad, sharing)).refusals(FUEL);
        let first = refusals.first().unwrap_or_else(|| panic!("{sharing:?}, accepted: {bad}"));
        assert!(is_expected(&first.fault), "{sharing:?}, refused as {first:?}: {bad}");
    }
}

/// The source with the first of each `<< this || that >>`, and with the second.
fn alternatives(source: &str) -> [String; 2] {
    let (start, choices) = source.split_once("<<").expect("a pair needs a choice");
    [0, 1].map(|side| {
        choices.split("<<").fold(start.to_string(), |text, part| {
            let (choice, rest) = part.split_once(">>").unwrap();
            text + choice.split("||").nth(side).unwrap() + rest
        })
    })
}

/// The prelude's, and then the source's. A source that starts no library is the submitted library `Test`.
pub fn exports(source: &str, sharing: Sharing) -> Vec<Export> {
    let start = if source.trim_start().starts_with("Library") { "" } else { "Library submitted Test." };
    writer::exports(&format!("{} {start} {source}", include_str!("prelude.txt")), sharing)
}

/// Some exports in a temporary folder.
pub struct Disk {
    folder: TempDir,
    pub exports: Vec<Export>,
}

impl Disk {
    pub fn of(source: &str) -> Self {
        Self::new(exports(source, Sharing::EqualSubterms))
    }

    pub fn new(exports: Vec<Export>) -> Self {
        let disk = Self { folder: TempDir::new().unwrap(), exports };
        disk.exports.iter().for_each(|export| disk.write(export));
        disk
    }

    pub fn write(&self, export: &Export) {
        let file = format!("{}/{}.{EXTENSION}", export.origin, export.library.replace('.', "/"));
        let path = self.folder.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, &export.bytes).unwrap();
    }

    pub fn kernel(&self, fuel: u64) -> Kernel {
        let [image, catalog, submitted] =
            ["image", "catalog", "submitted"].map(|it| self.folder.path().join(it));
        let folders = Folders { libraries: vec![image], catalog: Some(catalog), submitted: Some(submitted) };
        Kernel::new(folders).with_fuel(fuel)
    }

    /// Of all the libraries, in order.
    pub fn refusals(&self, fuel: u64) -> Vec<Refusal> {
        let kernel = self.kernel(fuel);
        self.exports.iter().flat_map(|export| kernel.check(&export.library).refused).collect()
    }
}
