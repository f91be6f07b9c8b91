//! Who is told, through a real SMTP server.

use std::net::TcpListener;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{TRAP, TRAP_FOLDER, catalog, proof, refutation};
use crate::support::{Dev, Gpg, MailServer, Tree, eventually, text};
use crate::{assert_accepted, example, examples_catalog, verdicts};

const MODERN: [&str; 2] = ["ed25519", "cv25519"];

async fn mailing(catalog: &Path, server: &MailServer, flags: &[&str]) -> Dev {
    Dev::set_up_by(TempDir::new().unwrap(), catalog, |dev| server.receive_from(dev.args(flags))).await
}

fn as_powershell_saves(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Waits for the mail about a project's newest finding to be in `state`, and returns the finding.
async fn delivery(dev: &Dev, project: &str, state: &str) -> Value {
    let is_its = |finding: &Value| finding["statement"].as_str().unwrap().starts_with(&format!("{project}/"));
    let reached = async || {
        dev.findings().await.into_iter().find(is_its).filter(|finding| finding["delivery"]["state"] == state)
    };
    eventually(&format!("the mail to {project} is {state}"), reached).await
}

#[tokio::test]
async fn a_counterexample_goes_to_every_contact_once_and_again_with_its_first_patch() {
    let contacts = Tree::default()
        .with("tiny/project.yaml", "primary_contact: a@example.org\nauto_ccs: [b@example.org, c@example.org]")
        .folder();
    let (catalog, server) = (
        examples_catalog().with("projects/tiny/project.yaml", "primary_contact: old@example.org").folder(),
        MailServer::start().await,
    );
    let dev = mailing(catalog.path(), &server, &["--contacts", text(contacts.path())]).await;
    let note = r#"note: "one\r\nBcc: thief@example.org\r\n.\r\nRCPT TO:<thief@example.org>\0" #"#;
    let sent = example("counterexample").replacing(&format!("{TRAP_FOLDER}/expect.yaml"), "note:", note);
    assert_accepted(&dev.check(&sent).await);
    let finding = delivery(&dev, "tiny", "sent").await;
    let [mail] = &server.mail()[..] else { panic!("{:#?}", server.mail()) };
    assert_eq!(mail.recipients, ["a@example.org", "b@example.org", "c@example.org"]);
    assert_eq!(mail.attachments.0["input.bin"], sent.0[&format!("{TRAP_FOLDER}/input.bin")]);
    let hash = proofhouse_core::Digest::of(&examples_catalog().0["projects/tiny/bin/number/number.ubsan"])
        .to_string();
    assert_eq!(finding["builds"], json!([{ "name": "ubsan", "file": "number.ubsan", "sha256": hash }]));
    for part in
        [TRAP, &hash, "qemu-riscv64 number.ubsan input.bin", "SIGILL", "\n> Bcc: thief@example.org\n> .\n"]
    {
        assert!(mail.text.contains(part), "{part}: {}", mail.text);
    }

    let patch = "--- a/number.c\r\n+++ b/number.c\n";
    for tree in [
        example("counterexample"),
        sent.clone().with(&format!("{TRAP_FOLDER}/patches/fix.patch"), patch),
        sent.with("other.diff", ""),
    ] {
        assert_accepted(&dev.contributor("other").check(&tree).await);
    }
    assert_eq!(delivery(&dev, "tiny", "sent").await["id"], finding["id"]);
    let mail = server.mail();
    assert_eq!((mail.len(), dev.findings().await.len()), (2, 1));
    assert!(mail.iter().any(|mail| {
        mail.attachments.0.get("patches-fix.patch").is_some_and(|bytes| bytes == patch.as_bytes())
    }));
}

#[tokio::test]
async fn with_a_key_only_the_primary_contact_is_told_and_only_gpg_can_read_it() {
    let (gpg, server) = (Gpg::new(), MailServer::start().await);
    let [inline, filed] = [MODERN, ["rsa2048"; 2]]
        .map(|algorithms| gpg.export(&gpg.generate(algorithms[0], algorithms, ["never"; 2])));
    let contacts = |project: &str, key: &str| {
        format!(
            "primary_contact: {project}@example.org\nauto_ccs: [onlooker@example.org]\npgp: {}",
            json!(key)
        )
    };
    let projects = [
        ("inline", &*contacts("inline", &inline)),
        ("filed", &contacts("filed", "key.asc")),
        ("secret", "primary_contact: n/a\nauto_ccs: [b@example.org]"),
        ("silent", ""),
    ];
    let catalog = catalog(&projects).with("projects/filed/key.asc", as_powershell_saves(&filed)).folder();
    let dev = mailing(catalog.path(), &server, &[]).await;
    for (project, state) in
        [("secret", "no_contact"), ("silent", "no_contact"), ("inline", "sent"), ("filed", "sent")]
    {
        let tree =
            refutation(project).with(&format!("proofs/{project}/a/lib/Used.v"), "Definition used := 0.");
        assert_accepted(
            &dev.check(
                &tree.appending(&format!("proofs/{project}/a/wrong/Refutation.v"), " From N Require Used."),
            )
            .await,
        );
        delivery(&dev, project, state).await;
    }
    assert_eq!(server.recipients(), ["filed@example.org", "inline@example.org"]);
    for mail in server.mail() {
        assert_eq!(mail.subject, "A message from Proofhouse");
        assert!(
            ["wrong", "Refutation", "onlooker"].iter().all(|telling| !mail.raw.contains(telling)),
            "{}",
            mail.raw
        );
        let inner = gpg.decrypt(&mail);
        assert!(
            inner.text.contains("/a/wrong is false")
                && inner.attachments.text("Refutation.v").contains("discriminate")
        );
        assert!(inner.attachments.0.contains_key("sources.tar.gz"));
    }
}

#[tokio::test]
async fn an_unusable_key_or_address_holds_the_mail_until_it_is_put_right() {
    let (gpg, server) = (Gpg::new(), MailServer::start().await);
    let key = |name, lifetimes| gpg.generate(name, MODERN, lifetimes);
    let (expired, revoked) = (key("expired", ["1y", "never"]), key("revoked", ["never"; 2]));
    gpg.revoke(&revoked);
    let with_key = |key: &str| format!("primary_contact: a@example.org\npgp: {}", json!(gpg.export(key)));
    let cases = [
        ("expired", with_key(&expired), "it has expired"),
        ("subkey", with_key(&key("subkey", ["never", "1y"])), "no key for encryption"),
        (
            "elgamal",
            with_key(&gpg.generate("old", ["dsa1024", "elg1024"], ["never"; 2])),
            "unsupported algorithm",
        ),
        ("revoked", with_key(&revoked), "it is revoked"),
        (
            "joined",
            format!(
                "primary_contact: a@example.org\npgp: {}",
                json!(gpg.export(&key("good", ["never"; 2])).repeat(2))
            ),
            "2 armoured blocks",
        ),
        ("broken", r#"primary_contact: "a@example.org\r\nBcc: thief@example.org""#.into(), "not one address"),
        (
            "copy",
            r#"{primary_contact: c@example.org, auto_ccs: ["b@example.org\nthief@example.org"]}"#.into(),
            "auto_ccs",
        ),
    ];
    let catalog =
        catalog(&Vec::from_iter(cases.iter().map(|(project, contacts, _)| (*project, &**contacts)))).folder();
    let dev = mailing(catalog.path(), &server, &[]).await;
    for (project, _, cause) in &cases {
        assert_accepted(&dev.check(&refutation(project)).await);
        delivery(&dev, project, "held").await;
        let alarm = dev.alarms().await.pop().unwrap();
        assert!(alarm.starts_with("mail_held") && alarm.contains(cause), "{alarm}");
    }
    assert_eq!(server.recipients(), ["c@example.org"]);

    gpg.run(&["--quick-set-expire", &expired, "1y"]);
    Tree::default().with("projects/expired/project.yaml", with_key(&expired)).write_into(catalog.path());
    delivery(&dev, "expired", "sent").await;
    assert_eq!(server.recipients(), ["a@example.org", "c@example.org"]);
    let mail = server.mail().into_iter().find(|mail| mail.recipients == ["a@example.org"]).unwrap();
    assert!(gpg.decrypt(&mail).text.contains("expired/a/wrong"));
}

#[tokio::test]
async fn no_mail_is_lost_to_a_killed_server_an_outage_or_another_address() {
    let catalog =
        catalog(&[("p", "primary_contact: a@example.org\nauto_ccs: [ünknown@example.org, b@example.org]")])
            .folder();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags =
        ["--smtp-url", &format!("smtp://{}", silent.local_addr().unwrap()), "--mail-from", "a@example.org"];
    let mut dev = Dev::with_catalog(catalog.path(), &flags).await;
    assert_accepted(&dev.check(&refutation("p")).await);
    silent.set_nonblocking(true).unwrap();
    let _sending = eventually("the service connects", async || silent.accept().ok()).await;
    assert_accepted(&dev.check(&proof("p/b/right")).await);
    dev.wait_for_status("p/b/right", "proved").await;
    dev.process.crash();

    let mut server = MailServer::down();
    let dev = Dev::set_up_by(dev.data, catalog.path(), |dev| server.receive_from(dev)).await;
    delivery(&dev, "p", "retrying").await;
    server.listen().await;
    let taken = async || {
        Some(delivery(&dev, "p", "retrying").await)
            .filter(|finding| finding["delivery"]["delivered_to"][1].is_string())
    };
    eventually("the others have it", taken).await;
    Tree::default()
        .with(
            "projects/p/project.yaml",
            "primary_contact: a@example.org\nauto_ccs: [b@example.org, c@example.org]",
        )
        .write_into(catalog.path());
    dev.sync().await;
    delivery(&dev, "p", "sent").await;
    assert_eq!(server.recipients(), ["a@example.org", "b@example.org", "c@example.org"]);
}

#[tokio::test]
async fn a_mail_that_is_too_large_goes_without_its_files() {
    let (catalog, server) =
        (catalog(&[("p", "primary_contact: a@example.org")]).folder(), MailServer::start().await);
    let dev = mailing(catalog.path(), &server, &[]).await;
    assert_accepted(&dev.check(&refutation("p").with("proofs/p/a/fix.patch", "+\n".repeat(1 << 20))).await);
    delivery(&dev, "p", "sent").await;
    let [mail] = &server.mail()[..] else { panic!("{:#?}", server.mail()) };
    assert!(
        mail.text.contains("could not be attached: Refutation.v, proof.yaml, fix.patch"),
        "{}",
        mail.text
    );
}

#[tokio::test]
async fn a_server_that_lacks_the_private_contacts_does_not_go_by_the_catalog() {
    let (catalog, server) =
        (catalog(&[("p", "primary_contact: a@example.org")]).folder(), MailServer::start().await);
    let contacts = Tree::default().with("p/project.yaml", "primary_contact: n/a").folder();
    let flags = ["--contacts", text(contacts.path())];
    let dev = mailing(catalog.path(), &server, &flags).await;
    for tree in [refutation("p"), proof("p/b/right")] {
        assert_accepted(&dev.check(&tree).await);
    }
    delivery(&dev, "p", "no_contact").await;

    let dev = Dev::set_up_by(dev.stop(), catalog.path(), |dev| server.receive_from(dev)).await;
    let held = delivery(&dev, "p", "held").await;
    assert!(held["delivery"]["cause"].as_str().unwrap().contains("gone from --contacts"), "{held}");
    assert_eq!((dev.status_of("p/b/right").await.as_str(), server.mail().len()), ("open", 0));

    Tree::default().with("p/project.yaml", "").write_into(contacts.path());
    let dev = Dev::set_up_by(dev.stop(), catalog.path(), |dev| server.receive_from(dev.args(flags))).await;
    delivery(&dev, "p", "sent").await;
    dev.wait_for_status("p/b/right", "proved").await;
}

#[tokio::test]
async fn a_build_problem_goes_to_the_primary_contact_once() {
    let contacts = "primary_contact: a@example.org\nauto_ccs: [b@example.org]";
    let pinned = format!("\nbuilds: {{plain: {{bytes: 1, sha256: '{}'}}}}", "0".repeat(64));
    let catalog = catalog(&[("p", contacts)])
        .with("projects/p/a/Statements.v", "Not Rocq.")
        .appending("projects/p/b/harness.yaml", &pinned)
        .with("projects/p/bin/b/b.plain", "x");
    let (catalog, server) = (catalog.folder(), MailServer::start().await);
    let dev = mailing(catalog.path(), &server, &[]).await;
    for id in ["p/a/right", "p/b/right", "p/a/also_right", "p/b/also_right"] {
        assert_eq!(verdicts(&dev.check(&proof(id)).await), ["error"]);
    }
    Tree::default().with("toolchain/allowed-axioms.txt", "None.other").write_into(catalog.path());
    dev.sync().await;
    assert_eq!(verdicts(&dev.check(&proof("p/a/right")).await), ["error"]);
    let all_sent = async || {
        let problems = dev.get("/api/v1/build-problems").await.json()["items"].as_array().unwrap().clone();
        problems.iter().all(|problem| problem["delivery"]["state"] == "sent").then_some(problems.len())
    };
    assert_eq!(eventually("the problems are mailed", all_sent).await, 2);
    assert_eq!(server.recipients(), ["a@example.org"; 2]);
    for cause in ["building the statements of p/a", "b.plain has the SHA-256"] {
        assert!(server.mail().iter().any(|mail| mail.text.contains(cause)), "{cause}");
        assert!(dev.get("/findings").await.text.contains(cause));
    }
}

#[tokio::test]
async fn uploaded_code_that_fails_makes_no_finding_and_no_mail() {
    let catalog = examples_catalog().with("projects/buffer/project.yaml", "primary_contact: a@example.org");
    let catalog = catalog.with("projects/tiny/project.yaml", "primary_contact: b@example.org").folder();
    let server = MailServer::start().await;
    let dev = mailing(catalog.path(), &server, &[]).await;
    for junk in ["lemmas-counterexample", "unit-proofs-overflow"] {
        assert_eq!(
            verdicts(&dev.contributor("stranger").check(&example(junk)).await),
            ["rejected property_fails"]
        );
    }
    assert_eq!(dev.findings().await.len(), 0);

    // Mail goes out in order, so any about those would be there by now.
    assert_accepted(&dev.check(&example("counterexample")).await);
    delivery(&dev, "tiny", "sent").await;
    assert_eq!(server.recipients(), ["b@example.org"]);
}
