package reprise.runtime;

import android.os.SystemClock;
import android.view.View;
import android.view.ViewGroup;

/** Judges whether the app has settled. Asked on the main thread, between tasks. */
final class Rest {
  /** Longer than the delay with which the framework turns a quick tap into a click. */
  private static final long AFTER_INPUT_MS = 90;

  private static final long QUIET_MS = 40;
  private static final long IDLE_MS = 5;

  /** With no focused window, the system is probably between two of them. */
  private static final long UNFOCUSED_QUIET_MS = 400;

  /** An app with a fast ticker is never quiet; after this long, unchanging views have to do. */
  private static final long PATIENCE_MS = 1000;

  private static volatile long lastWork;
  private static volatile long lastFrame;
  private static volatile long lastInput;
  private static String views;
  private static long viewsSince;

  private Rest() {}

  static void noteEnd(Task task, int how) {
    long now = SystemClock.uptimeMillis();
    Haste.noteEnd(task);
    if (task.kind == Kind.FRAME) {
      lastFrame = now;
    } else if (task.kind == Kind.INPUT || task.kind == Kind.EXTERNAL || task.kind == Kind.BOOT) {
      lastInput = now;
      lastWork = now;
      Checkpoints.owe();
    } else if (task.kind == Kind.IDLE_HANDLER) {
      // The system's answer to that is still to come.
      lastWork = IdleHandlers.isReport(task.name) ? now : lastWork;
    } else if (task.kind != Kind.CHECKPOINT) {
      if (how != Schedule.SILENT || MessageNames.isFromSystem(task.name)) {
        lastWork = now;
      }
    }
  }

  /** The host has just sent an input, which may still be on its way. */
  static void expectInput() {
    lastInput = SystemClock.uptimeMillis();
  }

  /** No task but frames has run for a while, so nothing that was due is still waiting. */
  static boolean isQuiet() {
    return Strand.busyCount() == 0 && SystemClock.uptimeMillis() - lastWork >= QUIET_MS;
  }

  /** Nothing is under way just now, although the system may yet have something to say. */
  static boolean isIdle() {
    return Strand.busyCount() == 0
        && !Touches.isDown()
        && sinceWork() >= IDLE_MS
        && Windows.focused() != null
        && !Loop.main.hasDueMessage()
        && !isAnyWindowDisplaced();
  }

  static long sinceWork() {
    return SystemClock.uptimeMillis() - lastWork;
  }

  static long sinceInput() {
    return SystemClock.uptimeMillis() - lastInput;
  }

  static boolean hasSettled() {
    if (Haste.on) {
      return Haste.hasSettled();
    }
    long now = SystemClock.uptimeMillis();
    if (Strand.busyCount() > 0 || Touches.isDown() || now - lastInput < AFTER_INPUT_MS) {
      return false;
    }
    boolean focused = Windows.focused() != null;
    boolean quiet =
        now - lastWork >= (focused ? QUIET_MS : UNFOCUSED_QUIET_MS) && !Loop.main.hasDueMessage();
    if (!quiet && now - lastInput < (focused ? PATIENCE_MS : 5 * PATIENCE_MS)) {
      return false;
    }
    for (View root : Windows.shown()) {
      if (root.getWidth() == 0 && root.isLayoutRequested()) {
        return false;
      }
    }
    // A popup slides in with its layout unchanged, and a tap meanwhile goes astray.
    boolean isMoving =
        now - lastInput < PATIENCE_MS
            && isAnyWindowDisplaced()
            && Hidden.isFrameScheduled(android.view.Choreographer.getInstance());
    return !isMoving && ((quiet && now - lastFrame >= QUIET_MS) || viewsAreStill(now));
  }

  private static boolean isAnyWindowDisplaced() {
    for (View root : Windows.shown()) {
      if (isDisplaced(root)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a window's content is not where its layout puts it, as while a popup slides in. */
  static boolean isDisplaced(View root) {
    View content = root instanceof ViewGroup ? ((ViewGroup) root).getChildAt(0) : null;
    return content != null
        && (!content.getMatrix().isIdentity() || content.getClipBounds() != null);
  }

  /** Ripples and spinners draw frames without moving anything, and are not waited for. */
  private static boolean viewsAreStill(long now) {
    String current = Views.listing();
    if (!current.equals(views) || viewsSince < lastInput) {
      views = current;
      viewsSince = now;
    }
    return now - viewsSince >= QUIET_MS;
  }
}
