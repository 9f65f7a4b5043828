//! One life as the probes saw it: every step, access, post and signal, in one order.

use rustc_hash::FxHashMap;

use super::sighting::{self, Role, Runs, STORES_NULL, Sighting, Step};
use super::source::Source;
use crate::instrument::probes::accesses::{Memory, Probe, Table};
use crate::trace::{
    Header, Index, Life, NameId, Pin, Point, Record, SiteId, Start, TaskId, TaskKind,
};

/// A position in [`History::events`].
pub(super) type At = usize;

/// The result of a park, by which a pool's worker is known.
const PARKED: i64 = i64::MIN;

pub(super) struct History<'a> {
    pub package: &'a str,
    pub life: &'a Life,
    pub index: Index<'a>,
    pub table: &'a Table,
    pub tasks: Vec<Task<'a>>,
    pub events: Vec<Event>,
    pub posts: Vec<Post>,
    pub places: Vec<Place>,
    /// The class of each object, as a position in `classes`.
    objects: FxHashMap<i32, usize>,
    classes: Vec<String>,
    /// The probes ran out of room, and the events end early.
    pub is_cut: bool,
}

pub(super) struct Task<'a> {
    pub start: &'a Start,
    pub source: Source,
    /// What it has to itself while it runs: its looper or its serial executor.
    pub queue: Option<i64>,
    /// The latest post of its work.
    pub post: Option<usize>,
    /// Whoever else the recording says created or caused it.
    pub cause: Option<usize>,
    /// The thread's body that a job runs inside.
    pub outer: Option<usize>,
    pub first: At,
    pub last: At,
    pub has_ended: bool,
    pub parks: bool,
    /// The method of its first access, which says what it is about.
    pub opening: Option<u32>,
    /// The opening of the last step of an activity's life cycle before it.
    pub screen: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub task: u32,
    pub what: What,
}

#[derive(Clone, Copy)]
pub(super) enum What {
    /// With its position in the life's records.
    Step(Step, u32),
    Access(Touch),
    Post(u32),
    /// With its subject, and the visit if it is a lock's.
    Cause(Role, i64, i32),
}

/// One access.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// A position in the table.
    pub probe: u32,
    pub visit: i32,
    pub place: u32,
    pub is_null: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Post {
    pub at: At,
    /// The looper, pool, timer or thread that it was handed to.
    pub target: i64,
    pub is_serial: bool,
    pub delay: i64,
    hold: Option<(Point, i32, i32)>,
    /// The first task that came of it.
    pub task: Option<usize>,
}

/// One field of one object, one element of an array, or one collection.
pub(super) struct Place {
    pub object: i32,
    /// The field, or one that is known to hold the object; 0 for none.
    pub field: u32,
    first_user: u32,
    pub is_shared: bool,
    /// Whether tasks that can run at the same time use it.
    pub crosses_threads: bool,
    pub is_written: bool,
}

/// Builds a history from sightings.
pub(super) struct Reader<'a> {
    history: History<'a>,
    /// The positions of each task's steps that are still to come, last first.
    steps: FxHashMap<TaskId, Vec<u32>>,
    tasks: FxHashMap<TaskId, usize>,
    probes: FxHashMap<i32, u32>,
    places: FxHashMap<(i32, u32, i32), u32>,
    posts: FxHashMap<NameId, usize>,
    /// The last job to end of each object, which is known by its creator, site and ordinal.
    jobs: FxHashMap<(TaskId, SiteId, i32), usize>,
    running: FxHashMap<i64, usize>,
    service_call: Option<At>,
    screen: Option<u32>,
}

impl<'a> History<'a> {
    /// `sightings` is the file that the probes wrote during `life`.
    pub fn read(header: &'a Header, life: &'a Life, table: &'a Table, sightings: &[u8]) -> Self {
        let mut reader = Reader::new(header, life, table);
        sighting::read(sightings, |task, sighting| reader.add(task, sighting));
        reader.finish()
    }

    pub fn owner(&self, at: At) -> usize {
        self.events[at].task as usize
    }

