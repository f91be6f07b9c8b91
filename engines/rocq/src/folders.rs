//! Where modules lie among a step's files.

use proofhouse_kernel::EXTENSION;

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
