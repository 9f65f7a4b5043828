package reprise.runtime;

/** Gives the app's runnables, threads, messages and listeners their names. */
public final class Names {
  private static final IdentityTable<Name> NAMES = new IdentityTable<>();

  private Names() {}

  /** Names an object where it is created, or else where it is first handed over. */
  public static void created(int site, Object work) {
    ensure(site, work);
  }

  static Name ensure(int site, Object work) {
    if (!Session.running || work == null) {
      return Name.UNORDERED;
    }
    Name name = NAMES.get(work);
    return name != null ? name : NAMES.putIfAbsent(work, next(site, Name.of(work.getClass())));
  }

  /** Names work that is being posted or submitted, and notes who did that. */
  static Name handOver(int site, Object work) {
    Name name = ensure(site, work);
    Task task = Strand.observed();
    name.cause = task == null ? 0 : task.id;
    name.cancelled = false;
    return name;
  }

  /** A new name at this site of the current task. */
  static Name next(int site, String text) {
    Task task = Strand.observed();
    if (task == null) {
      return Name.UNORDERED;
    }
    int ordinal = task.nextOrdinal(site);
    long id = Name.mix(Name.mix(task.id, site), ordinal);
    if (Session.mode == Mode.GUIDED) {
      id = Session.plan.adopt(id, task.id);
    }
    return new Name(id, task.id, site, ordinal, text);
  }

  /** Null for an object that has no name. */
  static Name of(Object work) {
    return work == null ? null : NAMES.get(work);
  }

  /** Lets a future or a wrapper stand for the work inside it. */
  static void alias(Object handle, Name name) {
    if (Session.running && handle != null) {
      NAMES.put(handle, name);
    }
  }
}
