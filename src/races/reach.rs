//! Which nodes of a growing graph reach which, in constant memory and constant time for each edge.
//!
//! Vector clocks need an entry for each chain of tasks, and an app has thousands of chains. So each
//! node keeps one bit for each of the nodes just before it instead, and anything older than that
//! horizon counts as reaching it. The error can only hide a race, never invent one.

/// How many earlier nodes a node has bits for, to within a word.
pub(super) const HORIZON: usize = 1 << 14;
const WORDS: usize = HORIZON / 64;

/// Nodes are numbered from 0, and an edge leads to the newest one.
#[derive(Default)]
pub(super) struct Reach {
    /// A ring. In each set, the first word is the one that holds the node's own bit.
    sets: Vec<Vec<u64>>,
    count: usize,
}

impl Reach {
    /// Adds a node that only reaches itself.
    pub fn add(&mut self) -> usize {
        let node = self.count;
        self.count += 1;
        if node < HORIZON {
            self.sets.push(Vec::new());
        }
        let set = &mut self.sets[node % HORIZON];
        set.clear();
        set.resize(WORDS.min(node / 64 + 1), 0);
        set[0] = 1 << (node % 64);
        node
    }

    /// Whether the ring still has a node's set.
    pub fn holds(&self, node: usize) -> bool {
        node + HORIZON >= self.count
    }

    /// Adds an edge from an earlier node to the newest.
    pub fn link(&mut self, from: usize) {
        let to = self.count - 1;
        let distance = to / 64 - from / 64;
        if distance < WORDS
            && let Ok([new, old]) = self.sets.get_disjoint_mut([to % HORIZON, from % HORIZON])
        {
            new[distance..]
                .iter_mut()
                .zip(old)
                .for_each(|(new, old)| *new |= *old);
        }
    }

    pub fn reaches(&self, from: usize, to: usize) -> bool {
        from <= to && {
            let word = self.sets[to % HORIZON].get(to / 64 - from / 64);
            !self.holds(to) || word.is_none_or(|word| word >> (from % 64) & 1 == 1)
        }
    }
}
