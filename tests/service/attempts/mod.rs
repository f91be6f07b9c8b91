//! Private attempts, and the doors onto them.

mod batches;
mod command_line;
mod privacy;
mod python;
mod verdicts;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, copy};
use tokio::net::{TcpListener, TcpStream};

const TWICE: &str = "lists/reverse/reverse_twice";
const LOOP: &str = "do 2000000000 do 2000000000 idtac.";
const SUM: &str = "Theorem sum : forall n, n + 0 = n.\nAdmitted.\n";
const PROOF_OF_SUM: &str = "induction n; simpl; auto.";

fn at_sum(proof: &str) -> Value {
    json!({ "challenge": SUM, "proof": proof })
}

/// Each differs from the others. Those at even places are right.
fn alternating(count: usize) -> Vec<Value> {
    let proof = |number| format!("(* {number} *) {}", [PROOF_OF_SUM, "reflexivity."][number % 2]);
    (0..count).map(|number| json!({ "label": number, "challenge": SUM, "proof": proof(number) })).collect()
}

/// Each line's reason, or else its verdict.
fn outcomes(lines: &[Value]) -> Vec<&str> {
    lines.iter().map(|line| line["reason"].as_str().or(line["verdict"].as_str()).unwrap()).collect()
}

fn message(line: &Value) -> &str {
    line["diagnostics"][0]["message"].as_str().unwrap_or_else(|| panic!("{line}"))
}

/// The URL of a way to a service that cuts each connection off once the service has sent a few lines.
async fn unreliable_way_to(url: &str) -> String {
    const BYTES: u64 = 3000;
    let (listener, service) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), url.replace("http://", ""));
    let own = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        loop {
            let (mut asking, mut answered) = listener.accept().await.unwrap().0.into_split();
            let (answering, mut asked) = TcpStream::connect(&service).await.unwrap().into_split();
            tokio::spawn(async move {
                let mut answering = answering.take(BYTES);
                tokio::select! {
                    _ = copy(&mut asking, &mut asked) => {}
                    _ = copy(&mut answering, &mut answered) => {}
                }
            });
        }
    });
    own
}
