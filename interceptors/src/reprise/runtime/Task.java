package reprise.runtime;

import android.util.SparseIntArray;

/** One unit of app execution, while it runs. */
final class Task {
  final long id;
  final Kind kind;
  final Name name;

  /** What the plan says of this task, or null if it runs live. */
  final Script script;

  /** The task that this one interrupted on its thread. */
  Task outer;

  /** The thread's muting to go back to when this task ends. */
  int outerMuted;

  /** When it started or last resumed, in the run's own uptime nanoseconds. */
  long time;

  /** Where in the log it started or last resumed. */
  long startedAt;

  /** Where in the log it ended, or the largest long. */
  volatile long endedAt = Long.MAX_VALUE;

  /** How many operations on synchronisation objects it has made. */
  volatile int operations;

  /** How many objects it has given a hash code. */
  int hashes;

  private Operations numbers;
  private Trail trail;

  private SparseIntArray ordinals;

  Task(long id, Kind kind, Name name, Script script) {
    this.id = id;
    this.kind = kind;
    this.name = name;
    this.script = script;
  }

  /** A task outside the schedule, whose id is its name's. */
  static Task unscheduled(Kind kind, Name name) {
    Plan plan = Session.plan;
    return new Task(name.id, kind, name, plan == null ? null : plan.script(name.id));
  }

  /** For the task's own thread. */
  Operations numbers() {
    if (numbers == null) {
      numbers = new Operations();
    }
    return numbers;
  }

  /** For the task's own thread. */
  Trail trail() {
    if (trail == null) {
      trail = new Trail();
    }
    return trail;
  }

  boolean isScheduled() {
    return kind != Kind.INITIALISER && kind != Kind.STRAY;
  }

  synchronized int peekOrdinal(int site) {
    return ordinals == null ? 0 : ordinals.get(site);
  }

  /** Synchronized for the one task that stray threads share. */
  synchronized int nextOrdinal(int site) {
    if (ordinals == null) {
      ordinals = new SparseIntArray();
    }
    int ordinal = ordinals.get(site);
    ordinals.put(site, ordinal + 1);
    return ordinal;
  }
}