    pub fn task(&self, at: At) -> &Task<'a> {
        &self.tasks[self.owner(at)]
    }

    pub fn step(&self, at: At) -> Option<Step> {
        match self.events[at].what {
            What::Step(step, _) => Some(step),
            _ => None,
        }
    }

    /// The access at `at`, which must be one.
    pub fn access(&self, at: At) -> (Touch, &'a Probe) {
        let What::Access(touch) = self.events[at].what else {
            unreachable!("a candidate is made of accesses");
        };
        (touch, &self.table.probes[touch.probe as usize])
    }

    pub fn name(&self, number: u32) -> &'a str {
        &self.table.names[number as usize]
    }

    /// The class of the object that a place is part of.
    pub fn class(&self, place: u32) -> &str {
        let class = self.objects.get(&self.places[place as usize].object);
        class.map_or("", |&class| &self.classes[class])
    }

    /// The post that put a task in its queue, unless it only runs again by itself.
    pub fn queued_by(&self, task: usize) -> Option<&Post> {
        let post = &self.posts[self.tasks[task].post?];
        (post.task == Some(task) && self.tasks[task].queue.is_some()).then_some(post)
    }

    /// Whether two events are of tasks that take turns.
    pub fn share_queue(&self, a: At, b: At) -> bool {
        self.task(a).queue.is_some() && self.task(a).queue == self.task(b).queue
    }

    /// The pin that holds a task just before an event, if there can be one.
    pub fn pin_before(&self, at: At) -> Option<Pin> {
        let (point, site, visit) = match self.events[at].what {
            What::Access(touch) => (Point::Before, self.access(at).1.id, touch.visit),
            What::Post(post) => self.posts[post as usize].hold?,
            What::Cause(Role::Lock, _, visit @ 0..) => (Point::Lock, 0, visit),
            What::Step(..) | What::Cause(..) => return None,
        };
        let task = self.task(at).start.task;
        Some(Pin {
            task,
            point,
            site,
            visit,
        })
    }

    /// The pin that holds a task just after an access.
    pub fn pin_after(&self, at: At) -> Option<Pin> {
        let point = Point::After;
        self.pin_before(at).map(|pin| Pin { point, ..pin })
    }
}

impl<'a> Reader<'a> {
    pub fn new(header: &'a Header, life: &'a Life, table: &'a Table) -> Self {
        let mut steps: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (position, record) in life.records.iter().enumerate().rev() {
            if let Some(task) = record.task().filter(|_| record.is_scheduled()) {
                steps.entry(task).or_default().push(position as u32);
            }
        }
        Self {
            history: History {
                package: &header.app.package,
                life,
                index: Index::new(header, life),
                table,
                tasks: Vec::new(),
                events: Vec::new(),
                posts: Vec::new(),
                places: Vec::new(),
                objects: FxHashMap::default(),
                classes: Vec::new(),
                is_cut: false,
            },
            steps,
            tasks: FxHashMap::default(),
            probes: table.probes.iter().map(|it| it.id).zip(0..).collect(),
            places: FxHashMap::default(),
            posts: FxHashMap::default(),
            jobs: FxHashMap::default(),
            running: FxHashMap::default(),
            service_call: None,
            screen: None,
        }
    }

