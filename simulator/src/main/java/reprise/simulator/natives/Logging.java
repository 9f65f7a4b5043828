package reprise.simulator.natives;

import android.util.Log;
import reprise.simulator.control.Logcat;
import reprise.simulator.link.Replaces;

/** Sends {@link Log} to the simulator's logcat. */
@Replaces("android.util.Log")
public final class Logging {
  private Logging() {}

  public static int println_native(int buffer, int priority, String tag, String message) {
    if (message == null) {
      throw new NullPointerException("println needs a message");
    }
    // Ripples need the GPU. Without it they are skipped, with a complaint on every frame.
    if (!"RippleDrawable".equals(tag)) {
      Logcat.add(priority, tag, message);
    }
    return message.length();
  }

  public static boolean isLoggable(String tag, int priority) {
    return priority >= Log.INFO;
  }

  public static int logger_entry_max_payload_native() {
    return 4068;
  }
}
