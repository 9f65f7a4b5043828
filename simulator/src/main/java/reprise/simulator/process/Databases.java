package reprise.simulator.process;

import android.database.sqlite.SQLiteConnection;
import reprise.simulator.kernel.Mounts;
import reprise.simulator.link.Members;
import reprise.simulator.link.Redirects;

/** Maps the path of a database, which SQLite opens without going through the JDK. */
@Redirects("android.database.sqlite.SQLiteConnection")
public final class Databases {
  private Databases() {}

  public static long nativeOpen(
      String path, int flags, String label, boolean trace, boolean profile, int size, int count) {
    Object[] arguments = {Mounts.host(path), flags, label, trace, profile, size, count};
    return Members.<Long>call(SQLiteConnection.class, "nativeOpen", arguments);
  }
}
