package reprise.runtime;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * The events that make up the schedule: a task starts, pauses, resumes, marks or ends.
 *
 * <p>Recording and replaying take the same path. An event with a step in the plan first waits for
 * that step's turn; then it is logged, and then the turn passes on.
 */
final class Schedule {
  static final int RAN_APP_CODE = 0;
  static final int SILENT = 1;
  static final int CARRIER = 2;

  /** Guarded by the log. */
  private static final Set<Task> UNFINISHED = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Counts starts and resumes, so that a checkpoint can tell whether it had the app to itself. */
  static volatile int wakings;

  private Schedule() {}

  /** Starts a task now. Its step, if it has one, already has the turn. */
  static Task begin(Strand strand, Kind kind, Name name, Step step, Object payload) {
    return begin(strand, kind, name, step, payload, Clocks.timeOf(step));
  }

  static Task begin(Strand strand, Kind kind, Name name, Step step, Object payload, long time) {
    Stops.before(step);
    Task task = step == null ? live(kind, name) : new Task(step.script.id, kind, name, step.script);
    task.time = time;
    boolean onLooper = strand.loop != null && kind != Kind.JOB && kind != Kind.THREAD;
    long cause = kind == Kind.JOB && strand.task != null ? strand.task.id : name.cause;
    if (strand.task == null || onLooper) {
      strand.ranAppCode = false;
    }
    strand.push(task);
    strand.setBusy(true);
    synchronized (Log.class) {
      task.startedAt = Log.start(task, onLooper ? strand.loop.name : null, cause, payload);
      UNFINISHED.add(task);
      wakings++;
    }
    if (onLooper) {
      strand.loop.frames.setAnimationClock(time);
      Causes.begun(strand, task);
    }
    Turnstile.pass(step);
    return task;
  }

  /** A task that the plan does not order. It may still have values there. */
  private static Task live(Kind kind, Name name) {
    long id = name.nextTask();
    Plan plan = Session.plan;
    Script script = plan == null ? null : plan.script(id);
    if (script != null && (Session.isStrict() || !script.steps.isEmpty())) {
      // The id belongs to a task with a place in the schedule.
      return new Task(Name.mix(id, Clocks.now()), kind, name, null);
    }
    return new Task(id, kind, name, script);
  }

  static void end(Strand strand) {
    Task task = strand.innermostScheduled();
    if (strand.loop == Loop.main && Chronometers.exist()) {
      Loop.main.quietly(() -> Chronometers.correct(task));
    }
    boolean silent = task.kind.mayBeSilent() && !strand.ranAppCode;
    if (!silent && task.script == null && Session.isStrict()) {
      Session.deviate(
          Deviation.EXTRA_TASK, task.id, task.name.text + " ran, but not when recorded");
    }
    end(strand, silent ? SILENT : RAN_APP_CODE);
  }

  static void end(Strand strand, int how) {
    Task task = strand.innermostScheduled();
    if (task.script != null) {
      task.script.finish();
    }
    Causes.ending(strand, task);
    Step step = arrive(strand, task, Tag.END);
    synchronized (Log.class) {
      task.endedAt = Log.end(task, how);
      UNFINISHED.remove(task);
    }
    Rest.noteEnd(task, how);
    strand.last = task;
    strand.pop();
    strand.setBusy(strand.task != null);
    Turnstile.pass(step);
  }

  /** Says that the task is about to block. Returns the step at which it resumes, if planned. */
  static Step pause(Strand strand, Task task) {
    Step step = arrive(strand, task, Tag.PAUSE);
    Log.point(Tag.PAUSE, task);
    strand.setBusy(false);
    Turnstile.pass(step);
    Step next = step == null ? null : task.script.next();
    return next != null && next.tag == Tag.RESUME ? next : null;
  }

  /** The step, if there is one, already has the turn. */
  static void resume(Strand strand, Task task, Step step, int outcome, long result) {
    strand.setBusy(true);
    task.time = Clocks.timeOf(step);
    synchronized (Log.class) {
      task.startedAt = Log.resume(task, outcome, result);
      wakings++;
    }
    Turnstile.pass(step);
  }

  /** Gives an action that stops other work, such as a cancel, its place among starts and ends. */
  static <T> T mark(Action<T> action) {
    Task task = Strand.scheduled();
    if (task == null) {
      return action.run();
    }
    Step step = arrive(Strand.current(), task, Tag.MARK);
    Log.point(Tag.MARK, task);
    try {
      return action.run();
    } finally {
      Turnstile.pass(step);
    }
  }

  interface Action<T> {
    T run();
  }

  /** Waits for the turn of the task's next step. Null if the event has no place in the plan. */
  static Step arrive(Strand strand, Task task, int tag) {
    Script script = task.script;
    if (script == null || !Session.running) {
      return null;
    }
    Step step = script.next();
    if (Session.isStrict()) {
      if (step == null && !script.complete) {
        strand.freeze();
      }
      if (step == null || step.tag != tag) {
        String detail = task.name.text + " " + verb(tag) + " where, when recorded, it ";
        Session.deviate(
            Deviation.OUT_OF_ORDER, task.id, detail + (step == null ? "did not" : verb(step.tag)));
        return null;
      }
    } else if (tag == Tag.END) {
      for (; step != null && step.tag != Tag.END; step = script.next()) {
        Turnstile.pass(step);
      }
    }
    return step != null && step.tag == tag && Turnstile.await(strand, step) ? step : null;
  }

  static String verb(int tag) {
    switch (tag) {
      case Tag.START:
        return "started";
      case Tag.END:
        return "ended";
      case Tag.PAUSE:
        return "began to wait";
      case Tag.RESUME:
        return "woke";
      case Tag.MARK:
        return "cancelled or interrupted other work";
      default:
        return "crashed";
    }
  }

  /**
   * Notes how far each unfinished task had come when the log ends. In a replay such a task must go
   * no further, or it could take a lock ahead of the one that crashed.
   */
  static void cut() {
    synchronized (Log.class) {
      for (Task task : UNFINISHED) {
        Log.edge(task.id, task.operations + 1, 0, 0);
      }
    }
  }
}
