package reprise.simulator.process;

/**
 * How a process ended.
 *
 * @param detail a stack trace, an exit status or what the simulator lacks, according to the kind
 */
public record Death(Kind kind, String detail) {
  /** The host knows these by name. */
  public enum Kind {
    CRASH,
    EXIT,
    KILL,
    LIMIT
  }

  /** By force, whether the system's or the app's own. */
  public static final Death KILLED = new Death(Kind.KILL, "");
}
