//! Happens-before, by Android's rules, built in one pass over a history.
//!
//! A node is a point at which a task can be ordered with another. Two rules depend on the order
//! itself: a looper's task that has affected another has ended before it, and messages keep the
//! order of their posts. So each node carries the few tasks and posts in its past for which that is
//! still open, and the rules are applied when such a node reaches their queue.
//!
//! A lock orders nothing by itself: who took it first is one more race.

use rustc_hash::FxHashMap;

use super::history::{At, History, What};
use super::reach::{HORIZON, Reach};
use super::sighting::{FRONT, Role, Step};
use super::source::Source;
use crate::trace::NameId;

/// How many open tasks, open posts or releases of one object are remembered; the newest are.
const REMEMBERED: usize = 32;

pub(super) type Node = usize;

/// An event, and a later one of another task that must follow it.
pub(super) type Edge = (At, At);

/// Whether the user's separate gestures keep their recorded order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inputs {
    AsRecorded,
    InAnyOrder,
}

/// What is in a node's past but may not have ended there.
#[derive(Clone, Default)]
struct Open {
    tasks: Vec<usize>,
    /// The tasks that were posted.
    posted: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    node: Node,
    end: Option<Node>,
    /// The node of the post that queued it.
    posted: Option<Node>,
    /// The step at which it woke, while it has done nothing else since.
    woke: Option<At>,
}

pub(super) struct Order<'h> {
    history: &'h History<'h>,
    inputs: Inputs,
    reach: Reach,
    /// For each node: its event, and the next node of its task.
    nodes: Vec<(At, Option<Node>)>,
    /// A ring, like the sets of `reach`.
    open: Vec<Open>,
    tasks: Vec<Progress>,
    posts: Vec<Node>,
    /// The posts that each event makes.
    posts_at: FxHashMap<At, Vec<usize>>,
    /// For a task that has been posted: those that it stands for.
    ahead: FxHashMap<usize, Vec<usize>>,
    releases: FxHashMap<(i64, bool), Vec<Node>>,
    last_of: FxHashMap<Source, usize>,
    last_input: Option<usize>,
    /// The end of the last job or thread, and of the last that the app did not submit itself.
    last_job: [Option<Node>; 2],
    last_run: FxHashMap<NameId, usize>,
    /// Calls to the system that it has not answered yet, by the source of the answer.
    calls: FxHashMap<Source, Vec<Node>>,
    /// By looper: what has ended there since its last frame.
    undrawn: FxHashMap<i64, Vec<Node>>,
    edges: Vec<Edge>,
}

fn keep_newest(items: &mut Vec<usize>) {
    items.drain(..items.len().saturating_sub(REMEMBERED));
}

impl<'h> Order<'h> {
    pub fn new(history: &'h History<'h>, inputs: Inputs) -> Self {
        let mut posts_at: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (number, post) in history.posts.iter().enumerate() {
            if post.task.is_some() {
                posts_at.entry(post.at).or_default().push(number);
            }
        }
        Self {
            history,
            inputs,
            reach: Reach::default(),
            nodes: Vec::new(),
            open: Vec::new(),
            tasks: vec![Progress::default(); history.tasks.len()],
            posts: vec![0; history.posts.len()],
            posts_at,
            ahead: FxHashMap::default(),
            releases: FxHashMap::default(),
            last_of: FxHashMap::default(),
            last_input: None,
            last_job: [None; 2],
            last_run: FxHashMap::default(),
            calls: FxHashMap::default(),
            undrawn: FxHashMap::default(),
            edges: Vec::new(),
        }
    }

    /// The edges, by their later event, and whether some nodes were beyond each other's horizon.
    pub fn finish(mut self) -> (Vec<Edge>, bool) {
        self.edges.sort_unstable_by_key(|&(from, to)| (to, from));
        self.edges.dedup();
        (self.edges, self.nodes.len() > HORIZON)
    }

