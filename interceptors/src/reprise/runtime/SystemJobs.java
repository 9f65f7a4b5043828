package reprise.runtime;

import android.app.job.JobScheduler;
import android.os.Message;

/**
 * Orders the cancelling of a system job against its service's messages.
 *
 * <p>WorkManager finishes a job on the main thread while it cancels it on another. Whichever
 * reaches the system first decides whether the service is told to stop.
 */
public final class SystemJobs {
  private static final Object SCHEDULER = new Object();

  private SystemJobs() {}

  public static void cancel(JobScheduler scheduler, int id) {
    ordered(() -> scheduler.cancel(id));
  }

  static boolean isJobMessage(Name name) {
    return name.text.startsWith("android.app.job.");
  }

  static void dispatch(Message message) {
    ordered(() -> message.getTarget().dispatchMessage(message));
  }

  private static void ordered(Runnable call) {
    Hooks.accessing(SCHEDULER);
    try {
      call.run();
    } finally {
      Hooks.accessed();
    }
  }
}
