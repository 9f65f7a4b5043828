package reprise.runtime;

import android.widget.Chronometer;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Makes each {@link Chronometer} whose base the app sets show the recorded time.
 *
 * <p>The view reads the real clock inside the framework. So when a task of the main thread ends,
 * its text is worked out again from the time of that task.
 */
public final class Chronometers {
  private static final Map<Chronometer, Reading> SHOWN = new WeakHashMap<>();

  /** The app's elapsed time, less the run's uptime. */
  private static long asleepMillis;

  private Chronometers() {}

  private static final class Reading {
    long second = Long.MIN_VALUE;
    String text;
  }

  public static void setBase(int site, Chronometer view, long base) {
    view.setBase(base);
    Task task = Strand.observed();
    if (task != null && Strand.current().loop == Loop.main) {
      asleepMillis = Clocks.elapsedRealtime(site) - task.time / 1_000_000;
      SHOWN.put(view, new Reading());
    }
  }

  static boolean exist() {
    return !SHOWN.isEmpty();
  }

  /** Only a tick moves the time on; any other change that the framework made is undone. */
  static void correct(Task task) {
    long now = task.time / 1_000_000 + asleepMillis;
    boolean isTick = task.name.text.startsWith(Chronometer.class.getName());
    for (Map.Entry<Chronometer, Reading> each : SHOWN.entrySet()) {
      Chronometer view = each.getKey();
      Reading reading = each.getValue();
      long second = (now - view.getBase()) / 1000;
      boolean isDue = isTick && second != reading.second && Hidden.isRunning(view);
      if (isDue || reading.text == null) {
        reading.second = second;
      }
      if (isDue || !view.getText().toString().equals(reading.text)) {
        Hidden.showTime(view, view.getBase() + reading.second * 1000);
        reading.text = view.getText().toString();
      }
    }
  }
}
