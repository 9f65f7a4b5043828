package reprise.runtime;

/** A way in which a run left its plan, or a recording fell short. A log stores the ordinal. */
enum Deviation {
  MISSING_TASK,
  EXTRA_TASK,
  MISSING_VALUE,
  WAIT_EXPIRED,
  LOST_TARGET,
  SKIPPED,
  RUNTIME_FAULT,
  NOT_ENCODABLE,
  OUT_OF_ORDER,
  CUT_SHORT,
  UNKNOWN_REQUEST
}
