package reprise.runtime;

import java.util.List;

/** Lets the steps of a plan through one at a time, and wakes whoever is next. */
final class Turnstile {
  private static List<Step> steps;
  private static volatile int turn;

  /** Real time minus recorded time, while the recorded pace is kept. */
  private static volatile long lag;

  /** Changes whenever the run gets anywhere. */
  static volatile int progress;

  private Turnstile() {}

  static void open(Plan plan) {
    steps = plan.steps;
    if (!steps.isEmpty()) {
      lag = System.nanoTime() - steps.get(0).time;
    }
  }

  /** The step whose turn it is, or null after the last. */
  static Step head() {
    int index = turn;
    return index < steps.size() ? steps.get(index) : null;
  }

  /** How many steps come before this one's turn. */
  static int distance(Step step) {
    return step.index - turn;
  }

  /** How long a step that has the turn must still wait, in milliseconds, to keep the pace. */
  static long earlyBy(Step step) {
    boolean paced = Session.plan.realtime && step.time != 0;
    return paced ? Math.max(0, (step.time + lag - System.nanoTime()) / 1_000_000) : 0;
  }

  static boolean isDue(Step step) {
    return step.index == turn && earlyBy(step) == 0;
  }

  /** False if the step was skipped meanwhile. A run that has ended leaves its waiters waiting. */
  static boolean await(Strand strand, Step step) {
    step.waiter = strand;
    while (!step.done && !(Session.running && isDue(step))) {
      strand.doze(step.index == turn ? earlyBy(step) + (Session.running ? 1 : 1000) : 0);
    }
    return !step.done;
  }

  /** Takes a step, or null, off the schedule. */
  static void pass(Step step) {
    if (step == null) {
      return;
    }
    Step next;
    synchronized (Turnstile.class) {
      if (step.time != 0 && step.index == turn) {
        Clocks.reach(step.time);
        lag = Math.max(lag, System.nanoTime() - step.time - 20_000_000);
      }
      step.done = true;
      progress++;
      int index = turn;
      while (index < steps.size() && steps.get(index).done) {
        index++;
      }
      turn = index;
      next = head();
    }
    if (next == null) {
      Session.endPlan();
    } else {
      summon(next);
    }
  }

  /** Gives up on a step; for a start, on its whole task. */
  static void skip(Step step) {
    if (step.tag != Tag.START) {
      pass(step);
      return;
    }
    step.script.finish();
    List<Step> own = step.script.steps;
    for (int i = own.size() - 1; i >= 0; i--) {
      pass(own.get(i));
      Strand waiter = own.get(i).waiter;
      if (waiter != null) {
        waiter.ring();
      }
    }
  }

  static void summon(Step step) {
    Strand waiter = step.waiter;
    if (waiter != null) {
      waiter.ring();
    } else if (step.tag == Tag.START && step.looper != 0) {
      Loop.wake(step.looper);
    } else if (step.kind == Kind.UPCALL) {
      Upcalls.deliverOffLooper(step);
    } else if (step.kind == Kind.JOB) {
      Timers.release(step);
    }
  }

  /** The recorded nanoseconds between the timed steps on either side of this one. */
  static long recordedGap(Step step) {
    int before = step.index - 1;
    while (before >= 0 && steps.get(before).time == 0) {
      before--;
    }
    int after = step.index;
    while (after < steps.size() && steps.get(after).time == 0) {
      after++;
    }
    if (before < 0 || after == steps.size()) {
      return 0;
    }
    return Math.max(0, steps.get(after).time - steps.get(before).time);
  }
}
