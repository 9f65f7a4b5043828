package reprise.runtime;

import android.os.Debug;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * Holds a replay before the tasks that the host has named, until the host lets it go on.
 *
 * <p>The task that is held has the turn, so no other step passes meanwhile.
 */
final class Stops {
  private static final Semaphore RELEASED = new Semaphore(0);

  /** Null if there are none. Never changed once the run has begun. */
  private static Set<Long> tasks;

  private static boolean debugged;
  private static volatile boolean holding;

  private Stops() {}

  /** Takes the host's file, if there is one: "debug" or a task on each line. */
  static void read(File file) throws IOException {
    if (!file.isFile()) {
      return;
    }
    tasks = new HashSet<>();
    try (BufferedReader in = new BufferedReader(new FileReader(file))) {
      for (String line; (line = in.readLine()) != null; ) {
        if (line.equals("debug")) {
          debugged = true;
        } else {
          tasks.add(Long.parseLong(line));
        }
      }
    } finally {
      file.delete();
    }
  }

  /** The boot task begins before the host can connect, so it is never held. */
  static void before(Step step) {
    if (tasks != null && step != null && step.kind != Kind.BOOT && tasks.contains(step.script.id)) {
      holding = true;
      Control.announceStop(step.script.id);
      RELEASED.acquireUninterruptibly();
      holding = false;
    }
  }

  static void release() {
    RELEASED.release();
  }

  private static boolean isDebugged() {
    return debugged || Debug.isDebuggerConnected();
  }

  /**
   * Whether the run's standing still says nothing about the plan. A guided run must still skip what
   * does not come, so there only a thread that seems to be at work is taken to be at a breakpoint.
   */
  static boolean isExcused() {
    return holding || (isDebugged() && (Session.isStrict() || Strand.busyCount() > 0));
  }
}
