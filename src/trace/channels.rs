//! Takes channels out of a trace, so that a replay leaves them live.
//!
//! A live callback is a new task, and so is whatever it posts. The recorded ones would never come,
//! so they go too, with all the work that they created.

use rustc_hash::FxHashSet;

use super::{Record, SiteId, Trace};

impl Trace {
    /// Removes what these channels recorded, and notes in the header that they are off.
    pub fn leave_live(&mut self, channels: &[String]) {
        let is_live = |name: &str| channels.iter().any(|it| it.eq_ignore_ascii_case(name));
        let sites = self.header.sites.iter().filter(|it| is_live(&it.channel));
        let sites: FxHashSet<SiteId> = sites.map(|site| site.id).collect();
        self.header.without.extend_from_slice(channels);
        for life in &mut self.lives {
            let (mut names, mut tasks) = (FxHashSet::default(), FxHashSet::default());
            life.records.retain(|record| match record {
                Record::Name(name)
                    if sites.contains(&name.site) || tasks.contains(&name.creator) =>
                {
                    names.insert(name.id);
                    false
                }
                Record::Start(start)
                    if names.contains(&start.name) || tasks.contains(&start.cause) =>
                {
                    tasks.insert(start.task);
                    false
                }
                Record::Value { task, site, .. } => !sites.contains(site) && !tasks.contains(task),
                Record::Edge(edge) => {
                    !tasks.contains(&edge.task) && !tasks.contains(&edge.after_task)
                }
                Record::End { task, .. }
                | Record::Pause { task }
                | Record::Resume { task, .. }
                | Record::Mark { task } => !tasks.contains(task),
                _ => true,
            });
        }
    }
}