    /// The node that a task has last passed.
    pub fn node(&self, task: usize) -> Node {
        self.tasks[task].node
    }

    /// Whether what some other task did after `node` comes before what `task` does now.
    pub fn precedes(&self, node: Node, task: usize) -> bool {
        let next = self.nodes[node].1;
        next.is_some_and(|next| self.reach.reaches(next, self.node(task)))
    }

    /// Lets others be ordered after what the task has done up to and including `at`.
    pub fn publish(&mut self, at: At) -> Node {
        let task = self.history.owner(at);
        let (before, node) = (self.node(task), self.add(at));
        self.nodes[before].1 = Some(node);
        self.inherit(before);
        node
    }

    /// Orders the read at `at` after a write that was made at `written`, following `node`.
    pub fn observe(&mut self, (written, node): (At, Node), at: At) {
        if let Some(next) = self.nodes[node].1 {
            self.publish(at);
            self.inherit(next);
            self.edges.push((written, at));
            self.settle(at);
        }
    }

    /// Takes in the next event.
    pub fn advance(&mut self, at: At) {
        let task = self.history.owner(at);
        match self.history.events[at].what {
            What::Step(Step::Start, _) => self.begin(task, at),
            What::Step(Step::End, _) => self.end(task, at),
            What::Step(Step::Resume, _) => self.tasks[task].woke = Some(at),
            What::Cause(role, subject, _) => self.cause(at, role, subject),
            What::Post(_) if self.posts_at.contains_key(&at) => {
                self.tasks[task].woke = None;
                self.publish(at);
            }
            What::Access(_) => return self.tasks[task].woke = None,
            What::Step(..) | What::Post(_) => {}
        }
        for post in self.posts_at.remove(&at).unwrap_or_default() {
            self.post(post, self.node(task));
        }
    }

    fn add(&mut self, at: At) -> Node {
        let (task, node) = (self.history.owner(at), self.reach.add());
        self.nodes.push((at, None));
        self.tasks[task].node = node;
        if node < HORIZON {
            self.open.push(Open::default());
        }
        let open = &mut self.open[node % HORIZON];
        open.posted.clear();
        open.tasks.clear();
        open.tasks
            .extend(self.history.tasks[task].queue.map(|_| task));
        node
    }

    fn newest(&self) -> Node {
        self.nodes.len() - 1
    }

    /// Puts `from` in the past of the newest node.
    fn inherit(&mut self, from: Node) {
        let node = self.newest();
        if !self.reach.holds(from) {
            return;
        }
        self.reach.link(from);
        let mut open = std::mem::take(&mut self.open[node % HORIZON]);
        let old = &self.open[from % HORIZON];
        for (list, old) in [
            (&mut open.tasks, &old.tasks),
            (&mut open.posted, &old.posted),
        ] {
            list.extend(old);
            list.retain(|&it| {
                !self.tasks[it]
                    .end
                    .is_some_and(|end| self.reach.reaches(end, node))
            });
            list.sort_unstable();
            list.dedup();
            keep_newest(list);
        }
        self.open[node % HORIZON] = open;
    }

    /// As `inherit`, for a node of another task. A wait is ordered as a whole, at its step.
    fn follow(&mut self, from: Node, at: At) {
        let (earlier, woke) = (self.nodes[from].0, self.tasks[self.history.owner(at)].woke);
        self.edges
            .push((earlier, woke.filter(|woke| *woke > earlier).unwrap_or(at)));
        self.inherit(from);
    }

    fn post(&mut self, post: usize, node: Node) {
        let history = self.history;
        self.posts[post] = node;
        let posted = history.posts[post].task;
        let Some(task) = posted.filter(|&task| history.tasks[task].queue.is_some()) else {
            return;
        };
        self.tasks[task].posted = Some(node);
        // An earlier post with the same delay will have run before this one, which stands for both.
        let terms = |task: usize| {
            (
                history.tasks[task].queue,
                history.queued_by(task).map(|it| it.delay),
            )
        };
        let open = &mut self.open[node % HORIZON].posted;
        let is_front = history.posts[post].delay == FRONT;
        let is_ahead =
            |other: &mut usize| !is_front && *other < task && terms(*other) == terms(task);
        self.ahead
            .insert(task, open.extract_if(.., is_ahead).collect());
        open.push(task);
    }

