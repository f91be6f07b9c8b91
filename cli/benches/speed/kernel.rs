//! Our kernel on every declaration of the image's libraries. It must refuse none.

use serde_json::Value;

use crate::support::{proofhouse, run};
use crate::{Target, row};

pub fn measure() {
    for library in ["Corelib", "Stdlib", "stdpp", "Flocq"] {
        let (status, output) = run(&mut proofhouse(&["kernel", "check", "--json", library]));
        assert_eq!(status, 0, "{library}: {output}");
        let survey: Value = serde_json::from_str(&output).unwrap();
        let [export, check] = ["export_cpu_s", "check_cpu_s"].map(|time| survey[time].as_f64().unwrap());
        row(
            &format!(
                "{library}, {} declarations in {} files: refused",
                survey["declarations"], survey["files"]
            ),
            &format!("{export:.1} CPU-s to export, {check:.1} to check"),
            "-",
            survey["refused"].as_array().unwrap().len() as f64,
            Target::AtMost(0.0),
        );
    }
}
