//! The containers that outlast a step, and the warm processes in them.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use bytesize::ByteSize;
use lru::LruCache;
use proofhouse_core::ImageId;
use proofhouse_core::step::{Company, Limits};
use proofhouse_core::warm::WarmKey;
use tokio_util::task::TaskTracker;
use uuid::Uuid;

use crate::confinement::Confinement;
use crate::container::Container;
use crate::line::Orders;
use crate::protocol::Order;
use crate::{Budget, Docker, Home, LocalImage};

const LONGEST_IDLE: Duration = Duration::from_mins(10);
const LONGEST_WARMING: Duration = Duration::from_mins(1);
/// Each has a thread or two, which count against a step's processes.
const MAX_WARM_IN_A_CONTAINER: usize = 8;
/// Each account with challenges of its own has a kind. Only those that were used last keep idle containers.
const MAX_KINDS: usize = 32;
const REMEMBERED_KEYS: NonZeroUsize = NonZeroUsize::new(1000).unwrap();

/// Steps share a container only if they are of one kind.
type Kind = (ImageId, Company);

/// A container that is out of the pool, or in it.
pub(crate) struct Lent {
    pub container: Container,
    kind: Kind,
    since: Instant,
    _counted: Arc<()>,
}

struct Ahead {
    image: LocalImage,
    count: usize,
    memory: ByteSize,
}

struct State {
    /// The one that was used last is last.
    idle: Vec<Lent>,
    /// Each container of a kind has a clone, from before it starts.
    census: HashMap<Kind, Arc<()>>,
    ahead: HashMap<Kind, Ahead>,
    is_in_use: bool,
    /// By container, each with its bytes of memory.
    warm: LruCache<(Uuid, WarmKey), (u64, Orders)>,
    asked_for: LruCache<WarmKey, ()>,
    failures: LruCache<WarmKey, (Instant, Limits)>,
}

pub(crate) struct Pool {
    docker: Docker,
    home: Arc<Home>,
    budget: Budget,
    state: Mutex<State>,
    starting: TaskTracker,
}

