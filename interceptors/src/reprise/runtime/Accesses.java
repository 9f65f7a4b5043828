package reprise.runtime;

/**
 * The hooks of the probes on fields, arrays and collections.
 *
 * <p>Each takes the probe's id, above two bits that say whether it writes and whether the field is
 * volatile.
 */
public final class Accesses {
  private static final int WRITES = 1;
  private static final int VOLATILE = 2;
  private static final int ID_SHIFT = 2;
  private static final int STORES_NULL = -1;

  /** The elements from here on count as one, so that a loop over a bitmap logs little. */
  private static final int LAST_ELEMENT = 63;

  private static final Object STATICS = new Object();

  private Accesses() {}

  public static void field(int probe, Object owner) {
    access(probe, owner, 0);
  }

  public static void store(int probe, Object owner, Object value) {
    access(probe, owner, value == null ? STORES_NULL : 0);
  }

  public static void staticField(int probe) {
    field(probe, STATICS);
  }

  public static void staticStore(int probe, Object value) {
    store(probe, STATICS, value);
  }

  public static void element(int probe, Object array, int index) {
    access(probe, array, Math.max(0, Math.min(index, LAST_ELEMENT)));
  }

  public static void collection(int probe, Object collection) {
    if (collection == null || !isShared(collection)) {
      access(probe, collection, 0);
    } else if ((probe & WRITES) != 0) {
      Causes.before(Causes.RELEASE, collection);
    }
  }

  /** After a call on a collection. */
  public static void used(int probe, Object collection) {
    if (isShared(collection)) {
      Causes.after(Causes.ACQUIRE, collection);
    } else {
      done(probe);
    }
  }

  /** After a call that returned another view of a collection. */
  public static void viewed(int probe, Object collection, Object view) {
    if (Sightings.on && view != null && !isShared(collection)) {
      Sightings.alias(view, collection);
    }
    used(probe, collection);
  }

  /** After any other access. */
  public static void done(int probe) {
    Task task = Pins.task();
    if (task == null) {
      return;
    }
    int id = probe >>> ID_SHIFT;
    Trail trail = task.trail();
    if ((probe & VOLATILE) != 0 && trail.reading != null) {
      // Only now is it certain to be logged after the write that it saw.
      note(task, probe, trail.lastVisit(id), trail.reading, 0);
      trail.reading = null;
    }
    if (task.script != null && task.script.pinned) {
      Pins.hold(task, Pins.AFTER, id, trail.lastVisit(id));
    }
  }

  private static boolean isShared(Object collection) {
    return Orders.isShared(collection) || collection instanceof java.util.concurrent.BlockingQueue;
  }

  private static void access(int probe, Object owner, int detail) {
    Task task = owner == null ? null : Pins.task();
    if (task == null) {
      return;
    }
    int visit = Pins.reach(task, Pins.BEFORE, probe >>> ID_SHIFT);
    if (!Sightings.on) {
      return;
    }
    Sightings.Seen seen = Sightings.of(owner);
    if (!seen.isDescribed) {
      Sightings.describe(seen, owner);
    }
    if ((probe & (VOLATILE | WRITES)) == VOLATILE) {
      task.trail().reading = seen;
    } else {
      note(task, probe, visit, seen, detail);
    }
  }

  private static void note(Task task, int probe, int visit, Sightings.Seen seen, int detail) {
    if ((probe & WRITES) != 0 && seen.lastUser != task) {
      seen.version++;
    }
    seen.lastUser = task;
    Trail trail = task.trail();
    trail.epoch += (probe & (VOLATILE | WRITES)) == (VOLATILE | WRITES) ? 1 : 0;
    long where = Name.mix((long) seen.id << 32 | seen.version, detail);
    if (trail.isNew(Name.mix(where, probe))) {
      Sightings.access(task, probe >>> ID_SHIFT, visit, seen, detail);
    }
  }
}
