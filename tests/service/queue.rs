//! The queue's promises, on its own.

use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_core::step::{Ending, Outcome, Step};
use proofhouse_core::warm::{Warm, WarmKey};
use proofhouse_core::{Command, Digest, EngineName, ImageId, Judgement, Purpose, Report, Rules, Verdict};
use proofhouse_queue::{Offer, StepState, WorkerInfo};
use proofhouse_store::{Conclusion, Room};

use crate::support::bare_queue::{BareQueue, offer};

fn succeeded(output: &str) -> Outcome {
    Ending::Succeeded { outputs: [("vo".into(), Digest::of(output))].into() }.into()
}

#[tokio::test]
async fn only_the_holder_of_the_current_lease_writes_a_result() {
    let queue = BareQueue::start().await;
    let stale_driver = queue.submission("prover").await;
    let step = BareQueue::step(0);
    queue.enqueue(&stale_driver, std::slice::from_ref(&step)).await;
    let stale = queue.claim().await.unwrap();
    assert!(queue.claim().await.is_none());

    queue.database.queue.expire_leases().await.unwrap();
    let current = queue.claim().await.unwrap();
    assert!(!queue.database.queue.finish_step(&stale, &succeeded("late")).await.unwrap());
    assert!(queue.database.queue.finish_step(&current, &succeeded("first")).await.unwrap());
    assert!(!queue.database.queue.finish_step(&current, &succeeded("second")).await.unwrap());
    let cached =
        queue.database.queue.cached_steps(&stale_driver.driver.scope, &[step.spec.key()]).await.unwrap();
    assert_eq!(cached[&step.spec.key()], succeeded("first"));

    let driver = queue.take().await;
    let conclusion = |judgement| Conclusion {
        report: Report { judgements: vec![judgement], ..Report::default() },
        ..Conclusion::default()
    };
    assert!(
        !queue
            .database
            .conclude(
                &stale_driver,
                &conclusion(Judgement::Accepted {
                    axioms: vec![],
                    universe_constraints: vec![],
                    library: vec![]
                })
            )
            .await
            .unwrap()
    );
    assert!(queue.database.conclude(&driver, &conclusion(Judgement::error("current"))).await.unwrap());
    assert_eq!(
        queue.database.submission(driver.driver.submission).await.unwrap().unwrap().results[0].verdict,
        Some(Verdict::Error)
    );
}

#[tokio::test]
async fn a_step_that_keeps_losing_its_worker_is_given_up() {
    let queue = BareQueue::start().await;
    queue.enqueue(&queue.submission("prover").await, &[BareQueue::step(0)]).await;
    let mut tries = Vec::new();
    while let Some(step) = queue.claim().await {
        tries.push(step.id);
        assert!(tries.len() < 10);
        queue.database.queue.expire_leases().await.unwrap();
    }
    let ended = &queue.database.queue.step_states(&tries, Duration::ZERO).await.unwrap()[&tries[0]].1;
    assert!(
        tries.len() > 1 && matches!(ended, StepState::Ended(Outcome { ending: Ending::Broken { .. }, .. })),
        "{ended:?}"
    );
}

#[tokio::test]
async fn the_longest_path_goes_first_and_no_account_starves_another() {
    let queue = BareQueue::start().await;
    let step = |number| Step { remaining: Duration::from_secs(number), ..BareQueue::step(number as usize) };
    let number = async || queue.claim().await.unwrap().subject;
    queue.enqueue(&queue.submission("large").await, &[10, 40, 20, 30].map(step)).await;
    assert_eq!(number().await, "40");
    queue.enqueue(&queue.submission("small").await, &[step(1)]).await;
    assert_eq!([number().await, number().await, number().await], ["1", "30", "20"]);
}

#[tokio::test]
async fn a_worker_gets_only_steps_that_it_has_the_image_and_the_memory_for() {
    let queue = BareQueue::start().await;
    let step = Step { expected_memory: ByteSize::gib(8), ..BareQueue::step(0) };
    let image = step.spec.image;
    queue.enqueue(&queue.submission("prover").await, &[step]).await;
    let can_claim = async |images: &[ImageId], gib| {
        let offered = Vec::from_iter(images.iter().map(|image| image.with_program(None)));
        queue
            .database
            .queue
            .claim_step(Offer { memory: ByteSize::gib(gib), ..offer(&offered) })
            .await
            .unwrap()
            .is_some()
    };
    assert_eq!(
        [can_claim(&[], 8).await, can_claim(&[image], 7).await, can_claim(&[image], 8).await],
        [false, false, true]
    );
}

#[tokio::test]
async fn each_author_of_pull_requests_gets_a_share_and_sweeps_come_last() {
    let queue = BareQueue::start().await;
    let step = |number| Step { remaining: Duration::from_secs(number), ..BareQueue::step(number as usize) };
    let number = async || queue.claim().await.unwrap().subject;
    queue.submit("large", Purpose::PullRequest).await;
    queue.enqueue(&queue.take().await, &[30, 20].map(step)).await;
    assert_eq!(number().await, "30");
    for (account, purpose, number) in [("large", Purpose::Sweep, 90), ("small", Purpose::PullRequest, 1)] {
        queue.submit(account, purpose).await;
        queue.enqueue(&queue.take().await, &[step(number)]).await;
    }
    assert_eq!([number().await, number().await, number().await], ["1", "20", "90"]);
}

