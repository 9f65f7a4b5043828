package reprise.runtime;

import android.os.Debug;
import android.os.Looper;
import android.os.Process;
import android.os.SystemClock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Ends a run whose main thread has hung, as Android does, and logs that as a crash.
 *
 * <p>So a hang is deduplicated, minimised and replayed like any crash. Its frames are those that
 * stayed on the stack throughout, without lines: a loop is caught at another place each time.
 */
final class Hangs {
  private static final String EXCEPTION = "ApplicationNotResponding";
  private static final long TICK_MS = 250;

  /** Android's timeout for an input, 5 s. Counting ticks leaves out time that the process lost. */
  private static final int TICKS = 20;

  private static final int FIRST_SAMPLE = 4;
  private static boolean watching;

  private Hangs() {}

  /** Whether a crash's chain, as a plan holds it, stands for a hang. */
  static boolean isHang(Object chain) {
    List<?> links = chain instanceof List ? (List<?>) chain : Collections.emptyList();
    Object first = links.isEmpty() ? null : links.get(0);
    return first instanceof Struct && EXCEPTION.equals(((Struct) first).get("class"));
  }

  static synchronized void watch() {
    if (!watching) {
      watching = true;
      Session.daemon("hangs", Hangs::run);
    }
  }

  private static void run() {
    Task stuck = null;
    List<String> frames = null;
    for (int ticks = 0; ticks < TICKS; ticks++) {
      SystemClock.sleep(TICK_MS);
      if (Session.began && !Session.running) {
        return;
      }
      Task task = mainTask();
      if (task == null || task != stuck || Debug.isDebuggerConnected()) {
        stuck = task;
        frames = null;
        ticks = 0;
      } else if (ticks >= FIRST_SAMPLE) {
        frames = shared(frames, sample());
      }
    }
    report(stuck, frames);
  }

  /** Null before the first input: Android gives a launch much longer. */
  private static Task mainTask() {
    Task task = Loop.main == null ? null : Loop.main.strand.task;
    while (task != null && !task.isScheduled()) {
      task = task.outer;
    }
    return task != null && (task.kind == Kind.INPUT || Haste.inputs() > 0) ? task : null;
  }

  private static List<String> sample() {
    List<String> frames = new ArrayList<>();
    for (StackTraceElement frame : Looper.getMainLooper().getThread().getStackTrace()) {
      String file = frame.getFileName() == null ? "Unknown Source" : frame.getFileName();
      frames.add(frame.getClassName() + "." + frame.getMethodName() + "(" + file + ")");
    }
    return frames;
  }

  /** The outermost frames that both have. */
  private static List<String> shared(List<String> before, List<String> now) {
    int count = before == null ? now.size() : 0;
    while (before != null
        && count < Math.min(before.size(), now.size())
        && before.get(before.size() - 1 - count).equals(now.get(now.size() - 1 - count))) {
      count++;
    }
    return now.subList(now.size() - count, now.size());
  }

  private static void report(Task task, List<String> frames) {
    Struct hang = new Struct("throwable").with("class", EXCEPTION);
    hang.with("message", "the main thread was busy for more than 5 s").with("frames", frames);
    synchronized (Log.class) {
      Schedule.cut();
      Log.crash(task.id, "main", Collections.<Object>singletonList(hang));
      Session.close();
    }
    Process.killProcess(Process.myPid());
  }
}
