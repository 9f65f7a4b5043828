package reprise.runtime;

import java.lang.Thread.UncaughtExceptionHandler;
import java.util.ArrayList;
import java.util.List;

/**
 * Logs an uncaught exception on any thread, and ends the run there.
 *
 * <p>This handler stays outermost, ahead of any that the app installs. On replay those are not
 * called at all, so a crash reporter never reports the same crash again.
 */
public final class Crashes {
  private static final int MOST_CAUSES = 32;

  private static UncaughtExceptionHandler system;
  private static volatile UncaughtExceptionHandler apps;

  private Crashes() {}

  static void install() {
    system = Thread.getDefaultUncaughtExceptionHandler();
    apps = system;
    Thread.setDefaultUncaughtExceptionHandler(Crashes::crashed);
  }

  public static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler() {
    return Session.began ? apps : Thread.getDefaultUncaughtExceptionHandler();
  }

  public static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
    if (Session.began) {
      apps = handler;
    } else {
      Thread.setDefaultUncaughtExceptionHandler(handler);
    }
  }

  private static void crashed(Thread thread, Throwable failure) {
    if (failure instanceof Hidden.Missing) {
      Session.fault(failure);
    } else if (Session.running) {
      log(thread, failure);
    }
    KeptRuns.noteCrash();
    UncaughtExceptionHandler next = Session.plan == null ? apps : system;
    if (next != null) {
      next.uncaughtException(thread, failure);
    }
  }

  private static void log(Thread thread, Throwable failure) {
    Strand strand = Strand.current();
    Task task = strand.task;
    while (task != null && !task.isScheduled()) {
      task = task.outer;
    }
    task = task != null ? task : strand.last;
    Step step = task == null || task.script == null ? null : task.script.next();
    if (step != null && step.tag == Tag.CRASH) {
      Turnstile.await(strand, step);
    }
    strand.muted++;
    List<Object> chain = describe(failure);
    synchronized (Log.class) {
      Schedule.cut();
      Log.crash(task == null ? 0 : task.id, thread.getName(), chain);
      Session.close();
    }
  }

  private static List<Object> describe(Throwable failure) {
    List<Object> chain = new ArrayList<>();
    for (Throwable link = failure;
        link != null && chain.size() < MOST_CAUSES;
        link = link.getCause()) {
      List<Object> frames = new ArrayList<>();
      for (StackTraceElement frame : link.getStackTrace()) {
        frames.add(describe(frame));
      }
      Struct struct = new Struct("throwable").with("class", link.getClass().getName());
      chain.add(struct.with("message", link.getMessage()).with("frames", frames));
    }
    return chain;
  }

  private static String describe(StackTraceElement frame) {
    String file = frame.getFileName() == null ? "Unknown Source" : frame.getFileName();
    String line = frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber();
    return frame.getClassName() + "." + frame.getMethodName() + "(" + file + line + ")";
  }

  /** Where the app called into the runtime. */
  static String firstAppFrame(Throwable here) {
    for (StackTraceElement frame : here.getStackTrace()) {
      String type = frame.getClassName();
      if (!type.startsWith("reprise.") && !type.contains("$reprise")) {
        return describe(frame);
      }
    }
    return "an unknown place";
  }
}
