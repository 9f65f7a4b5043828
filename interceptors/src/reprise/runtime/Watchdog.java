package reprise.runtime;

import android.os.SystemClock;

/**
 * Bounds every wait of a replay.
 *
 * <p>Threads that wait for their turn have no timeout of their own. This one notices that the run
 * has stopped getting anywhere: a strict run then ends as diverged, and any other skips the step.
 */
final class Watchdog {
  private static final long TICK_MS = 20;

  /** With every thread of the app waiting, only the system can still move the run on. */
  private static final long STRICT_IDLE_MS = 8000;

  private static final long GUIDED_IDLE_MS = 400;
  private static final long GUIDED_SYSTEM_MS = 1500;

  /** Allowed to a thread that is working, on top of a multiple of what it took when recorded. */
  private static final long BUSY_MS = 30_000;

  private static final long SLOWDOWN = 10;

  /** Each change tells the threads that wait on an edge to give it up. */
  static volatile int edgesBroken;

  private Watchdog() {}

  static void start() {
    Session.daemon("watchdog", Watchdog::watch);
  }

  /** Counts its own ticks, so that time for which the whole process stood still is not counted. */
  private static void watch() {
    int progress = -1;
    long stalled = 0;
    long idle = 0;
    while (Session.running) {
      SystemClock.sleep(TICK_MS);
      Step head = Turnstile.head();
      if (head == null) {
        Session.endPlan();
        return;
      }
      if (progress != Turnstile.progress || Turnstile.earlyBy(head) > 0 || Stops.isExcused()) {
        progress = Turnstile.progress;
        stalled = 0;
        idle = 0;
        continue;
      }
      stalled += TICK_MS;
      idle = Strand.busyCount() > 0 ? 0 : idle + TICK_MS;
      Turnstile.summon(head);
      if (stalled > TICK_MS) {
        PoolRelief.relieve(head);
      }
      if (idle > idleLimit(head)
          || stalled > BUSY_MS + SLOWDOWN * Turnstile.recordedGap(head) / 1_000_000
          || (stalled > STRICT_IDLE_MS && isAwaitedInVain(head))) {
        expire(head);
        idle = 0;
      }
    }
  }

  /** Outside a strict run, live work such as an animation may keep the app busy for ever. */
  private static boolean isAwaitedInVain(Step head) {
    return !Session.isStrict() && head.tag == Tag.START && !isOurs(head);
  }

  /** The runtime delivers these itself, and gives up on them by itself. */
  private static boolean isOurs(Step head) {
    return head.kind == Kind.INPUT || head.kind == Kind.CHECKPOINT || head.kind == Kind.EXTERNAL;
  }

  private static long idleLimit(Step head) {
    if (isOurs(head)) {
      return BUSY_MS;
    }
    if (Session.isStrict()) {
      return STRICT_IDLE_MS + MessageNames.systemDelay(Session.plan.names.get(head.name));
    }
    if (Haste.on && Control.isDeviceReady()) {
      return Haste.idleLimit();
    }
    return head.kind == Kind.FRAMEWORK_MESSAGE ? GUIDED_SYSTEM_MS : GUIDED_IDLE_MS;
  }

  private static void expire(Step head) {
    String task = Session.plan.describe(head);
    if (Session.isStrict()) {
      Deviation kind = head.tag == Tag.START ? Deviation.MISSING_TASK : Deviation.WAIT_EXPIRED;
      Session.deviate(kind, head.script.id, task + " never " + Schedule.verb(head.tag));
    } else if (Orders.hasWaiters()) {
      edgesBroken++;
      Turnstile.progress++;
    } else {
      giveUp(head, task + " was cancelled or never posted");
    }
  }

  static void giveUp(Step head, String detail) {
    if (head.tag == Tag.START) {
      Session.plan.giveUp(head);
      Deviation kind = head.kind == Kind.INPUT ? Deviation.LOST_TARGET : Deviation.SKIPPED;
      Session.deviate(kind, head.script.id, detail);
    }
    Turnstile.skip(head);
  }

  /** Reports work that turns up after the run gave up on it, and so has lost its place. */
  static void noteLate(Name name) {
    Step start = Session.mode == Mode.GUIDED ? Session.plan.givenUp(name.id) : null;
    if (start != null) {
      Session.deviate(Deviation.OUT_OF_ORDER, start.script.id, name.text + " ran after its turn");
    }
  }
}
