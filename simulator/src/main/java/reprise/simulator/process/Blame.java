package reprise.simulator.process;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InaccessibleObjectException;
import java.util.regex.Pattern;
import reprise.simulator.kernel.Life;
import reprise.simulator.link.Limit;

/**
 * Decides whether an uncaught exception is the app's crash or the simulator's limit.
 *
 * <p>The type alone cannot tell, since apps throw every type, and the system refuses bad requests
 * here as it does on a phone. So it is the type together with where it was thrown.
 */
final class Blame {
  /** Causes can form a cycle. */
  private static final int DEEPEST = 32;

  /** How the JVM describes a call on a binder interface that is null, or on what one returned. */
  private static final Pattern MISSING_SERVICE =
      Pattern.compile("\"(com\\.)?android\\.[a-z.]+I[A-Z][a-z]\\w*\\.\\w+\\(");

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
    StackTraceElement origin = origin(thrown);
    if (origin == null) {
      return null;
    }
    String message = String.valueOf(thrown.getMessage());
    String where = thrown + ", at " + origin;
    if (Life.isOfApp(origin)) {
      if (thrown instanceof UnsatisfiedLinkError && code.hasNativeLibraries()) {
        return "it cannot run the app's native libraries (" + where + ")";
      }
      return isRejectedByJvm(thrown, message) ? "the JVM differs from ART (" + where + ")" : null;
    }
    if (thrown instanceof LinkageError
        && thrown.getCause() == null
        && !origin.getClassName().equals(AppLoader.class.getName())) {
      return "part of the framework does not run on a JVM (" + where + ")";
    }
    if (thrown instanceof NullPointerException && MISSING_SERVICE.matcher(message).find()) {
      return "a system service is missing (" + where + ")";
    }
    boolean slip =
        thrown instanceof NullPointerException
            || thrown instanceof ClassCastException
            || thrown instanceof UnsupportedOperationException
            || thrown instanceof ClassFormatError;
    return slip && origin.getClassName().startsWith("reprise.simulator.")
        ? "it failed to handle a request (" + where + ")"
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
