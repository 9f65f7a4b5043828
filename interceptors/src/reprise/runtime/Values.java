package reprise.runtime;

/** What sites return, keyed by task, site and ordinal, so that they survive a changed schedule. */
final class Values {
  /** From {@link #recorded}: the plan has nothing for this call. */
  static final Object NONE = new Object();

  private Values() {}

  /** Logs a number and returns it, or the plan's in its place. */
  static long integer(int site, long live) {
    Task task = Strand.observed();
    if (task == null) {
      return live;
    }
    int ordinal = task.nextOrdinal(site);
    Object recorded = recorded(task, site, ordinal);
    long value = recorded instanceof Long ? (Long) recorded : live;
    Log.value(task, site, ordinal, value);
    return value;
  }

  static boolean flag(int site, boolean live) {
    return integer(site, live ? 1 : 0) != 0;
  }

  /**
   * As {@link #flag}, for the result of a call that was really made: only a strict run swaps it.
   */
  static boolean outcome(int site, boolean live) {
    boolean recorded = flag(site, live);
    return Session.isStrict() ? recorded : live;
  }

  /** What the next {@link #flag} at this site will return, or null if it will be live. */
  static Boolean peekFlag(int site) {
    Task task = Strand.observed();
    Object recorded = task == null ? NONE : recorded(task, site, task.peekOrdinal(site));
    return recorded instanceof Long ? Boolean.valueOf((Long) recorded != 0) : null;
  }

  static Object recorded(Task task, int site, int ordinal) {
    if (!Session.mode.followsValues()) {
      return NONE;
    }
    Script script = task.script;
    if (script != null && script.hasValue(site, ordinal)) {
      return script.value(site, ordinal);
    }
    if (Session.isStrict() && task.kind != Kind.STRAY) {
      if (task.isScheduled() && script != null && !script.complete) {
        Strand.current().freeze();
      }
      String caller = Crashes.firstAppFrame(new Throwable());
      String detail = task.name.text + " asked for a value that was not recorded, at " + caller;
      Session.deviate(Deviation.MISSING_VALUE, task.id, detail);
    }
    return NONE;
  }
}
