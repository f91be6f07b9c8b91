//! The queue in a real Postgres, with no server or worker around it.

use std::collections::BTreeMap;
use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_core::catalog::{Catalog, Layout};
use proofhouse_core::step::{InputSet, Limits, Step, StepKind, StepSpec};
use proofhouse_core::{
    AccountName, Checker, Claim, ClaimKind, Digest, Files, ImageId, Job, Policy, Progress, Purpose,
};
use proofhouse_rocq::toolchain::{RULES_RANK, rules};
use proofhouse_store::{Advance, Assignment, ClaimedStep, Database, NewSubmission, Room, Scope};

use super::{Cache, Storage};

pub const POLICY: Policy = Policy {
    lint: true,
    limits: Limits { time: Duration::from_hours(2), memory: ByteSize::gib(32) },
    catalog_limits: None,
    total_time: None,
    packs: false,
};

pub struct BareQueue {
    pub database: Database,
    pub storage: Storage,
}

impl BareQueue {
    pub fn image() -> ImageId {
        ImageId(Digest::of("no real image"))
    }

    pub async fn start() -> Self {
        Self::on(Storage::shared(Cache::Empty).await).await
    }

    pub async fn on(storage: Storage) -> Self {
        let database = Database::connect(&storage.url).await.unwrap();
        database.migrate().await.unwrap();
        let checker = Checker {
            image: Self::image(),
            image_name: "none".into(),
            rocq_version: "none".into(),
            rules: rules(),
            exporter: None,
            screen: None,
            confirmed_by: None,
        };
        database.register_checker(&checker).await.unwrap();
        database.activate_rules(rules(), RULES_RANK).await.unwrap();
        Self { database, storage }
    }

    /// A new submission, taken up by the caller.
    pub async fn submission(&self, account: &str) -> Assignment {
        self.submit(account, Purpose::Request).await;
        self.take().await
    }

    pub async fn submit(&self, account: &str, purpose: Purpose) {
        let catalog = Catalog::open(&super::repository("tests/controls/catalog")).unwrap();
        let harness = catalog.harness(&"numbers/facts".parse().unwrap(), &catalog.shared().unwrap()).unwrap();
        let claims =
            vec![Claim { statement: harness.statements[0].id.clone(), kind: ClaimKind::Proves, bound: None }];
        let job = Job {
            harness: harness.id,
            sources: harness.sources,
            binaries: Files::new(),
            obstacle: None,
            claims,
            targets: BTreeMap::new(),
            builds: Default::default(),
            files: Files::new(),
            layout: Layout::TopLevel,
            policy: POLICY,
        };
        let account: AccountName = account.parse().unwrap();
        let scope = if purpose == Purpose::Request { Scope::Account(account.clone()) } else { Scope::Public };
        self.database
            .submit(&NewSubmission { purpose, ..NewSubmission::upload(&account, &scope, &job) })
            .await
            .unwrap();
    }

    pub async fn take(&self) -> Assignment {
        let room = Room { per_account: u16::MAX.into(), is_crowded: false };
        self.database.take_submission(rules(), &[], room).await.unwrap().unwrap()
    }

    /// A step that does nothing, and has `number` as its argument.
    pub fn step(number: usize) -> Step {
        let spec = StepSpec::new(Self::image(), "", InputSet::default().id(), &[]);
        Step {
            spec: StepSpec { arguments: vec![number.to_string()], ..spec },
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
            .advance(
                of,
                &Advance {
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
        self.database.claim_step("worker", &[Self::image()], POLICY.limits.memory).await.unwrap()
    }
}
