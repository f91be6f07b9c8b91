//! A project behind the API, the tables and the dashboard.

use super::fixture;
use crate::support::{Dev, Tree, proofhouse, run, text};
use crate::{MARKUP, verdicts};

const PRIMED: &str = "top/Exercises/Double_Zero'";
const NAND: &str = "top/Holes/nand_of_truths";

#[tokio::test]
async fn solutions_count_and_show_and_verify() {
    let catalog = fixture("catalog").appending("Holes.v", &format!("(* {MARKUP} *)\n")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    assert_eq!(dev.public().get("/api/v1/catalog").await.json()["format"], "project");

    let (honest, token) = (fixture("solutions/honest").folder(), dev.token.as_deref().unwrap());
    let mut submit = proofhouse(&["submit", "Exercises.v", "--server", &dev.url, "--token", token]);
    let (status, output) = run(submit.current_dir(honest.path()));
    assert!(
        status == 0
            && output.contains("Sent 2 of 2 files")
            && output.contains(&format!("{PRIMED}: accepted")),
        "{output}"
    );
    dev.wait_for_status(PRIMED, "proved").await;

    let holes = Tree::default().with("wrapped/Holes.v", fixture("solutions/cheating").text("Holes.v"));
    let submission = dev.check(&holes).await;
    assert_eq!(
        verdicts(&submission).iter().filter(|verdict| *verdict == "accepted").count(),
        3,
        "{submission:#}"
    );
    dev.wait_for_status(NAND, "proved").await;
    assert_eq!(dev.status_of("top/Holes/of_an_open_hole").await, "open");

    let page = async |path: &str| dev.public().get(path).await.text;
    let file = page("/projects/top/Holes").await;
    assert!(
        ["pill proved", "pill open", "Fixpoint sum_to", "onerror"].iter().all(|part| file.contains(part))
            && !file.contains(MARKUP),
        "{file}"
    );
    assert!(page(&format!("/statements/{NAND}")).await.contains("negb (andb a b)"));
    assert!(page("/statements/top/Exercises/th%C3%A9or%C3%A8me").await.contains("timeout + 0"));
    assert!(page("/index/STATUS.md").await.contains("| Holes.v | 6 | 3 | 3 |"));

    let receipt = format!("{}/api/v1/statements/{NAND}/receipt", dev.url);
    let verify = |catalog: &str| run(&mut proofhouse(&["verify", &receipt, "--catalog", catalog]));
    let (status, output) = verify(text(catalog.path()));
    assert!(status == 0 && output.ends_with("\nreproduced\n"), "{output}");
    let changed = fixture("catalog").replacing("Holes.v", "= false", "= true").folder();
    assert_eq!(verify(text(changed.path())).0, 1);
}
