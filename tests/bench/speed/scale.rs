//! Graphs and clusters larger than this machine could really check, with simulated step times.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use proofhouse_core::step::StepSpec;
use proofhouse_store::{Blobs, Database};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::cost::Cost;
use crate::simulation::{SimulatedWorker, checked_by};
use crate::support::{Cluster, Process, Tree};
use crate::workloads::verdict;
use crate::{Target, median, row, times_as_long};

const SLOTS: usize = 64;
const LIBRARY: &str = "Controls.Proofs.numbers.facts.lib";
/// What a re-check or a judging takes before it looks at any file.
const LOADING: Duration = Duration::from_millis(200);
/// A re-check's time, as a share of its files' compile time: about what it is for stdpp and Flocq.
const RECHECK_SHARE: f64 = 0.08;

/// Layers of files that each need three of the layer before, and one proof that needs the last layer.
struct Graph {
    width: usize,
    needs: Vec<Vec<usize>>,
}

impl Graph {
    fn new(layers: usize, width: usize, random: &mut StdRng) -> Self {
        let needs = (0..layers * width).map(|file| match file.checked_sub(width) {
            None => Vec::new(),
            Some(above) => vec![
                above,
                above / width * width + random.random_range(0..width),
                above / width * width + random.random_range(0..width),
            ],
        });
        Self { width, needs: needs.collect() }
    }

    /// `filler` gives the rest of each file's text.
    fn tree(&self, filler: impl Fn(usize) -> String) -> Tree {
        let require = |files: &[usize]| {
            String::from_iter(files.iter().map(|file| format!("From {LIBRARY} Require F{file}.\n")))
        };
        let source = |(file, needs): (usize, &Vec<usize>)| {
            (format!("proofs/numbers/facts/lib/F{file}.v"), (require(needs) + &filler(file)).into())
        };
        let last_layer = Vec::from_iter(self.needs.len() - self.width..self.needs.len());
        Tree(self.needs.iter().enumerate().map(source).collect())
            .with("proofs/numbers/facts/power_of_two/Proof.v", require(&last_layer))
            .with("proofs/numbers/facts/power_of_two/proof.yaml", "proves: numbers/facts/power_of_two")
    }

    fn critical_path(&self, times: &[Duration]) -> Duration {
        let mut ends: Vec<Duration> = Vec::new();
        for (needs, time) in self.needs.iter().zip(times) {
            ends.push(needs.iter().map(|need| ends[*need]).max().unwrap_or_default() + *time);
        }
        ends.into_iter().max().unwrap()
    }
}

/// A real server, whose image is known, and the means to add a simulated worker to it.
pub async fn cluster() -> (Cluster, Database, Blobs) {
    let cluster = Cluster::on(crate::support::Storage::durable().await, Vec::new()).await;
    drop(cluster.worker("real").await);
    let database = Database::connect(&cluster.storage.url).await.unwrap();
    let blobs = Blobs::in_folder(&cluster.storage.folder.path().join("blobs")).unwrap();
    (cluster, database, blobs)
}

pub async fn many_slots() {
    let mut random = StdRng::seed_from_u64(0);
    let graph = Graph::new(13, 200, &mut random);
    // Pareto times: most files are quick, and a few take a hundred times as long.
    let times = Vec::from_iter(
        graph
            .needs
            .iter()
            .map(|_| Duration::from_secs_f64((0.3 * random.random::<f64>().powf(-1.0 / 1.5)).min(30.0))),
    );
    // A file's size gives its time only to within a factor of two.
    let sizes =
        Vec::from_iter(times.iter().map(|time| {
            (time.as_secs_f64() * 12_500.0 * 2_f64.powf(random.random_range(-1.0..1.0))) as usize
        }));
    let critical_path = graph.critical_path(&times) + 2 * LOADING;

    let work = Arc::new(Mutex::new(Duration::ZERO));
    let counted = work.clone();
    let duration_of = move |spec: &StepSpec| {
        let file = |argument: &String| argument.rsplit('.').next()?.strip_prefix('F')?.parse::<usize>().ok();
        let named = checked_by(spec).unwrap_or_else(|| {
            let words = spec.commands.iter().flat_map(|command| &command.arguments);
            words.filter_map(|word| Some(word.strip_suffix(".v")?.replace('/', "."))).collect()
        });
        let of_files: Duration = named.iter().filter_map(file).map(|file| times[file]).sum();
        let duration = if spec.outputs.contains_key("vo") {
            of_files.max(LOADING)
        } else {
            LOADING + of_files.mul_f64(RECHECK_SHARE)
        };
        *counted.lock().unwrap() += duration;
        duration
    };
    let (cluster, database, blobs) = cluster().await;
    let worker = SimulatedWorker::start(&database, blobs, SLOTS, duration_of, |_| false).await;
    verdict(&cluster.client, &Graph::new(1, 1, &mut random).tree(|_| String::new())).await;
    for (version, known) in [(1, "sizes"), (2, "measured times")] {
        *work.lock().unwrap() = Duration::ZERO;
        let (Cost { wall: time, .. }, _) = verdict(
            &cluster.client,
            &graph.tree(|file| format!("(* {version}{} *)", " ".repeat(sizes[file]))),
        )
        .await;
        let per_slot = *work.lock().unwrap() / SLOTS as u32;
        let measure = format!(
            "{SLOTS} simulated slots, planned from {known} (work per slot {per_slot:.1?}, critical path {critical_path:.1?})"
        );
        times_as_long(&measure, time, per_slot.max(critical_path), Target::AtMost(1.1));
    }
    worker.stop().await;
}

pub async fn cached_graph() {
    let (small, ..) = settle(30).await;
    let (large, server, worker) = settle(300).await;
    times_as_long("a cached graph of 15,000 files, to one of 1,500", large, small, Target::AtMost(12.0));
    row("the server's peak memory meanwhile, in MiB", "-", "-", server, Target::AtMost(300.0));
    row("the worker's peak memory meanwhile, in MiB", "-", "-", worker, Target::AtMost(300.0));
}

/// How long real processes take over a graph that is all cached, and their peak memory.
async fn settle(layers: usize) -> (Duration, f64, f64) {
    let tree = Graph::new(layers, 50, &mut StdRng::seed_from_u64(0)).tree(|file| format!("(* {file} *)"));
    let (cluster, database, blobs) = cluster().await;
    let simulated = SimulatedWorker::start(&database, blobs, SLOTS, |_| Duration::ZERO, |_| false).await;
    verdict(&cluster.client, &tree).await;
    simulated.stop().await;

    let worker = cluster.worker("real").await;
    let mut times = Vec::new();
    for _ in 0..5 {
        let (Cost { wall: time, .. }, submission) = verdict(&cluster.client, &tree).await;
        assert_eq!(submission["steps"]["cached"], submission["steps"]["total"]);
        times.push(time);
    }
    (median(times), peak_mebibytes(&cluster.server), peak_mebibytes(&worker))
}

pub fn peak_mebibytes(process: &Process) -> f64 {
    mebibytes(process.id(), "VmHWM")
}

pub fn mebibytes(process: u32, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let kibibytes: f64 =
        status.split_once(field).unwrap().1.split_whitespace().nth(1).unwrap().parse().unwrap();
    (kibibytes / 1024.0).round()
}
