package reprise.runtime;

import android.os.Process;
import android.os.SystemClock;
import java.io.File;
import java.io.IOException;

/**
 * Gives the user's data back when the host that set it aside has gone.
 *
 * <p>The host's {@code loan.sh} describes the folders, and does the same from the other end of the
 * cable. This side exists because the user may open the app before any command runs again. It only
 * renames, and deletes nothing but empty folders.
 */
final class Loan {
  private static final int FIRST_CONTACT_S = 90;
  private static final int ALONE_S = 15;

  private Loan() {}

  /** Where a run may throw files away, or null if the app's data is the user's own. */
  static File junk(AppData data) {
    File junk = new File(data.own, "saved/junk");
    return junk.isDirectory() ? junk : null;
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

  static void giveBack(AppData data) throws IOException {
    File saved = new File(data.own, "saved");
    File saving = new File(data.own, "saving");
    File returning = new File(data.own, "returning");
    File cache = new File(data.root, "cache");
    if (saved.isDirectory()) {
      File bin = unused(new File(saved, "junk"));
      new File(bin, "cache").mkdirs();
      for (String entry : data.entries()) {
        if (!entry.equals("cache")) {
          rename(new File(data.root, entry), new File(bin, entry));
        }
      }
      moveAll(data, cache, new File(bin, "cache"));
      rename(saved, returning);
    } else if (saving.isDirectory()) {
      rename(saving, returning);
    }
    if (returning.isDirectory()) {
      moveAll(data, new File(returning, "data"), data.root);
      cache.mkdir();
      moveAll(data, new File(returning, "cache"), cache);
      rename(returning, leftover(data));
    }
  }

  /** What is in the way was made since the loan began, and is kept too. */
  private static void moveAll(AppData data, File from, File to) throws IOException {
    for (String entry : AppData.sorted(from)) {
      File place = new File(to, entry);
      if (place.exists()) {
        rename(place, leftover(data));
      }
      rename(new File(from, entry), place);
    }
  }

  private static File leftover(AppData data) {
    File leftovers = new File(data.own, "leftover");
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
