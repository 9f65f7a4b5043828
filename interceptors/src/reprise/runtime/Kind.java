package reprise.runtime;

/** What a task is. A log stores the ordinal. */
enum Kind {
  BOOT,
  INPUT,
  APP_MESSAGE,
  FRAMEWORK_MESSAGE,
  FRAME,
  UPCALL,
  THREAD,
  JOB,
  IDLE_HANDLER,
  CHECKPOINT,
  EXTERNAL,
  /** Has values but no place in the schedule, since any thread may be the one to run it. */
  INITIALISER,
  /** App code on a thread that the framework owns, outside any known boundary. */
  STRAY;

  /** Whether a task of this kind may turn out to have run no app code. */
  boolean mayBeSilent() {
    return this == FRAMEWORK_MESSAGE || this == FRAME || this == IDLE_HANDLER;
  }
}
