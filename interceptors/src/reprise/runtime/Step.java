package reprise.runtime;

/** One entry of a plan's schedule. */
final class Step {
  final int tag;
  final Script script;

  /** Its place in the schedule. */
  int index;

  /** How many inputs and device actions come before it. */
  int inputsBefore;

  /** For a start: what starts, where, because of whom and with what. */
  Kind kind;

  long name;
  long looper;
  long cause;
  Object payload;

  /** For a start or a resume: the recorded uptime in nanoseconds. Otherwise zero. */
  long time;

  /** For a resume: how the wait ended. */
  int outcome;

  long result;

  /** Passed or skipped. */
  volatile boolean done;

  /** The thread that has arrived here and waits for its turn. */
  volatile Strand waiter;

  Step(int tag, Script script) {
    this.tag = tag;
    this.script = script;
  }

  boolean isStimulus() {
    return kind == Kind.INPUT || kind == Kind.EXTERNAL;
  }

  boolean startsOn(long looperName) {
    return tag == Tag.START && looper == looperName && kind != Kind.BOOT;
  }
}
