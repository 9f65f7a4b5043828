package reprise.simulator.kernel;

/** Unwinds a thread of a process that has died. */
public final class Killed extends Error {
  private static final long serialVersionUID = 1;

  Killed() {
    super("the process has died", null, false, false);
  }
}
