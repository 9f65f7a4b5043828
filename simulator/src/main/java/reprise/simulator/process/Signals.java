package reprise.simulator.process;

import android.os.Process;
import reprise.simulator.link.Replaces;

/** Lets the app kill itself, as {@code Process.killProcess} does. There is no other to signal. */
@Replaces("android.os.Process")
public final class Signals {
  private Signals() {}

  public static void sendSignal(int pid, int signal) {
    if (pid == AppProcess.pid() && signal == Process.SIGNAL_KILL) {
      AppProcess.die(Death.KILLED);
    }
  }

  public static void sendSignalQuiet(int pid, int signal) {
    sendSignal(pid, signal);
  }
}
