//! Bad input gets a problem document that names the cause, and leaves nothing behind.

use std::io::Write;

use reqwest::Method;
use reqwest::multipart::Form;
use tar::EntryType;

use crate::support::{Client, Dev, Reply, Tree, blobs_in};
use crate::{POWER, power_of_two};

const MIB: usize = 1 << 20;

/// An honest archive, with an entry in front that the library would not write.
fn tar_starting_with(name: &str, kind: EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    [header.as_bytes(), &power_of_two("").tar()[..]].concat()
}

/// A few kilobytes that unpack to `files` files of 5 MiB.
fn bomb(files: usize, folder: &str) -> Vec<u8> {
    let zeros = zstd::encode_all(&vec![0; 5 * MIB][..], 1).unwrap();
    let mut archive = Vec::new();
    for file in 0..files {
        let header = tar_starting_with(&format!("{folder}/{file}"), EntryType::Regular, 5 * MIB as u64);
        archive.extend(zstd::encode_all(&header[..512], 1).unwrap());
        archive.extend(&zeros);
    }
    archive
}

fn zip_with_a_duplicate() -> Vec<u8> {
    let mut zip = power_of_two("").with(&format!("proofs/{POWER}/Proog.v"), "").zip();
    for at in 0..zip.len() - 5 {
        if zip[at..].starts_with(b"Proog") {
            zip[at + 4] = b'f';
        }
    }
    zip
}

fn zip_with_a_link() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.add_symlink(format!("proofs/{POWER}/Proof.v"), "Other.v", zip::write::SimpleFileOptions::default())
        .unwrap();
    zip.flush().unwrap();
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn each_bad_submission_is_refused_with_its_cause() {
    let dev = Dev::start(&[]).await;
    let stored = || blobs_in(&dev.data.path().join("blobs"));
    let stored_before = stored();
    let honest = power_of_two("");
    let with = |path: &str, content: &str| Client::archive(honest.clone().with(path, content).tar());
    let yaml = |content: &str| with(&format!("proofs/{POWER}/proof.yaml"), content);
    let entry = |name: &str, kind| Client::archive(tar_starting_with(name, kind, 0));
    let lone = |statement: &'static str| {
        Client::files(Tree::default().with("Proof.v", "")).text("statement", statement)
    };
    let gzip = honest.tar_gz();
    let many = Tree((0..20_001).map(|file| (format!("lib/F{file}.v"), Vec::new())).collect());
    let long_name =
        [&tar_starting_with("././@LongLink", EntryType::GNULongName, 1 << 30)[..512], &vec![b'a'; 20 * MIB]]
            .concat();

    let cases = [
        (lone("numbers/facts/power_of_too"), 422, "the nearest is numbers/facts/power_of_two"),
        (lone("reverse_twice"), 422, "the nearest is lists/reverse/reverse_twice"),
        (lone(POWER).text("statement", "lists/reverse/reverse_twice"), 422, "different harnesses"),
        (Client::files(Tree::default().with("Proof.v", "")), 422, "nothing is claimed"),
        (
            Client::files(Tree::default().with("mine.v", "")).text("statement", POWER),
            422,
            "Proof.v is missing",
        ),
        (Form::new().text("file", "Theorem"), 422, "no file name"),
        (Form::new().text("statment", POWER), 422, "`statment`"),
        (lone("mini-codec/decode/crash_rate"), 422, "needs a bound"),
        (lone("mini-codec/decode/crash_rate").text("bound", "0.001"), 422, "not a fraction"),
        (lone(POWER).text("bound", "1/2"), 422, "takes no bound"),
        (Client::archive(b"Theorem".into()), 422, "not a tar"),
        (Client::archive(gzip[..gzip.len() - 4].into()), 422, "broken"),
        (Client::archive(honest.zip()[..200].into()), 422, "broken"),
        (Client::archive(honest.tar()[..600].into()), 422, "broken"),
        (entry("proofs/../../x.v", EntryType::Regular), 422, "`..`"),
        (entry("/etc/x.v", EntryType::Regular), 422, "absolute"),
        (entry(&format!("./proofs/{POWER}/Proof.v"), EntryType::Regular), 422, "duplicate"),
        (Client::archive(zip_with_a_duplicate()), 422, "duplicate"),
        (entry("proofs/numbers/facts/lib", EntryType::Symlink), 422, "link"),
        (entry("proofs/numbers/facts/lib/A.v", EntryType::Link), 422, "link"),
        (Client::archive(zip_with_a_link()), 422, "link"),
        (with("proofs/numbers/facts/lib/A.vo", ""), 422, "compiled"),
        (with("proofs/numbers/facts/dune-project", ""), 422, "build file"),
        (with("projects/numbers/facts/Statements.v", ""), 422, "outside proofs/numbers/facts/"),
        (yaml("proves: ["), 422, "proof.yaml"),
        (yaml("proves: numbers/facts/zero_is_one"), 422, "belongs in a folder named zero_is_one"),
        (yaml(&format!("refutes: {POWER}")), 422, "Refutation.v is missing"),
        (Client::files(Tree::default().with("Proof.v", vec![b' '; 9 * MIB])), 413, "larger than 5"),
        (Client::archive(Tree::default().with("Proof.v", vec![b' '; 9 * MIB]).zip()), 413, "larger than 5"),
        (Client::archive(many.tar_gz()), 413, "more than 20000 files"),
        (Client::archive(bomb(500, "__MACOSX")), 413, "more than 2"),
        (Client::archive(zstd::encode_all(&long_name[..], 1).unwrap()), 413, "too large"),
    ];
    for (form, status, cause) in cases {
        dev.send(form).await.assert_problem(status, cause);
    }
    assert_eq!(stored(), stored_before);
}

#[tokio::test]
async fn every_other_error_is_a_problem_document_too() {
    let dev = Dev::start(&[]).await;
    let large = || Client::archive(vec![0; 20 * MIB]);
    dev.public().send(large()).await.assert_problem(401, "needs a token");
    Client::new(&dev.url, Some("ph_wrong")).send(large()).await.assert_problem(401, "unknown");
    Reply::to(dev.request(Method::POST, "/api/v1/submissions").body("{}"))
        .await
        .assert_problem(422, "multipart");
    for (path, status, cause) in [
        ("/nowhere", 404, "no such route"),
        ("/api/v1/sweeps", 405, "method"),
        ("/api/v1/submissions/1", 404, "no submission"),
        ("/api/v1/submissions/1?wait=soon", 400, "wait"),
        ("/api/v1/statements?status=prooved", 400, "one of open, proved"),
        ("/api/v1/statements?q=%00", 400, "NUL"),
        ("/api/v1/statements/lists/reverse/twice%00", 404, "the nearest is"),
    ] {
        dev.get(path).await.assert_problem(status, cause);
    }
}
