package reprise.runtime;

import java.util.concurrent.TimeoutException;

/**
 * A call that may block, such as a sleep or a join.
 *
 * <p>It is recorded as a pause and a resume with an outcome. A replay does not wait out the time:
 * the call ends at its turn, with that outcome.
 */
abstract class Block {
  private static final int DONE = 0;
  private static final int TIMED_OUT = 1;
  private static final int INTERRUPTED = 2;

  /** The real call. It reports a timeout by throwing. */
  abstract long live() throws Exception;

  /** Has the effect of a call that was recorded as done, before its turn. */
  void beforeTurn() throws Exception {}

  /** Likewise, for an effect that would take something from whoever comes first. */
  void atTurn() throws Exception {}

  /** Waits for the step's turn, or for ever if there is none. False if it was skipped. */
  boolean await(Strand strand, Task task, Step resume) {
    if (resume == null) {
      strand.freeze();
    }
    return Turnstile.await(strand, resume);
  }

  /** False if the call timed out. */
  final boolean completes() throws Exception {
    try {
      run();
      return true;
    } catch (TimeoutException expired) {
      return false;
    }
  }

  final long run() throws Exception {
    Task task = Strand.scheduled();
    if (task == null) {
      return live();
    }
    Strand strand = Strand.current();
    Step resume = Schedule.pause(strand, task);
    if (resume != null) {
      return follow(strand, task, resume);
    }
    if (Session.isStrict() && Session.running && task.script != null) {
      await(strand, task, null);
    }
    int outcome = DONE;
    long result = 0;
    try {
      result = live();
      return result;
    } catch (TimeoutException expired) {
      outcome = TIMED_OUT;
      throw expired;
    } catch (InterruptedException interrupted) {
      outcome = INTERRUPTED;
      throw interrupted;
    } finally {
      Schedule.resume(strand, task, null, outcome, result);
    }
  }

  private long follow(Strand strand, Task task, Step resume) throws Exception {
    int outcome = resume.outcome;
    boolean inTurn = false;
    try {
      try {
        if (outcome == DONE) {
          beforeTurn();
        }
      } finally {
        inTurn = await(strand, task, resume);
      }
      if (outcome == DONE) {
        atTurn();
      }
      // Another build may interrupt a wait that the recorded one let run out.
      if (!Session.isStrict() && isInterruptible() && Thread.currentThread().isInterrupted()) {
        outcome = INTERRUPTED;
      }
    } finally {
      Schedule.resume(strand, task, inTurn ? resume : null, outcome, resume.result);
    }
    if (outcome == INTERRUPTED) {
      Thread.interrupted();
      throw new InterruptedException();
    }
    if (outcome == TIMED_OUT) {
      throw new TimeoutException();
    }
    return resume.result;
  }

  boolean isInterruptible() {
    return true;
  }

  /** For {@link #live}: turns the false of a timed call into a timeout. */
  static long require(boolean inTime) throws TimeoutException {
    if (!inTime) {
      throw new TimeoutException();
    }
    return 0;
  }
}
