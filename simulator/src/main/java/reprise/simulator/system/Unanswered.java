package reprise.simulator.system;

import android.util.Log;

/**
 * Remembers, per thread, the last null that a service gave only because the simulator does not
 * implement the call. A null pointer of that type is then the simulator's fault, not the app's.
 */
public final class Unanswered {
  private static final boolean VERBOSE = Boolean.getBoolean("reprise.unanswered");
  private static final ThreadLocal<Call> LAST = new ThreadLocal<>();

  private Unanswered() {}

  static void note(Call call) {
    if (VERBOSE) {
      Log.d("Simulator", "unanswered: " + describe(call));
    }
    if (call.adapt(null) == null && call.type().returnType() != void.class) {
      LAST.set(call);
    }
  }

  /** The missing service call behind a failure on the current thread, or null if none is. */
  public static String behind(Throwable failure) {
    Call last = LAST.get();
    if (last == null
        || !(failure instanceof NullPointerException)
        || failure.getMessage() == null) {
      return null;
    }
    // The JVM's message names the type whose method was called, or the call that gave the null.
    String message = failure.getMessage();
    boolean ours =
        message.contains("." + last.name() + "(")
            || (last.type().returnType() != String.class
                && message.startsWith(
                    "Cannot invoke \"" + last.type().returnType().getName() + "."));
    return ours ? "the system service call " + describe(last) : null;
  }

  private static String describe(Call call) {
    return call.service().substring(call.service().lastIndexOf('.') + 1) + "." + call.name();
  }
}
