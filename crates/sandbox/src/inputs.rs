//! From the id of a step's inputs to the list of its files.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use lru::LruCache;
use proofhouse_core::step::{InputSet, InputsId};

use crate::Storage;

const REMEMBERED_SETS: NonZeroUsize = NonZeroUsize::new(30_000).unwrap();

pub struct InputSets {
    known: Mutex<LruCache<InputsId, Arc<InputSet>>>,
}

impl InputSets {
    pub fn new() -> Self {
        Self { known: Mutex::new(LruCache::new(REMEMBERED_SETS)) }
    }

    /// Every set that `root` reaches, once each. Only sets that are new to this worker cost a query.
    pub async fn files(&self, storage: &impl Storage, root: InputsId) -> Result<Vec<Arc<InputSet>>> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut sets, mut seen, mut to_visit, mut missing) =
            (Vec::new(), HashSet::from([root]), vec![root], Vec::new());
        let mut fetched: Vec<Arc<InputSet>> = Vec::new();
        loop {
            if let Some(set) = fetched.pop() {
                to_visit.extend(set.includes.iter().filter(|id| seen.insert(**id)));
                sets.push(set);
            } else if let Some(id) = to_visit.pop() {
                match known().get(&id) {
                    Some(set) => fetched.push(set.clone()),
                    None => missing.push(id),
                }
            } else if missing.is_empty() {
                return Ok(sets);
            } else {
                for (id, set) in storage.input_sets(&missing).await? {
                    ensure!(set.id() == id, "a stored set of inputs does not match its id");
                    let set = Arc::new(set);
                    known().put(id, set.clone());
                    fetched.push(set);
                }
                ensure!(fetched.len() == std::mem::take(&mut missing).len(), "a set of inputs is not stored");
            }
        }
    }
}
