//! The manual says what the product does.

use std::process::Command;

use regex::Regex;

use crate::support::{Process, Tree, repository, run};

#[tokio::test]
async fn the_walk_leads_from_an_empty_folder_to_a_proved_statement() {
    let (page, folder) =
        (std::fs::read_to_string(repository("docs/first-catalog.md")).unwrap(), Tree::default().folder());
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_proofhouse"));
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let shell = |script: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(folder.path())
            .env("PATH", &path)
            .env("XDG_CONFIG_HOME", folder.path());
        shell
    };
    let (mut service, mut url, mut printed, mut outputs_shown) = (None, String::new(), String::new(), 0);
    for block in Regex::new("(?s)```(sh|text)\n(.*?)```").unwrap().captures_iter(&page) {
        match (&block[1], &block[2]) {
            ("text", shown) => {
                assert!(printed.contains(shown), "{printed}");
                outputs_shown += 1;
            }
            (_, script) if script.starts_with("proofhouse dev") => {
                let started =
                    Process::start(shell(&format!("exec {script}")).env("PROOFHOUSE_LISTEN", "127.0.0.1:0"));
                url = service.insert(started).url().await;
            }
            (_, script) => {
                let status;
                (status, printed) = run(&mut shell(&script.replace("http://127.0.0.1:8080", &url)));
                assert_eq!(status, 0, "{script}{printed}");
            }
        }
    }
    assert_eq!(outputs_shown, 2);
}

#[test]
fn every_link_between_the_pages_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let pages = Tree::read(&repository("docs")).0.into_keys().map(|page| format!("docs/{page}"));
    let pages = pages.filter(|page| page.ends_with(".md")).chain(["README.md".into(), "CHANGELOG.md".into()]);
    let mut broken = Vec::new();
    for page in pages.map(|page| repository(&page)) {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading = |anchor: &str| {
                let text =
                    std::fs::read_to_string(&target).unwrap().to_lowercase().replace(['`', ',', '\''], "");
                text.lines().any(|line| {
                    line.starts_with('#') && line.trim_start_matches(['#', ' ']).replace(' ', "-") == anchor
                })
            };
            if !target.exists() || found.get(2).is_some_and(|anchor| !has_heading(anchor.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