    pub fn finish(self) -> History<'a> {
        self.history
    }

    pub fn add(&mut self, id: TaskId, sighting: Sighting) {
        if let Some((task, what)) = self.event(id, sighting) {
            self.history.tasks[task].last = self.history.events.len();
            let task = task as u32;
            self.history.events.push(Event { task, what });
        }
    }

    fn event(&mut self, id: TaskId, sighting: Sighting) -> Option<(usize, What)> {
        let at = self.history.events.len();
        let task = self.tasks.get(&id).copied();
        let what = match sighting {
            Sighting::Step => return self.step(id),
            Sighting::Object(object, class) => {
                let classes = &mut self.history.classes;
                if classes.last() != Some(&class) {
                    classes.push(class);
                }
                self.history.objects.insert(object, classes.len() - 1);
                return None;
            }
            Sighting::Full => {
                self.history.is_cut = true;
                return None;
            }
            Sighting::Access {
                probe,
                visit,
                object,
                detail,
            } => {
                let probe = *self.probes.get(&probe)?;
                let place = self.place(task?, probe, object, detail);
                let is_null = detail == STORES_NULL;
                What::Access(Touch {
                    probe,
                    visit,
                    place,
                    is_null,
                })
            }
            Sighting::Post {
                work,
                queue,
                runs,
                delay,
                hold,
            } => {
                task?;
                let (target, is_serial) = match runs {
                    Runs::AsBefore => {
                        let before = self.history.posts[*self.posts.get(&work)?];
                        (before.target, before.is_serial)
                    }
                    _ => (queue, runs == Runs::Serially),
                };
                let post = self.history.posts.len();
                self.history.posts.push(Post {
                    at,
                    target,
                    is_serial,
                    delay,
                    hold,
                    task: None,
                });
                self.posts.insert(work, post);
                What::Post(post as u32)
            }
            Sighting::Cause {
                role,
                subject,
                visit,
            } => {
                if role == Role::Service && task.is_some() {
                    self.service_call = Some(at);
                }
                What::Cause(role, subject, visit)
            }
        };
        Some((task?, what))
    }

    fn place(&mut self, task: usize, probe: u32, object: i32, detail: i32) -> u32 {
        let History {
            table,
            places,
            tasks,
            ..
        } = &mut self.history;
        let probe = table.probes[probe as usize];
        let opening = *tasks[task].opening.get_or_insert(probe.method);
        if tasks[task].source == Source::Window {
            self.screen = Some(opening);
        }
        let key = match probe.memory {
            Memory::Field { .. } => (object, probe.field, 0),
            Memory::Element | Memory::Collection => (object, 0, detail),
        };
        let number = *self.places.entry(key).or_insert_with(|| {
            places.push(Place {
                object,
                field: 0,
                first_user: task as u32,
                is_shared: false,
                crosses_threads: false,
                is_written: false,
            });
            places.len() as u32 - 1
        });
        let place = &mut places[number as usize];
        let (first, queue) = (place.first_user as usize, tasks[task].queue);
        place.is_shared |= first != task;
        place.crosses_threads |= first != task && (queue.is_none() || queue != tasks[first].queue);
        place.is_written |= probe.writes;
        if place.field == 0 {
            place.field = probe.field;
        }
        number
    }

    /// The life's own record says what the step is, so that the two cannot disagree.
    fn step(&mut self, id: TaskId) -> Option<(usize, What)> {
        let position = self.steps.get_mut(&id)?.pop()?;
        let record = &self.history.life.records[position as usize];
        if let Record::Start(start) = record {
            self.begin(start)?;
        }
        let number = *self.tasks.get(&id)?;
        let task = &mut self.history.tasks[number];
        let step = match record {
            Record::Start(_) => Step::Start,
            Record::End { .. } => {
                task.has_ended = true;
                task.queue.map(|queue| self.running.remove(&queue));
                let name = self.history.index.name(task.start.name);
                if let Some(name) = name.filter(|_| task.start.kind == TaskKind::Job) {
                    self.jobs
                        .insert((name.creator, name.site, name.ordinal), number);
                }
                Step::End
            }
            Record::Pause { .. } => Step::Pause,
            Record::Resume { result, .. } => {
                task.parks |= *result == PARKED;
                Step::Resume
            }
            Record::Mark { .. } => Step::Mark,
            _ => Step::Crash,
        };
        Some((number, What::Step(step, position)))
    }

    fn begin(&mut self, start: &'a Start) -> Option<()> {
        let source = Source::of(start, &self.history.index)?;
        let (number, first) = (self.history.tasks.len(), self.history.events.len());
        let post = self.post_of(start, source);
        let serial = post
            .map(|post| &mut self.history.posts[post])
            .and_then(|post| {
                post.task.get_or_insert(number);
                post.is_serial.then_some(post.target)
            });
        let looper = (start.looper != NameId::NONE).then_some(start.looper.0);
        // An executor that is seen to run two jobs at once is not serial after all.
        let queue = looper
            .or(serial)
            .filter(|queue| !self.running.contains_key(queue));
        self.running.extend(queue.map(|queue| (queue, number)));
        let known = |id| self.tasks.get(&id).copied();
        let creator = self.history.index.name(start.name).map(|name| name.creator);
        let outer = known(start.cause).filter(|&outer| {
            let outer = &self.history.tasks[outer];
            let is_poster = post.is_some_and(|it| {
                self.history.task(self.history.posts[it].at).start.task == start.cause
            });
            start.kind == TaskKind::Job && outer.start.kind == TaskKind::Thread && !is_poster
        });
        self.history.tasks.push(Task {
            start,
            source,
            queue,
            post,
            cause: known(start.cause).or(creator.and_then(known)),
            outer,
            first,
            last: first,
            has_ended: false,
            parks: false,
            opening: None,
            screen: self.screen,
        });
        self.tasks.insert(start.task, number);
        Some(())
    }

    /// Some posts are made where no probe is, but at a known moment.
    fn post_of(&mut self, start: &Start, source: Source) -> Option<usize> {
        let name = self.history.index.name(start.name)?;
        let is_result = start.kind == TaskKind::AppMessage && name.text.ends_with("#1");
        let job = self.jobs.get(&(name.creator, name.site, name.ordinal));
        let at = match (source, job) {
            (Source::App, Some(&job)) if is_result => self.history.tasks[job].last,
            (Source::ServiceStart, _) => self.service_call?,
            (Source::App, _) => return self.posts.get(&start.name).copied(),
            (Source::Framework, _) => return self.posts.remove(&start.name),
            _ => return None,
        };
        self.history.posts.push(Post {
            at,
            target: start.looper.0,
            is_serial: true,
            delay: 0,
            hold: None,
            task: None,
        });
        Some(self.history.posts.len() - 1)
    }
}
