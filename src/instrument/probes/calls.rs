//! What a call into the platform means for races: it uses a collection, or it orders other work.
//!
//! Posts, submissions and locking are not listed, since the runtime intercepts those in any build.

/// The meaning of a call. The numbers are those of `Causes.java`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// What the caller has done comes before whoever next acquires the object.
    Release = 0,
    Acquire = 1,
    /// Acquires and releases, as a compare-and-set does.
    Exchange = 2,
    /// Waits for the end of a thread, of a job, or of all the jobs of an executor.
    Join = 3,
    Unlock = 4,
    /// Unlocks, and acquires when it wakes.
    Wait = 5,
    /// Hands a listener to the framework.
    Register = 6,
    /// The framework calls a listener.
    Callback = 7,
    /// `onPreExecute` returns, so the task is about to be submitted.
    Prepared = 8,
    /// Asks the system for something that an activity hears of.
    Activity = 9,
    Service = 10,
    Broadcast = 11,
    Progress = 12,
}

/// How a call uses the collection that receives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
    /// Reads, and returns an iterator or another view of the same content.
    View,
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|it| it == name)
}

fn starts_among(name: &str, prefixes: &str) -> bool {
    prefixes.split_whitespace().any(|it| name.starts_with(it))
}

fn simple_name(descriptor: &str) -> &str {
    let name = descriptor.rsplit('/').next().unwrap_or_default();
    name.trim_end_matches(';')
}

/// How the method `name` of the platform's class `owner` uses its receiver, if that holds items.
pub(super) fn collection(owner: &str, name: &str) -> Option<Use> {
    // An activity or a dialog holds its views.
    match name {
        "findViewById" if owner.starts_with("Landroid/app/") => return Some(Use::Read),
        "setContentView" if owner.starts_with("Landroid/app/") => return Some(Use::Write),
        _ => {}
    }
    const ENDINGS: &str = "List Map Set Queue Deque Collection Iterator Iterable Vector Stack \
        Hashtable SparseArray SparseIntArray SparseBooleanArray SparseLongArray";
    let is_container = starts_among(owner, "Ljava/util/ Landroid/util/ Ljava/lang/Iterable;")
        && (ENDINGS.split_whitespace()).any(|it| simple_name(owner).ends_with(it));
    if !is_container || name.starts_with('<') || is_among(name, "getClass wait notify notifyAll") {
        return None;
    }
    let writes = "add put remove clear set offer poll push pop take drainTo retain replace \
        compute merge sort append delete insert";
    let views = "iterator listIterator descendingIterator keySet values entrySet subList";
    Some(match name {
        _ if starts_among(name, writes) => Use::Write,
        _ if is_among(name, views) => Use::View,
        _ => Use::Read,
    })
}

/// What the method `name` of the platform's class `owner` does to the order of tasks.
pub(super) fn role(owner: &str, name: &str) -> Option<Role> {
    let class = simple_name(owner);
    let is_concurrent = owner.starts_with("Ljava/util/concurrent/");
    Some(match name {
        "<init>" => return None,
        "wait" => Role::Wait,
        "notify" | "notifyAll" => Role::Release,
        _ if owner.starts_with("Ljava/util/concurrent/locks/") => match name {
            "unlock" => Role::Unlock,
            "signal" | "signalAll" => Role::Release,
            _ if name.starts_with("await") => Role::Wait,
            _ => return None,
        },
        _ if owner.starts_with("Ljava/util/concurrent/atomic/") => match name {
            "get" | "getReference" | "intValue" | "longValue" => Role::Acquire,
            "set" | "lazySet" => Role::Release,
            _ => Role::Exchange,
        },
        "join" | "isAlive" if is_among(class, "Thread HandlerThread") => Role::Join,
        "get" if class == "AsyncTask" => Role::Join,
        "publishProgress" if class == "AsyncTask" => Role::Progress,
        "open" if class == "ConditionVariable" => Role::Release,
        "block" if class == "ConditionVariable" => Role::Acquire,
        "await" if class == "CyclicBarrier" => Role::Exchange,
        _ if is_concurrent => match name {
            "countDown" | "release" | "complete" | "completeExceptionally" => Role::Release,
            "await" | "acquire" | "acquireUninterruptibly" | "tryAcquire" => Role::Acquire,
            "get" | "join" | "isDone" | "take" | "poll" | "invokeAll" | "invokeAny"
            | "awaitTermination" | "isTerminated" => Role::Join,
            _ => return None,
        },
        _ if !starts_among(owner, "Landroid/app/ Landroid/content/") => return None,
        _ if starts_among(name, "startActivit finish recreate moveTaskToBack") => Role::Activity,
        "startService"
        | "startForegroundService"
        | "stopService"
        | "stopSelf"
        | "bindService"
        | "unbindService" => Role::Service,
        _ if name.starts_with("send") && name.contains("Broadcast") => Role::Broadcast,
        _ => return None,
    })
}

/// Whether an argument of this type is one that the framework will call back.
pub(super) fn is_listener(descriptor: &str) -> bool {
    const ENDINGS: &str = "Listener Callback Callbacks Receiver Observer Connection Watcher";
    descriptor.starts_with("Landroid/")
        && (ENDINGS.split_whitespace()).any(|it| simple_name(descriptor).ends_with(it))
}

/// Whether the method `name` may keep the listeners that it is given.
pub(super) fn registers(name: &str) -> bool {
    starts_among(name, "set add register bind request")
}
