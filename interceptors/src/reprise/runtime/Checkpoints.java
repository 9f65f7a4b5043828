package reprise.runtime;

import android.os.StrictMode;
import java.io.IOException;

/**
 * Takes checkpoints: when the app has settled after an input, and at the end.
 *
 * <p>A checkpoint is a task, so a replay takes it at exactly the same point of the schedule. One
 * during which another thread woke is thrown away, since that thread may have been writing.
 */
final class Checkpoints {
  static final Name NAME = Name.described("checkpoint");

  private static final Name LOOK = Name.described("first look at a view's content");
  private static final long POLL_MS = 20;

  /** Outside a strict run, how long to wait for the app to settle, and at the end. */
  private static final long PATIENCE_MS = 1500;

  private static final long LAST_PATIENCE_MS = 6000;

  /** Work may seem this overdue at a checkpoint and still have been due after it. */
  private static final long SLACK_MS = 30;

  private static final Runnable POLL = Checkpoints::poll;
  private static final StoredState STORED = new StoredState();
  private static boolean owed;
  private static long owedSince;

  private Checkpoints() {}

  static Struct payload(boolean last, boolean quiet) {
    return new Struct("checkpoint").with("last", last).with("quiet", quiet);
  }

  static boolean isLast(Step start) {
    return start.kind == Kind.CHECKPOINT && (Boolean) ((Struct) start.payload).get("last");
  }

  static void owe() {
    if (Session.takesInput()) {
      owed = true;
      owedSince = Clocks.nowMillis();
      Loop.main.retick(POLL, POLL_MS);
    }
  }

  /** Looks less often at an app that takes long to settle. */
  private static void poll() {
    if (owed && Session.running && !settle()) {
      Loop.main.retick(POLL, Math.min(500, POLL_MS + (Clocks.nowMillis() - owedSince) / 20));
    }
  }

  /** Whether the app has settled. If so, any checkpoint that was owed has been taken. */
  static boolean settle() {
    beforeLooking();
    if (!Rest.hasSettled()) {
      return false;
    }
    owed = owed && !take(null, payload(false, Rest.isQuiet()));
    return !owed;
  }

  /**
   * Called before looking at the views outside any task. The first question to an accessibility
   * provider changes things (Compose adds a view), so it gets a place in the schedule.
   */
  static void beforeLooking() {
    for (android.view.View root : Windows.shown()) {
      if (Session.running && VirtualViews.hasUnasked(root)) {
        look(null);
        return;
      }
    }
  }

  private static boolean look(Step step) {
    Schedule.begin(Loop.main.strand, Kind.CHECKPOINT, LOOK, step, payload(false, false));
    Loop.main.quietly(Views::listing);
    Schedule.end(Loop.main.strand);
    return true;
  }

  static void takeLast() {
    take(null, payload(true, Rest.isQuiet()));
  }

  /** False if it has to wait. */
  static boolean replay(Step step, long waited) {
    if (step.name == LOOK.id) {
      return look(step);
    }
    boolean[] taken = new boolean[1];
    Loop.main.quietly(() -> taken[0] = isReady(step, waited) && take(step, (Struct) step.payload));
    return taken[0];
  }

  private static boolean isReady(Step step, long waited) {
    if (Session.isStrict()) {
      reportExtraWork(step);
      return true;
    }
    if (Haste.on && waited > Haste.longestWait()) {
      return true;
    }
    if (isLast(step)) {
      return waited > LAST_PATIENCE_MS || (Rest.hasSettled() && !Waits.hasSleepers());
    }
    return waited > PATIENCE_MS || Rest.hasSettled() || looksAsRecorded(step.script);
  }

  /** An idle app that already shows what the recording came to rest at need not be watched. */
  private static boolean looksAsRecorded(Script checkpoint) {
    return checkpoint.views != null
        && Rest.isIdle()
        && checkpoint.views == Views.listing().hashCode();
  }

  /** When recorded, nothing was due here. So what is due now is work that the recording lacks. */
  private static void reportExtraWork(Step step) {
    if ((Boolean) ((Struct) step.payload).get("quiet")) {
      long time = step.time / 1_000_000 - SLACK_MS;
      Name extra = Loop.overdue(time);
      extra = extra != null ? extra : Jobs.unexpected(time);
      if (extra != null) {
        Session.deviate(
            Deviation.EXTRA_TASK,
            extra.cause,
            extra.text + " is due, but did not run when recorded");
      }
    }
  }

  private static boolean take(Step step, Struct payload) {
    Strand strand = Loop.main.strand;
    boolean last = (Boolean) payload.get("last");
    Task task = Schedule.begin(strand, Kind.CHECKPOINT, NAME, step, payload);
    strand.muted++;
    int wakings = Schedule.wakings;
    boolean alone = Strand.busyCount() == 1;
    boolean kept = false;
    // The app's policy may forbid its main thread the disk.
    StrictMode.ThreadPolicy policy = StrictMode.allowThreadDiskWrites();
    try {
      String views = Views.listing();
      String preferences = STORED.preferences();
      String files = STORED.files();
      kept = step != null || last || (alone && wakings == Schedule.wakings);
      if (kept) {
        Log.checkpoint(task, last, views, preferences, files, Requests.listing());
      }
    } catch (IOException unreadable) {
      Session.fault(unreadable);
    } finally {
      StrictMode.setThreadPolicy(policy);
      Schedule.end(strand, kept ? Schedule.RAN_APP_CODE : Schedule.CARRIER);
    }
    return kept;
  }
}
