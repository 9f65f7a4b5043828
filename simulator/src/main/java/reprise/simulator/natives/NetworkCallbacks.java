package reprise.simulator.natives;

import android.os.HandlerThread;
import android.os.Looper;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/**
 * The thread for network callbacks. The framework keeps it in a constant, but each life needs one.
 */
@Replaces("android.net.ConnectivityThread")
public final class NetworkCallbacks {
  private static HandlerThread thread;

  private NetworkCallbacks() {}

  public static synchronized Object get() {
    if (thread == null || !thread.isAlive()) {
      thread = (HandlerThread) Members.make(Members.type("android.net.ConnectivityThread"));
      thread.start();
    }
    return thread;
  }

  public static Looper getInstanceLooper() {
    return ((HandlerThread) get()).getLooper();
  }
}
