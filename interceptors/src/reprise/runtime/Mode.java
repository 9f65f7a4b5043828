package reprise.runtime;

/** How much of a plan a run follows. A plan stores the ordinal. */
enum Mode {
  RECORD,
  STRICT,
  GUIDED,
  INPUTS,
  INPUTS_AND_VALUES;

  boolean followsSchedule() {
    return this == STRICT || this == GUIDED;
  }

  boolean followsValues() {
    return this != RECORD && this != INPUTS;
  }
}
