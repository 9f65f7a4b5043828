package reprise.runtime;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Makes a task of each thread body, and of each run of a job on a pool.
 *
 * <p>The boundary is the app's own {@code run} or {@code call} method, so it is the same for the
 * platform's executors and for a pool inside the app, whatever R8 has named it. Nothing is wrapped.
 */
public final class Jobs {
  /** Tokens for {@link Hooks#leave}. */
  static final int SKIP = -1;

  static final int INLINE = 0;
  static final int TASK = 1;
  static final int MUTED = 2;

  private static final ConcurrentHashMap<Integer, Name> BY_SITE = new ConcurrentHashMap<>();
  private static final ConcurrentLinkedQueue<Name> UNEXPECTED = new ConcurrentLinkedQueue<>();

  /** No other thread that runs app code can have the first id. */
  private static final long MAIN_ID = 1;

  private Jobs() {}

  public static int enter(int site, Object work) {
    if (!Session.running) {
      return INLINE;
    }
    Strand strand = Strand.current();
    Task outer = strand.task;
    if (strand.loop != null || (outer != null && outer.kind != Kind.THREAD)) {
      strand.enterAppCode();
      return INLINE;
    }
    Kind kind = Kind.JOB;
    Name name = null;
    if (!strand.bodyBegun) {
      strand.bodyBegun = true;
      name = Names.of(Thread.currentThread());
      kind = name == null || name == Name.UNORDERED ? Kind.JOB : Kind.THREAD;
      name = kind == Kind.THREAD && hasAdopted(work, name) ? Names.of(work) : name;
    }
    if (kind == Kind.JOB) {
      name = Names.of(work);
      if (name == Name.UNORDERED && outer == null) {
        // Work that a downcall started, which a replay does not have.
        strand.muted++;
        return MUTED;
      }
      if (name == Name.UNORDERED || (outer != null && (name == null || name == outer.name))) {
        return INLINE;
      }
      name = name != null ? name : bySite(site, work);
    }
    Step step = null;
    if (Session.mode.followsSchedule()) {
      step = Session.plan.claim(name.id, outer, strand);
      if (step == null && Session.isStrict()) {
        awaitCancellation(strand, name);
        return SKIP;
      }
      if (step == null || !Turnstile.await(strand, step)) {
        step = null;
        Watchdog.noteLate(name);
      } else if (name.cancelled && !Session.isStrict()) {
        Watchdog.giveUp(step, name.text + " was cancelled");
        return SKIP;
      }
    }
    Schedule.begin(strand, kind, name, step, null);
    return TASK;
  }

  /** In a changed build, a thread's runnable is created first and so may take the old name. */
  private static boolean hasAdopted(Object work, Name thread) {
    Name own = Session.mode == Mode.GUIDED ? Names.of(work) : null;
    return own != null
        && Session.plan.upcoming(thread.id) == null
        && Session.plan.upcoming(own.id) != null;
  }

  /** For objects that the framework creates, such as a service or a provider. */
  private static Name bySite(int site, Object work) {
    Name name = BY_SITE.get(site);
    if (name == null) {
      BY_SITE.putIfAbsent(site, new Name(Name.mix(0, site), 0, site, 0, Name.of(work.getClass())));
      name = BY_SITE.get(site);
    }
    return name;
  }

  /** A job that the plan lacks was cancelled before it started, or the recording ended first. */
  private static void awaitCancellation(Strand strand, Name name) {
    name.due = Clocks.nowMillis();
    UNEXPECTED.add(name);
    for (int spell = 1; !name.cancelled; spell = Math.min(2 * spell, 100)) {
      strand.doze(spell);
    }
    UNEXPECTED.remove(name);
  }

  /** A job that has wanted to run since before this time, with no place in the plan; or null. */
  static Name unexpected(long uptimeMillis) {
    for (Name name : UNEXPECTED) {
      if (!name.cancelled && name.due < uptimeMillis) {
        return name;
      }
    }
    return null;
  }

  /**
   * Okio picks a pool of buffers by a thread's id, so ids decide who shares an atomic. Only a
   * strict run swaps them: any other would compare recorded ids with live ones. Compose asks for
   * the main thread's at every read of state, so that is a constant and not a value.
   */
  public static long getId(int site, Thread thread) {
    if (Session.began && Strand.isMain(thread)) {
      return MAIN_ID;
    }
    Task task = Strand.observed();
    if (task != null && !Session.isStrict()) {
      Log.value(task, site, task.nextOrdinal(site), thread.getId());
      return thread.getId();
    }
    return Values.integer(site, thread.getId());
  }

  public static void start(int site, Thread thread) {
    Causes.submitting(Names.handOver(site, thread), thread);
    thread.start();
  }
}
