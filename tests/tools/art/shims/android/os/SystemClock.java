package android.os;

/** Host stand-in. The host never deep-sleeps, so uptime and elapsed time are one clock. */
public final class SystemClock {
  private SystemClock() {}

  public static long uptimeMillis() {
    return System.nanoTime() / 1_000_000;
  }

  public static long elapsedRealtime() {
    return uptimeMillis();
  }

  public static long elapsedRealtimeNanos() {
    return System.nanoTime();
  }

  public static long currentThreadTimeMillis() {
    return dalvik.system.VMDebug.threadCpuTimeNanos() / 1_000_000;
  }

  public static void sleep(long ms) {
    boolean interrupted = false;
    for (long end = uptimeMillis() + ms; ms > 0; ms = end - uptimeMillis()) {
      try {
        Thread.sleep(ms);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) Thread.currentThread().interrupt();
  }
}
