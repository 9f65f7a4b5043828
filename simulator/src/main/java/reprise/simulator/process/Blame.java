package reprise.simulator.process;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InaccessibleObjectException;
import reprise.simulator.kernel.Life;
import reprise.simulator.link.Limit;
import reprise.simulator.system.Unanswered;

/**
 * Decides whether an uncaught exception is the app's crash or the simulator's limit.
 *
 * <p>The type alone cannot tell, since apps throw every type, and the system refuses bad requests
 * here as it does on a phone. So it is the type together with where it was thrown.
 */
final class Blame {
  /** Causes can form a cycle. */
  private static final int DEEPEST = 32;

  private Blame() {}

  static Death of(Throwable failure, AppCode code) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < DEEPEST; depth++, cause = cause.getCause()) {
      String lack = lack(cause, code);
      if (lack != null) {
        return new Death(Death.Kind.LIMIT, lack);
      }
    }
    return new Death(Death.Kind.CRASH, stackTrace(failure));
  }

  static String stackTrace(Throwable failure) {
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  /** What the simulator lacks, if that is why this was thrown. */
  private static String lack(Throwable thrown, AppCode code) {
    if (thrown instanceof Limit) {
      return thrown.getMessage();
    }
    String unanswered = Unanswered.behind(thrown);
    StackTraceElement origin = origin(thrown);
    if (unanswered != null || origin == null) {
      return unanswered;
    }
    String message = String.valueOf(thrown.getMessage());
    String where = thrown + ", at " + origin;
    if (thrown instanceof ClassNotFoundException
        && message.startsWith("com.google.android.maps.")) {
      return "Google's maps library (" + message + ")";
    }
    if (Life.isOfApp(origin)) {
      if (thrown instanceof UnsatisfiedLinkError && code.hasNativeLibraries()) {
        return "native code of its own (" + message.split(" in java.library.path")[0] + ")";
      }
      return isRejectedByJvm(thrown, message)
          ? "what ART allows and a JVM does not (" + where + ")"
          : null;
    }
    if (thrown instanceof LinkageError
        && (thrown.getCause() == null || thrown.getCause() instanceof ClassNotFoundException)
        && !origin.getClassName().equals(AppLoader.class.getName())) {
      return "a part of the framework that cannot run on a JVM (" + where + ")";
    }
    if (origin.isNativeMethod()
        && (thrown instanceof UnsupportedOperationException
            || message.contains("outside of Android"))) {
      return "a part of Android's native library that its host build omits (" + where + ")";
    }
    boolean slip =
        thrown instanceof NullPointerException
            || thrown instanceof ClassCastException
            || thrown instanceof UnsupportedOperationException
            || thrown instanceof ClassFormatError;
    return slip && origin.getClassName().startsWith("reprise.simulator.")
        ? "a request that the system server mishandled (" + where + ")"
        : null;
  }

  /** Whether app code failed to link for want of something that Android's {@code java.*} has. */
  private static boolean isRejectedByJvm(Throwable thrown, String message) {
    return thrown instanceof VerifyError
        || (thrown instanceof IllegalAccessError && message.contains("module java."))
        || (thrown instanceof NoSuchMethodError && message.matches("'\\S+ javax?\\..*"))
        || thrown instanceof InaccessibleObjectException;
  }

  /** The innermost frame outside the JDK. */
  private static StackTraceElement origin(Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getModuleName() == null) {
        return frame;
      }
    }
    return null;
  }
}
