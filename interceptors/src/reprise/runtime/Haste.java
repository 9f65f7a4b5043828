package reprise.runtime;

import android.app.Activity;
import android.os.SystemClock;
import android.view.Choreographer;
import android.view.View;
import android.view.Window;
import android.view.WindowManager.LayoutParams;
import java.util.List;

/**
 * Brings the app to rest by moving its clock on, rather than by waiting.
 *
 * <p>A search makes thousands of inputs, and nearly all the time after each goes to animations and
 * short timers. A hasty run draws the next frame at once with a later time, and brings timers
 * forward in their order. To the app that is a phone which stalls for a moment after each input,
 * and the trace holds the times that it saw, so it replays like any other.
 */
final class Haste {
  /** How far the clock moves between two forced frames, and how far ahead timers are fetched. */
  static final long LEAP_MS = 400;

  /** Bounds for an app that animates or ticks for ever, for each input. */
  private static final int MOST_FRAMES = 10;

  private static final int MOST_FETCHES = 3;

  /** How long the system may take to replace a window that is on its way out. */
  private static final long HANDOVER_MS = 500;

  static volatile boolean on;

  /** How long an app at rest is given to come up with the plan's next step. */
  private static volatile long patience;

  private static volatile long quiet;
  private static volatile long horizon = LEAP_MS;
  private static volatile boolean holding;
  private static volatile int inputs;
  private static volatile long activityStartedAt;

  /** The rest belong to the main thread. */
  private static boolean wantsFrame;

  private static boolean hasStopped;
  private static int frames;
  private static int stillFrames;
  private static int fetches;
  private static String views;

  private Haste() {}

  static synchronized void begin(long patienceMillis) {
    if (!on) {
      patience = patienceMillis;
      on = true;
      Hangs.watch();
    }
  }

  /**
   * Sets what the next rest is to be like.
   *
   * @param quietMillis how long nothing must have run
   * @param horizonMillis how far ahead timers are fetched
   * @param isHolding whether a finger stays down meanwhile
   */
  static void expect(long quietMillis, long horizonMillis, boolean isHolding) {
    quiet = quietMillis;
    horizon = horizonMillis;
    holding = isHolding;
    renew();
  }

  /** Ends what {@link #expect} asked for, so that the next touch is not taken for a long one. */
  static void relax() {
    horizon = LEAP_MS;
    holding = false;
  }

  /** How many inputs and device actions this life has had. */
  static int inputs() {
    return inputs;
  }

  static void noteEnd(Task task) {
    if (task.kind == Kind.INPUT || task.kind == Kind.EXTERNAL) {
      inputs++;
      renew();
    } else if (task.kind == Kind.FRAMEWORK_MESSAGE && MessageNames.isLifecycle(task.name)) {
      activityStartedAt = 0;
      hasStopped = task.name.text.contains("Stop") || task.name.text.contains("Destroy");
      renew();
    }
  }

  /** The system answers a start of an activity only later, by pausing the one in front. */
  static void noteActivityStart() {
    activityStartedAt = SystemClock.uptimeMillis();
  }

  private static void renew() {
    frames = 0;
    fetches = 0;
    // An animation takes its start time from its first frame, in which nothing moves yet.
    stillFrames = -1;
  }

  /** True once for each frame that the main loop is to draw now. */
  static boolean takeFrame() {
    boolean wanted = wantsFrame && Session.running;
    wantsFrame = false;
    return wanted;
  }

  /** Whether the app is at rest. If it is not, this moves it a step closer. */
  static boolean hasSettled() {
    if (Strand.busyCount() > 0 || (Touches.isDown() && !holding) || forcesFrame()) {
      return false;
    }
    if (Loop.main.hasDueMessage() && frames < MOST_FRAMES) {
      return false;
    }
    if (Loop.main.idleHandlers.reportIdle() || (fetches < MOST_FETCHES && fetchesTimers())) {
      return false;
    }
    long idle = Rest.sinceWork();
    boolean isTicking = Rest.sinceInput() >= HANDOVER_MS;
    // A device that answers quickly also hands the focus over quickly.
    long handover = quiet == 0 ? HANDOVER_MS : Math.min(HANDOVER_MS, 40 * quiet);
    return isBetweenWindows() ? idle >= handover : idle >= quiet || isTicking;
  }

  private static boolean forcesFrame() {
    if (frames >= MOST_FRAMES || !Hidden.isFrameScheduled(Choreographer.getInstance())) {
      return false;
    }
    String now = Views.listing();
    if (!now.equals(views) || Loop.main.hasDueMessage() || awaitsLayout()) {
      views = now;
      stillFrames = Math.min(stillFrames, 0);
    }
    if (stillFrames > 0) {
      return false;
    }
    // A finger that stays down must not seem to have been there before its timers have run.
    Clocks.skip(frames == 0 || holding ? 0 : LEAP_MS);
    frames++;
    stillFrames++;
    wantsFrame = true;
    return true;
  }

  private static boolean awaitsLayout() {
    for (View root : Windows.shown()) {
      if (root.isLayoutRequested()) {
        return true;
      }
    }
    return false;
  }

  private static boolean fetchesTimers() {
    long gained = Loop.main.bringForward(horizon);
    if (gained > 0) {
      Clocks.skip(gained);
      fetches++;
      stillFrames = -1;
    }
    return gained > 0;
  }

  /** Whether the window that has the focus is not the one that will have it. */
  private static boolean isBetweenWindows() {
    if (SystemClock.uptimeMillis() - activityStartedAt < HANDOVER_MS) {
      return true;
    }
    View top = topmost();
    // The dialogs of an activity that has stopped stay, out of sight.
    if (top == null || (hasStopped && !showsActivity())) {
      return !hasStopped && Rest.sinceInput() < 2 * HANDOVER_MS;
    }
    return !top.hasWindowFocus() || top.getWidth() == 0 || isLeaving(top);
  }

  private static boolean showsActivity() {
    for (View root : Windows.shown()) {
      if (Windows.params(root).type == LayoutParams.TYPE_BASE_APPLICATION) {
        return true;
      }
    }
    return false;
  }

  /** The topmost window that takes the focus, or null. */
  private static View topmost() {
    List<View> shown = Windows.shown();
    for (int i = shown.size() - 1; i >= 0; i--) {
      if ((Windows.params(shown.get(i)).flags & LayoutParams.FLAG_NOT_FOCUSABLE) == 0) {
        return shown.get(i);
      }
    }
    return null;
  }

  /**
   * Whether no finger could reach a window now. An activity stays visible under the next for a
   * while, and a plan that has lost its Back must not tap it there.
   */
  static boolean isCovered(View root) {
    return root != topmost() && !root.hasWindowFocus();
  }

  private static boolean isLeaving(View root) {
    Window window = Hidden.windowOf(root);
    if (window == null || !(window.getContext() instanceof Activity)) {
      return false;
    }
    Activity activity = (Activity) window.getContext();
    return activity.isFinishing() || !Hidden.isResumed(activity);
  }

  /** Whether a step that has had the turn for this long is not going to come. */
  static boolean despairs(long waited) {
    if (!on || !Control.isDeviceReady()) {
      return false;
    }
    boolean[] settled = new boolean[1];
    Loop.main.quietly(() -> settled[0] = hasSettled());
    return (settled[0] && Rest.sinceWork() >= patience) || waited > longestWait();
  }

  /** For a step of another thread, whose start the runtime cannot see coming. */
  static long idleLimit() {
    return 2 * patience;
  }

  /** For an app that never comes to rest. */
  static long longestWait() {
    return 2 * HANDOVER_MS + 8 * patience;
  }
}
