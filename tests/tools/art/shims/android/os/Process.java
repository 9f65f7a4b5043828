package android.os;

import android.system.Os;

/** Host stand-in; priorities are ignored. */
public class Process {
  public static final int THREAD_PRIORITY_DEFAULT = 0;
  public static final int THREAD_PRIORITY_BACKGROUND = 10;

  public static int myPid() {
    return Os.getpid();
  }

  public static int myTid() {
    return Os.gettid();
  }

  public static int myUid() {
    return Os.getuid();
  }

  public static void setThreadPriority(int priority) {}

  public static void setThreadPriority(int tid, int priority) {}
}
