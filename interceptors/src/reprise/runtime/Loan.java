package reprise.runtime;

import android.app.ActivityManager;
import android.content.pm.ApplicationInfo;
import android.os.Build;
import android.os.Process;
import android.os.SystemClock;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Gives the user's data back when the host that set it aside has gone.
 *
 * <p>The host's {@code loan/steps.sh} describes the folders, and does the same from the other end
 * of the cable. This side exists because the user may open the app before any command runs again.
 * It only renames, and deletes nothing but empty folders.
 */
public final class Loan {
  /** Where the user's files are kept in one of the app's external folders. */
  static final String EXTERNAL = ".reprise";

  private static final int FIRST_CONTACT_S = 90;
  private static final int ALONE_S = 15;

  private final File root;
  private final File own;
  private final boolean isPrivate;
  private final List<String> stays;

  /** The first of the entries that stay is the one that holds the user's files. */
  private Loan(File root, boolean isPrivate, String... stays) {
    this.root = root;
    this.own = new File(root, stays[0]);
    this.isPrivate = isPrivate;
    this.stays = Arrays.asList(stays);
  }

  /** Where a run may throw files away, or null if the app's data is the user's own. */
  static File junk(AppData data) {
    File saved = new File(data.own, "saved");
    return saved.isDirectory() ? new File(saved, "junk") : null;
  }

  /** The system would erase the user's files too, so only the run's own go. */
  public static boolean clearApplicationUserData(ActivityManager manager) throws IOException {
    if (Session.data == null || junk(Session.data) == null) {
      return manager.clearApplicationUserData();
    }
    Session.data.setAside();
    Process.killProcess(Process.myPid());
    return true;
  }

  /** Ends the process once the host has gone, or the user would go on working in borrowed data. */
  static void watch() {
    if (junk(Session.data) == null) {
      return;
    }
    Session.daemon(
        "loan",
        () -> {
          for (int left = FIRST_CONTACT_S;
              left > 0;
              left = Control.hasHost() ? ALONE_S : left - 1) {
            SystemClock.sleep(1000);
          }
          Process.killProcess(Process.myPid());
        });
  }

  /** The host keeps the media folder's files, and a card's, where the app cannot reach them. */
  static void giveBack(ApplicationInfo app) throws IOException {
    ofPrivate(app.dataDir).giveBack();
    if (Build.VERSION.SDK_INT >= 24 && app.deviceProtectedDataDir != null) {
      ofPrivate(app.deviceProtectedDataDir).giveBack();
    }
    File external = new File("/sdcard/Android/data", app.packageName);
    new Loan(external, false, EXTERNAL, "cache").giveBack();
    new Loan(new File(external, "cache"), false, EXTERNAL).giveBack();
  }

  private static Loan ofPrivate(String directory) {
    return new Loan(new File(directory), true, "reprise", "lib", "cache", "code_cache");
  }

  private void giveBack() throws IOException {
    File saved = new File(own, "saved");
    File saving = new File(own, "saving");
    File returning = new File(own, "returning");
    File cache = new File(root, "cache");
    if (saved.isDirectory()) {
      File bin = unused(new File(saved, "junk"));
      new File(bin, "cache").mkdirs();
      moveAll(root, bin);
      if (isPrivate) {
        moveAll(cache, new File(bin, "cache"));
      }
      rename(saved, returning);
    } else if (saving.isDirectory()) {
      rename(saving, returning);
    }
    if (returning.isDirectory()) {
      File files = new File(returning, "data");
      if (isPrivate) {
        files.setReadable(true);
        files.setWritable(true);
        files.setExecutable(true);
      }
      if (files.isDirectory() && files.list() == null) {
        throw new IOException("cannot give the app's data back: cannot read " + files);
      }
      moveAll(files, root);
      if (isPrivate) {
        cache.mkdir();
        moveAll(new File(returning, "cache"), cache);
      }
      rename(returning, leftover());
    }
  }

  /** What is in the way was made since the loan began, and is kept too. */
  private void moveAll(File from, File to) throws IOException {
    for (String entry : AppData.sorted(from)) {
      if (from.equals(root) && stays.contains(entry)) {
        continue;
      }
      File place = new File(to, entry);
      if (place.exists()) {
        rename(place, leftover());
      }
      rename(new File(from, entry), place);
    }
  }

  private File leftover() {
    File leftovers = new File(own, "leftover");
    leftovers.mkdir();
    return unused(leftovers);
  }

  /** The first numbered name that a folder lacks. */
  static File unused(File folder) {
    int number = 0;
    while (new File(folder, Integer.toString(number)).exists()) {
      number++;
    }
    return new File(folder, Integer.toString(number));
  }

  private static void rename(File from, File to) throws IOException {
    if (!from.renameTo(to)) {
      throw new IOException("cannot give the app's data back: cannot move " + from + " to " + to);
    }
  }
}