    /// Applies the rules of the task's queue to the newest node, until they add nothing.
    fn settle(&mut self, at: At) {
        let (history, task, node) = (self.history, self.history.owner(at), self.newest());
        let queue = history.tasks[task].queue;
        let begins = history.tasks[task].first == at && history.tasks[task].source.queues();
        while queue.is_some() {
            let open = &self.open[node % HORIZON];
            let posted = open
                .posted
                .iter()
                .filter(|&&it| begins && self.goes_first(it, task));
            let mut others = open.tasks.iter().chain(posted);
            let end = others.find_map(|&other| {
                let end = self.tasks[other]
                    .end
                    .filter(|_| history.tasks[other].queue == queue)?;
                (!self.reach.reaches(end, node)).then_some(end)
            });
            match end {
                Some(end) => self.follow(end, at),
                None => break,
            }
        }
    }

    /// Whether `other`, which was posted before `task` began, is ahead of it in their queue.
    fn goes_first(&self, other: usize, task: usize) -> bool {
        let (Some(theirs), Some(their_node)) =
            (self.history.queued_by(other), self.tasks[other].posted)
        else {
            return false;
        };
        let (Some(ours), Some(our_node)) = (self.history.queued_by(task), self.tasks[task].posted)
        else {
            // It arrives from outside, and is due at once.
            return theirs.delay <= 0;
        };
        match (theirs.delay, ours.delay) {
            (FRONT, FRONT) => self.reach.reaches(our_node, their_node),
            (FRONT, _) => true,
            (earlier, later) => earlier <= later && self.reach.reaches(their_node, our_node),
        }
    }

    fn begin(&mut self, task: usize, at: At) {
        let causes = self.causes(task);
        self.add(at);
        causes.into_iter().for_each(|cause| self.follow(cause, at));
        self.settle(at);
        let source = self.history.tasks[task].source;
        self.last_of.insert(source, task);
        if source.is_input() {
            self.last_input = Some(task);
        }
    }

    /// The nodes that a task cannot start without.
    fn causes(&mut self, number: usize) -> Vec<Node> {
        use Source::*;
        let task = &self.history.tasks[number];
        let is_explained = task.post.is_some() || task.outer.is_some();
        let (sources, follows_input): (&[Source], _) = match task.source {
            Gesture => (&[Window, Action], self.inputs == Inputs::AsRecorded),
            Sequel | Action | Window | Checkpoint => (&[Window], true),
            ServiceStart | ServiceEnd => (&[ServiceStart, ServiceEnd, Action], false),
            Connection => (&[ServiceStart, ServiceEnd, Connection], false),
            Broadcast => (&[Broadcast, Action], false),
            JobResult | Boot | Drawing | Upcall => (&[], false),
            Framework | App if is_explained => (&[], false),
            App if task.cause.is_some() => (&[], false),
            Framework | App => (&[Window, ServiceStart], true),
        };
        let last = sources
            .iter()
            .chain(&[Boot])
            .filter_map(|it| self.last_of.get(it).copied());
        let mut tasks: Vec<_> = last
            .chain(self.last_input.filter(|_| follows_input))
            .collect();
        tasks.extend(task.outer.or(task.cause.filter(|_| task.post.is_none())));
        // The runs of one object are alike, so their order is no race.
        let previous = self.last_run.insert(task.start.name, number);
        let repeats =
            task.source == Upcall || task.source == App && (task.queue.is_some() || !is_explained);
        tasks.extend(previous.filter(|&it| {
            repeats && self.history.tasks[it].queue == task.queue && self.tasks[it].end.is_some()
        }));
        let mut nodes: Vec<_> = tasks.into_iter().map(|it| self.node(it)).collect();
        nodes.extend(task.post.map(|post| self.posts[post]));
        let ahead = self.ahead.remove(&number).unwrap_or_default();
        nodes.extend(ahead.into_iter().filter_map(|it| self.tasks[it].end));
        let answers = match task.source {
            ServiceEnd | Connection => ServiceStart,
            source => source,
        };
        nodes.extend(self.calls.remove(&answers).unwrap_or_default());
        match (task.source, task.queue) {
            (JobResult, _) => nodes.extend(self.last_job[0]),
            (ServiceEnd, _) => nodes.extend(self.last_job[1]),
            (Drawing, Some(looper)) => {
                nodes.extend(self.undrawn.remove(&looper).unwrap_or_default())
            }
            _ => {}
        }
        nodes
    }

