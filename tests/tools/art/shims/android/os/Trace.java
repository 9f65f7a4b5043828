package android.os;

/** Host stand-in: tracing is off. */
public final class Trace {
  public static boolean isEnabled() {
    return false;
  }

  public static boolean isTagEnabled(long tag) {
    return false;
  }

  public static void traceBegin(long tag, String name) {}

  public static void traceEnd(long tag) {}

  public static void beginSection(String name) {}

  public static void endSection() {}
}
