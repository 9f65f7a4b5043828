package reprise.runtime;

import android.app.ApplicationExitInfo;
import android.content.pm.ApplicationInfo;
import android.os.Build;
import android.os.Process;
import android.os.StrictMode;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Keeps the runs that start without a host, in bounded storage, until {@code reprise pull}.
 *
 * <p>A run is a folder of {@code reprise/runs}, named by its start in milliseconds and its process
 * id. It holds {@code log}; {@code app}, the hash of the original build; and {@code crash} if it
 * crashed, with the system's reason where the runtime could not see it. One with {@code recording}
 * is what the host rescued of a recording that lost its cable.
 */
final class KeptRuns {
  static final int RUN_MB = 128;
  private static final long ALL_BYTES = 512L << 20;
  private static final int MOST_RUNS = 50;

  /** Null in a run that a host started. */
  private static File current;

  private KeptRuns() {}

  /** Makes room for this process's run, and returns where its log goes. */
  static File add(ApplicationInfo app, AppData data) throws IOException {
    File runs = new File(data.own, "runs");
    if (Build.VERSION.SDK_INT >= 30 && runs.isDirectory()) {
      Deaths.note(app, runs);
    }
    evict(runs);
    File run = new File(runs, System.currentTimeMillis() + "-" + Process.myPid());
    run.mkdirs();
    write(new File(run, "app"), origin(app));
    current = run;
    return new File(run, "log");
  }

  static void noteCrash() {
    try {
      if (current != null) {
        StrictMode.allowThreadDiskWrites();
        write(new File(current, "crash"), "");
      }
    } catch (IOException full) {
      android.util.Log.w("Reprise", "cannot mark the run as crashed: " + full);
    }
  }

  /** The oldest go first, and crashes only once no other run is left. */
  private static void evict(File runs) {
    List<File> order = new ArrayList<>();
    int ordinary = 0;
    long bytes = 0;
    for (String name : AppData.sorted(runs)) {
      File run = new File(runs, name);
      boolean precious = new File(run, "crash").exists() || new File(run, "recording").exists();
      order.add(precious ? order.size() : ordinary++, run);
      bytes += new File(run, "log").length();
    }
    while (order.size() >= MOST_RUNS || bytes > ALL_BYTES - ((long) RUN_MB << 20)) {
      File run = order.remove(0);
      bytes -= new File(run, "log").length();
      for (String name : AppData.sorted(run)) {
        new File(run, name).delete();
      }
      run.delete();
      if (order.isEmpty()) {
        return;
      }
    }
  }

  /** The app may have been updated by the time that the run is pulled. */
  private static String origin(ApplicationInfo app) throws IOException {
    try (ZipFile apk = new ZipFile(app.sourceDir)) {
      ZipEntry entry = apk.getEntry("reprise/origin");
      if (entry == null) {
        throw new IOException(app.sourceDir + " does not say which build it was made from");
      }
      StringBuilder hash = new StringBuilder();
      InputStream in = apk.getInputStream(entry);
      for (int digit; (digit = in.read()) >= 0; ) {
        hash.append((char) digit);
      }
      return hash.toString();
    }
  }

  static void write(File file, String text) throws IOException {
    try (OutputStream out = new FileOutputStream(file)) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
  }

  /** From API 30 the system remembers native crashes and ANRs, which end a process unannounced. */
  private static final class Deaths {
    static void note(ApplicationInfo app, File runs) {
      try {
        List<String> names = AppData.sorted(runs);
        for (Object each : Hidden.exitReasons(app)) {
          ApplicationExitInfo exit = (ApplicationExitInfo) each;
          String reason = reason(exit);
          String run = reason == null ? null : runOf(exit, names);
          if (run != null) {
            write(new File(runs, run + "/crash"), reason);
          }
        }
      } catch (IOException | RuntimeException unknown) {
        android.util.Log.w("Reprise", "cannot tell how earlier runs ended: " + unknown);
      }
    }

    private static String reason(ApplicationExitInfo exit) {
      switch (exit.getReason()) {
        case ApplicationExitInfo.REASON_CRASH_NATIVE:
          return "signal " + exit.getStatus();
        case ApplicationExitInfo.REASON_ANR:
          return "anr " + exit.getDescription();
        default:
          return null;
      }
    }

    /** Process ids repeat, so it is the last run with that id that began before the death. */
    private static String runOf(ApplicationExitInfo exit, List<String> names) {
      String found = null;
      for (String name : names) {
        if (name.endsWith("-" + exit.getPid()) && name.compareTo(exit.getTimestamp() + ".") < 0) {
          found = name;
        }
      }
      return found;
    }
  }
}