    fn end(&mut self, number: usize, at: At) {
        let (history, node) = (self.history, self.publish(at));
        let task = &history.tasks[number];
        self.tasks[number].end = Some(node);
        if task.start.looper != NameId::NONE {
            return self
                .undrawn
                .entry(task.start.looper.0)
                .or_default()
                .push(node);
        }
        self.last_job[0] = Some(node);
        match task.post {
            Some(post) => self.release(history.posts[post].target, false, node),
            None => self.last_job[1] = Some(node),
        }
        // The body goes on after the job. Which jobs a pool's worker gets, though, is chance.
        if let Some(outer) = task.outer.filter(|&outer| !history.tasks[outer].parks) {
            let (before, after) = (self.node(outer), self.add(at));
            self.nodes[before].1 = Some(after);
            (self.tasks[number].node, self.tasks[outer].node) = (node, after);
            self.inherit(before);
            self.inherit(node);
            let next = (at + 1..=history.tasks[outer].last).find(|&it| history.owner(it) == outer);
            self.edges.extend(next.map(|next| (at, next)));
        }
    }

    fn release(&mut self, subject: i64, is_listener: bool, node: Node) {
        let releases = self.releases.entry((subject, is_listener)).or_default();
        releases.retain(|&earlier| !self.reach.reaches(earlier, node));
        releases.push(node);
        keep_newest(releases);
    }

    fn cause(&mut self, at: At, role: Role, subject: i64) {
        let (history, task) = (self.history, self.history.owner(at));
        let mut nodes = match role {
            Role::Lock | Role::Unlock => return,
            Role::Release | Role::Register => {
                let node = self.publish(at);
                return self.release(subject, role == Role::Register, node);
            }
            Role::Activity | Role::Service | Role::Broadcast => {
                let node = self.publish(at);
                let source = match role {
                    Role::Activity => Source::Window,
                    Role::Service => Source::ServiceStart,
                    _ => Source::Broadcast,
                };
                return self.calls.entry(source).or_default().push(node);
            }
            Role::Join => match self.last_run.get(&NameId(subject)) {
                Some(&run) => Vec::from_iter(self.tasks[run].end),
                // A wrapper, such as a FutureTask, goes by another name than its job.
                None => {
                    Vec::from_iter(self.last_job[0].filter(|_| self.tasks[task].woke.is_some()))
                }
            },
            Role::Acquire | Role::Callback => {
                let releases = self.releases.get(&(subject, role == Role::Callback));
                releases.cloned().unwrap_or_default()
            }
        };
        // Tasks that take turns never wait for each other, so there it is only the observed order.
        let is_chance =
            |node: Node| role == Role::Acquire && history.share_queue(self.nodes[node].0, at);
        nodes.retain(|&node| !is_chance(node) && !self.reach.reaches(node, self.node(task)));
        if !nodes.is_empty() {
            self.publish(at);
            nodes.into_iter().for_each(|node| self.follow(node, at));
            self.settle(at);
        }
    }
}
