//! Which steps have a worker's slots and memory. Beside the slots there is one seat for a guest.

use std::collections::HashMap;
use std::hash::Hash;

use bytesize::ByteSize;

/// Rocq takes about a third of this just to start.
const LEAST: ByteSize = ByteSize::mib(512);
/// A guest has a sixteenth of the worker's memory on top of it, and at least this.
const LEAST_FOR_A_GUEST: ByteSize = ByteSize::gib(1);

/// What a step needs in order to start.
#[derive(Clone, Copy)]
pub struct Need {
    pub memory: ByteSize,
    /// The most memory that it may have.
    pub limit: ByteSize,
    pub all_slots: bool,
}

#[derive(Clone, Copy)]
struct Seat {
    slots: usize,
    memory: ByteSize,
}

/// `K` tells one running step from another.
pub struct Seats<K> {
    all: Seat,
    taken: HashMap<K, Seat>,
    guest: Option<K>,
}

impl<K: Copy + Eq + Hash> Seats<K> {
    pub fn new(slots: usize, memory: ByteSize) -> Self {
        Self { all: Seat { slots, memory }, taken: HashMap::new(), guest: None }
    }

    fn free(&self) -> Seat {
        let less = |free: Seat, taken: &Seat| Seat {
            slots: free.slots - taken.slots,
            memory: free.memory - taken.memory,
        };
        self.taken.values().fold(self.all, less)
    }

    /// The most that a step could get now, if one can start at all.
    pub fn room(&self) -> Option<ByteSize> {
        let free = self.free();
        (free.slots > 0 && free.memory >= LEAST.min(self.all.memory)).then_some(free.memory)
    }

    pub fn is_empty(&self) -> bool {
        self.taken.is_empty()
    }

    /// Returns the step's memory, if there is room. It gets one slot's share where that is more than it needs and is
    /// free, since a step that outgrows its memory has to start again.
    pub fn take(&mut self, step: K, need: Need) -> Option<ByteSize> {
        let (free, share) = (self.free(), ByteSize(self.all.memory.as_u64() / self.all.slots as u64));
        let memory = need.memory.max(LEAST).max(share.min(free.memory)).min(need.limit).min(self.all.memory);
        let slots = if need.all_slots { self.all.slots } else { 1 };
        (slots <= free.slots && memory <= free.memory).then(|| {
            self.taken.insert(step, Seat { slots, memory });
            memory
        })
    }

    pub fn guest_memory(&self) -> ByteSize {
        ByteSize(self.all.memory.as_u64() / 16).max(LEAST_FOR_A_GUEST).min(self.all.memory)
    }

    pub fn guest(&self) -> Option<K> {
        self.guest
    }

    pub fn take_as_guest(&mut self, step: K) {
        self.guest = Some(step);
    }

    /// Moves the guest into a slot, if one is free.
    pub fn settle_guest(&mut self) {
        let memory = self.guest_memory();
        let fits = self.room().is_some_and(|room| room >= memory);
        self.taken.extend(self.guest.take_if(|_| fits).map(|guest| (guest, Seat { slots: 1, memory })));
    }

    pub fn leave(&mut self, step: K) {
        self.taken.remove(&step);
        self.guest.take_if(|guest| *guest == step);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn need(gib: u64) -> Need {
        Need { memory: ByteSize::gib(gib), limit: ByteSize::gib(32), all_slots: false }
    }

    #[test]
    fn a_large_step_has_no_room_until_its_memory_is_free() {
        let (mut seats, gib) = (Seats::new(4, ByteSize::gib(8)), |gib| Some(ByteSize::gib(gib)));
        assert_eq!([seats.take("small", need(0)), seats.take("large", need(7))], [gib(2), None]);
        seats.leave("small");
        assert_eq!(
            [seats.take("large", need(7)), seats.take("small", need(0)), seats.room()],
            [gib(7), gib(1), None]
        );
    }

    #[test]
    fn a_guest_gets_the_next_free_slot() {
        let mut seats = Seats::new(1, ByteSize::gib(8));
        seats.take("hog", need(8));
        seats.take_as_guest("newcomer");
        seats.settle_guest();
        assert_eq!(seats.guest(), Some("newcomer"));
        seats.leave("hog");
        seats.settle_guest();
        assert_eq!((seats.guest(), seats.room()), (None, None));
    }
}
