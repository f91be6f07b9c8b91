//! One server under many clients at once, with its default limits and no worker.

use std::collections::BTreeMap;
use std::io::Write;

use futures::future::join_all;
use reqwest::multipart::{Form, Part};
use reqwest::{Body, Method};

use crate::scale::peak_mebibytes;
use crate::support::{Client, Cluster, Reply, Tree};
use crate::{Target, row, timed};

const CLIENTS: usize = 200;
const QUEUED: usize = 10_000;
const MIB: usize = 1 << 20;
const STATEMENT: &str = "numbers/facts/power_of_two";

pub async fn measure() {
    let cluster = Cluster::on(crate::support::Storage::durable().await, Vec::new()).await;
    let clients = Vec::from_iter(
        (0..CLIENTS).map(|number| cluster.account(&format!("client {number}"), "contributor")),
    );
    let report = |measure: &str, statuses: Vec<u16>, wanted: &[u16], time| {
        let mut counts = BTreeMap::new();
        statuses.iter().for_each(|status| *counts.entry(status).or_insert(0) += 1);
        let others = statuses.iter().filter(|status| !wanted.contains(status)).count();
        row(
            &format!("{measure}: answers other than {wanted:?}"),
            &format!("{counts:?} in {time:.0?}"),
            "-",
            others as f64,
            Target::AtMost(0.0),
        );
        row(
            "the server's peak memory so far, in MiB",
            "-",
            "-",
            peak_mebibytes(&cluster.server),
            Target::AtMost(300.0),
        );
    };

    let (time, statuses) =
        timed(join_all(clients.iter().enumerate().map(|(number, client)| browse_and_submit(client, number))))
            .await;
    report("200 clients queue 10,000 submissions, and read", statuses.concat(), &[200, 201], time);
    let queue = cluster.account("admin", "maintainer").get("/api/v1/queue").await.json();
    assert_eq!(queue["queued_submissions"], QUEUED);

    let large = clients.iter().enumerate().map(|(number, client)| {
        let file = |path| Part::stream(generated(format!("(* {number} {path} *)"), 4)).file_name(path);
        let form = ["Proof.v", "A.v", "B.v"]
            .map(file)
            .into_iter()
            .fold(Form::new(), |form, part| form.part("file", part));
        submit(client, form.text("statement", STATEMENT))
    });
    let (time, statuses) = timed(join_all(large)).await;
    report("200 uploads of 12 MiB at once", statuses, &[201], time);

    let bomb = bomb();
    let past_a_limit = clients.iter().enumerate().map(|(number, client)| {
        let part = |mebibytes| Part::stream(generated(String::new(), mebibytes)).file_name("Proof.v");
        match number {
            0 => submit(client, Form::new().part("archive", part(2113))),
            1..=4 => submit(client, Client::archive(bomb.clone())),
            _ => submit(client, Form::new().part("file", part(9))),
        }
    });
    let (time, statuses) = timed(join_all(past_a_limit)).await;
    report(
        "200 uploads past a limit at once, one of 2 GiB and four zstd bombs among them",
        statuses,
        &[413],
        time,
    );
}

async fn browse_and_submit(client: &Client, number: usize) -> Vec<u16> {
    let mut statuses = Vec::new();
    for round in 0..QUEUED / CLIENTS {
        let form = Client::files(Tree::default().with("Proof.v", format!("(* {number} {round} *)")));
        statuses.push(submit(client, form.text("statement", STATEMENT)).await);
        let pages = ["/api/v1/submissions?limit=20", "/api/v1/statements", "/", "/index/PROOFS.md"];
        statuses.push(client.get(pages[round % pages.len()]).await.status);
    }
    statuses
}

async fn submit(client: &Client, form: Form) -> u16 {
    Reply::to(client.request(Method::POST, "/api/v1/submissions").multipart(form)).await.status
}

/// `start`, and then blank lines.
fn generated(start: String, mebibytes: usize) -> Body {
    static BLANK: [u8; MIB] = [b'\n'; MIB];
    let chunks = std::iter::once(start.into())
        .chain(std::iter::repeat_n(axum::body::Bytes::from_static(&BLANK), mebibytes));
    Body::wrap_stream(futures::stream::iter(chunks.map(std::io::Result::Ok)))
}

/// Unpacks to more than 2 GiB, with the largest window that a decoder takes.
fn bomb() -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(27).unwrap();
    for file in 0..430 {
        let entry = Tree::default().with(&format!("lib/F{file}.v"), vec![b' '; 5 * MIB]).tar();
        encoder.write_all(&entry[..entry.len() - 1024]).unwrap();
    }
    encoder.finish().unwrap()
}
