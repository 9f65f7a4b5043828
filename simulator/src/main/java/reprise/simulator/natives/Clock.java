package reprise.simulator.natives;

import java.lang.management.ManagementFactory;
import reprise.simulator.link.Replaces;

/** Android's clocks, all read from the host's, so they agree with {@link System#nanoTime}. */
@Replaces("android.os.SystemClock")
public final class Clock {
  private Clock() {}

  public static long uptimeNanos() {
    return System.nanoTime();
  }

  public static long uptimeMillis() {
    return System.nanoTime() / 1_000_000;
  }

  public static long elapsedRealtimeNanos() {
    return uptimeNanos();
  }

  public static long elapsedRealtime() {
    return uptimeMillis();
  }

  public static long currentThreadTimeMicro() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1000;
  }

  public static long currentThreadTimeMillis() {
    return currentThreadTimeMicro() / 1000;
  }

  public static long currentTimeMicro() {
    return System.currentTimeMillis() * 1000;
  }
}
