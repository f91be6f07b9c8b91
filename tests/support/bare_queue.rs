//! The queue in a real Postgres, with no server or worker around it.

use std::collections::BTreeMap;
use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_catalog::upstream::{Catalog, Served};
use proofhouse_core::engine::Engine;
use proofhouse_core::format::Harness;
use proofhouse_core::step::{InputSet, Limits, Step, StepKind, StepSpec};
use proofhouse_core::upload::{Contents, Request, Sent};
use proofhouse_core::{
    AccountName, BlobLost, Command, Digest, ImageId, Policy, Progress, Purpose, Toolchain,
};
use proofhouse_queue::{Advance, ClaimedStep, Offer, Scope};
use proofhouse_rocq::Rocq;
use proofhouse_store::{Assignment, Database, NewSubmission, Room};

use super::{Cache, Storage};

pub const POLICY: Policy = Policy {
    lint: true,
    limits: Limits { time: Duration::from_hours(2), memory: ByteSize::gib(32) },
    catalog_limits: None,
    total_time: None,
    packs: false,
};

/// For an upload that has no file which a format reads.
pub struct Nothing;

#[async_trait::async_trait]
impl Contents for Nothing {
    async fn read(&self, blob: Digest) -> anyhow::Result<Vec<u8>> {
        Err(BlobLost(blob).into())
    }
}

pub struct BareQueue {
    pub database: Database,
    pub storage: Storage,
}

impl BareQueue {
    pub fn image() -> ImageId {
        ImageId(Digest::of("no real image"))
    }

    pub fn toolchain<E: Engine>() -> Toolchain {
        Toolchain {
            engine: E::NAME,
            image: Self::image(),
            image_name: "none".into(),
            rules: E::about().rules,
            confirmed_by: None,
            facts: BTreeMap::new(),
        }
    }

    pub async fn start() -> Self {
        Self::on(Storage::shared(Cache::Empty).await).await
    }

    pub async fn on(storage: Storage) -> Self {
        let database = Database::connect(&storage.url).await.unwrap();
        database.migrate().await.unwrap();
        let digest = Digest::of("its share of a basis");
        database.register_toolchain(&Self::toolchain::<Rocq>(), digest, Rocq::about().rank).await.unwrap();
        Self { database, storage }
    }

    /// A new submission, taken up by the caller.
    pub async fn submission(&self, account: &str) -> Assignment {
        self.submit(account, Purpose::Request).await;
        self.take().await
    }

    pub async fn submit(&self, account: &str, purpose: Purpose) {
        self.submit_proof(account, purpose, "").await
    }

    pub async fn submit_proof(&self, account: &str, purpose: Purpose, proof: &str) {
        let catalog = Catalog::open(&super::repository("tests/controls/catalog")).unwrap();
        let harness = Served::in_catalog(&catalog, &"numbers/facts".parse().unwrap()).unwrap();
        let request =
            Request { statements: [harness.statements()[0].id.clone()].into(), ..Request::default() };
        let files = &[("Proof.v".into(), Digest::of(proof))].into();
        let job = harness.place(&request, Sent { files, contents: &Nothing }, POLICY).await.unwrap();
        let account: AccountName = account.parse().unwrap();
        let scope = if purpose == Purpose::Request { Scope::Account(account.clone()) } else { Scope::Public };
        self.database
            .submit(&NewSubmission {
                purpose,
                ..NewSubmission::upload(&account, &scope, &job, proofhouse_catalog::filing(&job).unwrap())
            })
            .await
            .unwrap();
    }

    pub async fn take(&self) -> Assignment {
        let room = Room { per_account: u16::MAX.into(), is_crowded: false };
        self.database.take_submission(&[], room).await.unwrap().unwrap()
    }

    /// A step that does nothing, and has `number` as its argument.
    pub fn step(number: usize) -> Step {
        let spec = StepSpec::new(
            Self::image(),
            [Command::named("true").with([number.to_string()])],
            InputSet::default().id(),
            &[],
        );
        Step {
            spec,
            kind: StepKind::Compile,
            subject: number.to_string(),
            remaining: Duration::ZERO,
            expected_memory: ByteSize(0),
        }
    }

    pub async fn enqueue(&self, of: &Assignment, steps: &[Step]) {
        let steps = Vec::from_iter(steps.iter().map(|step| (step.spec.key(), step, step.expected_memory)));
        let inputs = [(InputSet::default().id(), InputSet::default())];
        let queued = self
            .database
            .queue
            .advance(
                &of.driver,
                &Advance {
                    policy: &POLICY,
                    progress: Progress::default(),
                    remaining: Duration::ZERO,
                    steps: &steps,
                    inputs: &inputs,
                },
            )
            .await;
        assert_eq!(queued.unwrap().len(), steps.len());
    }

    pub async fn claim(&self) -> Option<ClaimedStep> {
        self.database.queue.claim_step(offer(&[Self::image().with_program(None)])).await.unwrap()
    }
}

/// Of a worker that has room for any step, and nothing warm.
pub fn offer(images: &[ImageId]) -> Offer<'_> {
    Offer { worker: "worker", images, warm: &[], memory: POLICY.limits.memory }
}