#[tokio::test]
async fn a_step_that_two_accounts_share_does_not_wait_behind_the_backlog_of_the_first() {
    let queue = BareQueue::start().await;
    let step = |number| Step { remaining: Duration::from_secs(number), ..BareQueue::step(number as usize) };
    for (account, numbers) in [("large", &[30, 20, 1][..]), ("small", &[1])] {
        queue.submit(account, Purpose::PullRequest).await;
        queue.enqueue(&queue.take().await, &Vec::from_iter(numbers.iter().copied().map(step))).await;
    }
    // Neither has a step running, so either may go first.
    let mut first_two = [queue.claim().await.unwrap().subject, queue.claim().await.unwrap().subject];
    first_two.sort();
    assert_eq!(first_two, ["1", "30"]);
}

#[tokio::test]
async fn a_newcomers_submission_is_taken_up_before_anothers_backlog_and_before_a_sweep() {
    let queue = BareQueue::start().await;
    queue.submit("service", Purpose::Sweep).await;
    for account in ["busy", "busy", "busy", "new"] {
        queue.submit(account, Purpose::Request).await;
    }
    for scope in ["account:busy", "account:new", "account:busy", "account:busy", "public"] {
        assert_eq!(queue.take().await.driver.scope.to_string(), scope);
    }
}

#[tokio::test]
async fn a_failure_stands_for_its_submission_under_a_new_driver_and_for_no_other() {
    let queue = BareQueue::start().await;
    let (driver, step) = (queue.submission("prover").await, [BareQueue::step(0)]);
    queue.enqueue(&driver, &step).await;
    queue.database.queue.finish_step(&queue.claim().await.unwrap(), &Ending::TimeLimit.into()).await.unwrap();
    queue.database.hand_back(&driver).await.unwrap();
    queue.enqueue(&queue.take().await, &step).await;
    assert!(queue.claim().await.is_none());
    queue.enqueue(&queue.submission("prover").await, &step).await;
    assert!(queue.claim().await.is_some());
}

#[tokio::test]
async fn a_step_of_our_kernel_goes_only_to_a_worker_with_its_rules() {
    let (queue, mut step) = (BareQueue::start().await, BareQueue::step(0));
    let rules = Rules(Digest::of("rules"));
    step.spec.commands.push(Command::own(rules));
    queue.enqueue(&queue.submission("prover").await, &[step]).await;
    let is_given_to = async |rules| {
        let offered = [None, Some(rules)].map(|rules| BareQueue::image().with_program(rules));
        queue.database.queue.claim_step(offer(&offered)).await.unwrap().is_some()
    };
    assert_eq!([is_given_to(Rules(Digest::of("other"))).await, is_given_to(rules).await], [false, true]);
}

#[tokio::test]
async fn a_worker_with_outdated_rules_of_an_engine_takes_no_submission() {
    let (queue, engine) = (BareQueue::start().await, EngineName::new("another"));
    let [older, newer] = ["older", "newer"].map(|name| Rules(Digest::of(name)));
    queue.database.activate_rules(&engine, newer, 2).await.unwrap();
    queue.submit("prover", Purpose::Request).await;
    let take = async |own| {
        let room = Room { per_account: 1, is_crowded: false };
        queue.database.take_submission(&[(engine.clone(), own)], room).await.unwrap().is_some()
    };
    assert_eq!([take(older).await, take(newer).await], [false, true]);
}

#[tokio::test]
async fn a_worker_of_the_last_release_gets_no_step_which_it_could_not_read() {
    let queue = BareQueue::start().await;
    queue.enqueue(&queue.submission("prover").await, &[BareQueue::step(0)]).await;
    let as_it_offers = [BareQueue::image()];
    assert!(queue.database.queue.claim_step(offer(&as_it_offers)).await.unwrap().is_none());
    assert!(queue.claim().await.is_some());
}

#[tokio::test]
async fn a_step_is_first_left_to_a_worker_that_has_its_warm_process() {
    let queue = BareQueue::start().await;
    let steps = [0, 1, 2].map(|number| {
        let mut step = BareQueue::step(number);
        let warm = Warm {
            program: "warm".into(),
            arguments: vec![(number / 2).to_string()],
            inputs: step.spec.inputs,
        };
        step.spec.commands.push(Command { warm: Some(warm), ..Command::named("plain") });
        step
    });
    let (held, other) = (steps[0].spec.warm().unwrap().0, steps[2].spec.warm().unwrap().0);
    let holder =
        WorkerInfo { id: Default::default(), name: "holder".into(), slots: 1, memory: ByteSize::gib(1) };
    queue.enqueue(&queue.submission("prover").await, &steps).await;
    queue.database.queue.heartbeat(&holder, &[], &[held]).await.unwrap();
    let (database, images) =
        (sqlx::PgPool::connect(&queue.storage.url).await.unwrap(), [BareQueue::image().with_program(None)]);
    let claimed = async |warm: &[WarmKey]| {
        let step = queue.database.queue.claim_step(Offer { warm, ..offer(&images) }).await.unwrap();
        Some(step?.spec.warm().unwrap().0)
    };

    sqlx::raw_sql("UPDATE steps SET used_at = 'infinity'").execute(&database).await.unwrap();
    assert_eq!(
        [claimed(&[]).await, claimed(&[]).await, claimed(&[held]).await],
        [Some(other), None, Some(held)]
    );
    sqlx::raw_sql("UPDATE steps SET used_at = now() - interval '1 s'").execute(&database).await.unwrap();
    assert_eq!(claimed(&[]).await, Some(held));
}
