package reprise.runtime;

import android.content.pm.ApplicationInfo;
import android.os.Looper;
import java.io.File;
import java.io.IOException;

/** The one run that this process makes: how it begins and how it ends. */
final class Session {
  /** False before boot, in other processes and after the end. Hooks then only pass calls on. */
  static volatile boolean running;

  /** Stays true after the end, for hooks that must undo what they began. */
  static boolean began;

  static Mode mode = Mode.RECORD;

  /** Null in a recording. */
  static Plan plan;

  static AppData data;

  private static boolean booted;

  private Session() {}

  /** Begins the run that the host has planned, or else one of its own. Only in the main process. */
  static void boot() {
    if (booted || Looper.myLooper() == null || Looper.myLooper() != Looper.getMainLooper()) {
      return;
    }
    booted = true;
    try {
      ApplicationInfo app = Hidden.boundApplication();
      if (app == null || !app.processName.equals(Hidden.processName())) {
        return;
      }
      data = new AppData(new File(app.dataDir));
      File file = new File(data.own, "plan");
      if (!(Hidden.instrumentation() instanceof Launcher)) {
        // The plan goes first: a host's launch that finds one may rely on the loan.
        file.delete();
        beginAlone(app);
      } else if (file.isFile()) {
        KeptRuns.write(new File(data.own, "pid"), android.os.Process.myPid() + "\n");
        Log.open(new File(data.own, "log"));
        Plan given = take(file);
        Stops.read(new File(data.own, "stops"));
        begin(given);
        Control.listen(given.socket, given.token);
        Loan.watch();
      }
    } catch (IOException | RuntimeException | LinkageError failure) {
      fault(failure);
    }
  }

  /** The user or the system has started the app, so no host is there, and none can connect. */
  private static void beginAlone(ApplicationInfo app) throws IOException {
    Loan.giveBack(app);
    // Under any other instrumentation, the app's own tests are running.
    if (Hidden.instrumentation().getClass() == android.app.Instrumentation.class) {
      Hidden.liftChecks();
      Hidden.replaceInstrumentation(new Launcher());
      Log.open(KeptRuns.add(app, data));
      Log.limit(KeptRuns.RUN_MB);
      Plan nothing = new Plan();
      nothing.mode = Mode.RECORD;
      begin(nothing);
    }
  }

  private static Plan take(File file) throws IOException {
    try {
      return PlanReader.read(file, data);
    } finally {
      file.delete();
    }
  }

  private static void begin(Plan given) throws IOException {
    mode = given.mode;
    plan = mode == Mode.RECORD ? null : given;
    data.save();
    Strand.boot();
    Sightings.open();
    PathLog.open();
    Crashes.install();
    began = true;
    running = true;
    if (plan != null) {
      Turnstile.open(plan);
      Watchdog.start();
    }
    Loop.adoptMain();
  }

  static boolean isStrict() {
    return mode == Mode.STRICT;
  }

  /** A strict run stops at its first deviation; any other notes it and goes on. */
  static void deviate(Deviation kind, long task, String detail) {
    synchronized (Log.class) {
      Log.deviation(kind, task, detail);
      if (isStrict()) {
        close();
      }
    }
  }

  /** The runtime itself failed. The app goes on without it, and the run counts for nothing. */
  static void fault(Throwable failure) {
    String trace = android.util.Log.getStackTraceString(failure);
    Log.deviation(Deviation.RUNTIME_FAULT, 0, trace);
    abandon(trace);
  }

  static void abandon(String reason) {
    android.util.Log.e("Reprise", reason);
    close();
  }

  /** Whether the device's own input reaches the app, rather than a plan's. */
  static boolean takesInput() {
    return plan == null || (plan.continues && Turnstile.head() == null);
  }

  /** Every step has passed. */
  static void endPlan() {
    if (plan.continues) {
      Control.announceEnd();
    } else {
      finish();
    }
  }

  static void finish() {
    synchronized (Log.class) {
      if (running) {
        Schedule.cut();
        if (plan == null || plan.finished) {
          Log.finish();
        }
        close();
      }
    }
  }

  static void close() {
    Log.close();
    PathLog.close();
    running = false;
    Control.announceEnd();
  }

  static Thread daemon(String name, Runnable body) {
    Thread thread =
        new Thread(
            () -> {
              Strand.current().muted++;
              try {
                body.run();
              } catch (RuntimeException failure) {
                fault(failure);
              }
            },
            "reprise-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