impl Pool {
    pub fn new(docker: Docker, home: Arc<Home>, budget: Budget) -> Self {
        let state = State {
            idle: Vec::new(),
            census: HashMap::new(),
            ahead: HashMap::new(),
            is_in_use: false,
            warm: LruCache::unbounded(),
            asked_for: LruCache::new(REMEMBERED_KEYS),
            failures: LruCache::new(REMEMBERED_KEYS),
        };
        Self { docker, home, budget, state: Mutex::new(state), starting: TaskTracker::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn shares(&self, company: Company) -> bool {
        company != Company::Alone && self.budget.memory > ByteSize(0)
    }

    /// If it can, one that has the warm process `key`.
    pub async fn lend(
        self: &Arc<Self>,
        image: &LocalImage,
        company: Company,
        key: Option<WarmKey>,
        memory: ByteSize,
    ) -> Result<Lent> {
        let kind = (image.identity, company);
        loop {
            let Some(mut lent) = self.state().take_idle(kind, key) else { break };
            if lent.container.wakes_for(memory).await {
                return Ok(lent);
            }
            self.discard(lent).await;
        }
        let counted = self.state().count_in(kind);
        self.top_up();
        self.start(image, company, memory, counted).await
    }

    async fn start(
        &self,
        image: &LocalImage,
        company: Company,
        memory: ByteSize,
        counted: Arc<()>,
    ) -> Result<Lent> {
        let is_shared = self.shares(company);
        let memory = if is_shared { Container::room_for(memory) } else { memory };
        let confinement = Confinement { docker: &self.docker, home: &self.home, image, memory, is_shared };
        let container = Container::start(confinement).await?;
        Ok(Lent { container, kind: (image.identity, company), since: Instant::now(), _counted: counted })
    }

    /// `used` is the warm process that its step has asked for.
    pub async fn take_back(&self, mut lent: Lent, used: Option<WarmKey>) {
        if !lent.container.state.is_reusable || lent.container.scratch.clear_own().is_err() {
            return self.discard(lent).await;
        }
        let mut state = self.state();
        state.note_warm(&lent.container, used);
        state.trim(lent.container.id, self.budget.memory);
        state.idle.push(Lent { since: Instant::now(), ..lent });
    }

    async fn discard(&self, mut lent: Lent) {
        lent.container.state.warm.clear();
        self.state().note_warm(&lent.container, None);
        lent.container.remove().await;
    }

    pub fn warm_keys(&self) -> Vec<WarmKey> {
        self.state().warm.iter().map(|((_, key), _)| *key).collect()
    }

    /// For starting the warm process of a step that has `limits`. `None` if it is too soon, or has lately failed with no less.
    pub fn limits_to_warm(&self, key: WarmKey, limits: Limits) -> Option<Limits> {
        if self.budget.is_for_one_run {
            self.state().asked_for.put(key, ())?;
        }
        // A step with little time has the most need of one.
        let own = Limits { time: LONGEST_WARMING, memory: limits.memory.min(self.budget.memory) };
        let is_hopeless =
            |(at, tried): &(Instant, Limits)| at.elapsed() < LONGEST_IDLE && own.memory <= tried.memory;
        (!self.state().failures.get(&key).is_some_and(is_hopeless)).then_some(own)
    }

    pub fn note_failure(&self, key: WarmKey, limits: Limits) {
        self.state().failures.put(key, (Instant::now(), limits));
    }

    /// Once it is in use, there is a container for each entry of `companies`, needed or not.
    pub fn keep_ahead(&self, image: &LocalImage, companies: &[Company], memory: ByteSize) {
        for company in companies.iter().filter(|company| self.shares(**company)) {
            let count = companies.iter().filter(|other| *other == company).count();
            self.state()
                .ahead
                .insert((image.identity, *company), Ahead { image: image.clone(), count, memory });
        }
    }

    /// At least one is started, whether or not it is kept.
    pub async fn start_ahead(self: &Arc<Self>, image: &LocalImage) -> Result<()> {
        let kind = self.state().ahead.iter().next().map(|((_, company), ahead)| (*company, ahead.memory));
        let (company, memory) = kind.unwrap_or((Company::Alone, ByteSize::gib(1)));
        let first = self.lend(image, company, None, memory).await?;
        self.take_back(first, None).await;
        self.starting.close();
        self.starting.wait().await;
        Ok(())
    }

    fn top_up(self: &Arc<Self>) {
        let State { ahead, census, is_in_use: true, .. } = &mut *self.state() else { return };
        census.retain(|_, counter| Arc::strong_count(counter) > 1);
        for (&(identity, company), Ahead { image, count, memory }) in ahead.iter() {
            let counter = census.entry((identity, company)).or_default();
            while Arc::strong_count(counter) <= *count {
                let (pool, image, memory, counted) = (self.clone(), image.clone(), *memory, counter.clone());
                self.starting.spawn(async move {
                    match pool.start(&image, company, memory, counted).await {
                        Ok(lent) => pool.take_back(lent, None).await,
                        Err(error) => tracing::warn!("cannot start a container ahead of need: {error:#}"),
                    }
                });
            }
        }
    }

    /// Removes the containers that have long been idle, and starts those that are to be there.
    pub async fn tend(self: &Arc<Self>) {
        loop {
            let Some(spare) = self.state().take_spare() else { break };
            self.discard(spare).await;
        }
        self.top_up();
    }

    /// Idle containers hold on to files that the cache may have given up.
    pub async fn remove_idle(&self) {
        let idle = std::mem::take(&mut self.state().idle);
        futures::future::join_all(idle.into_iter().map(|lent| self.discard(lent))).await;
    }

    /// For when no step runs any more.
    pub async fn close(&self) {
        self.state().ahead.clear();
        self.starting.close();
        self.starting.wait().await;
        self.remove_idle().await;
    }
}

impl State {
    fn count_in(&mut self, kind: Kind) -> Arc<()> {
        self.is_in_use = true;
        self.census.entry(kind).or_default().clone()
    }

    fn take_idle(&mut self, kind: Kind, key: Option<WarmKey>) -> Option<Lent> {
        let is_warm = |lent: &Lent| key.is_some_and(|key| self.warm.contains(&(lent.container.id, key)));
        let of_the_kind = self.idle.iter().enumerate().filter(|(_, lent)| lent.kind == kind);
        let (place, _) = of_the_kind.max_by_key(|(_, lent)| is_warm(lent))?;
        Some(self.idle.remove(place))
    }

    fn take_spare(&mut self) -> Option<Lent> {
        let kinds = HashSet::<_>::from_iter(self.idle.iter().map(|lent| lent.kind));
        let is_spare = |Lent { kind, since, .. }: &Lent| {
            let idle = self.idle.iter().filter(|other| other.kind == *kind).count();
            (since.elapsed() > LONGEST_IDLE || kinds.len() > MAX_KINDS)
                && idle > self.ahead.get(kind).map_or(0, |ahead| ahead.count)
        };
        let place = self.idle.iter().position(is_spare)?;
        Some(self.idle.remove(place))
    }

    fn warm_in(&self, container: Uuid) -> Vec<(Uuid, WarmKey)> {
        self.warm.iter().map(|(place, _)| *place).filter(|(id, _)| *id == container).collect()
    }

    fn note_warm(&mut self, container: &Container, used: Option<WarmKey>) {
        for gone in self.warm_in(container.id).into_iter().filter(|(_, key)| !container.has(*key)) {
            self.warm.pop(&gone);
        }
        for &(key, bytes) in &container.state.warm {
            if used == Some(key) || !self.warm.contains(&(container.id, key)) {
                self.warm.put((container.id, key), (bytes, container.orders()));
            }
        }
    }

    /// Ends the warm processes that were used longest ago.
    fn trim(&mut self, container: Uuid, budget: ByteSize) {
        for place in self.warm_in(container).into_iter().skip(MAX_WARM_IN_A_CONTAINER) {
            self.forget(place);
        }
        while ByteSize(self.warm.iter().map(|(_, (bytes, _))| bytes).sum()) > budget
            && let Some((&oldest, _)) = self.warm.peek_lru()
        {
            self.forget(oldest);
        }
    }

    fn forget(&mut self, place: (Uuid, WarmKey)) {
        self.warm.pop(&place).iter().for_each(|(_, orders)| orders.send(Order::Forget(place.1)));
    }
}
