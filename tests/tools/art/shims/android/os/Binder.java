package android.os;

/** Host stand-in with only what Looper calls: there is no IPC. */
public class Binder {
  public static long clearCallingIdentity() {
    return 0;
  }

  public static void flushPendingCommands() {}
}
