package reprise.runtime;

import android.content.SharedPreferences;
import android.database.Cursor;
import android.database.sqlite.SQLiteDatabase;
import android.database.sqlite.SQLiteException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Lists what the app has stored, for a checkpoint.
 *
 * <p>Preferences are read from memory, because they reach the disk at a time of the framework's
 * choosing. Databases are read through SQLite: their bytes hold random salts, and closing a plain
 * stream on one would drop the app's own locks.
 */
final class StoredState {
  /** Caches, and what crash reporters, analytics and profilers keep for themselves. */
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          "^(cache|shared_prefs|app_webview|app_textures)/.*|.*-(journal|wal|shm|mj\\w+)"
              + "|.*(crashlytics|datatransport|google_app_measurement|gms\\.measurement"
              + "|FirebaseHeartBeat|PersistedInstallation|profileinstall|profileInstall).*");

  private static final int LONGEST_SHOWN = 80;

  /** A file written within this long may change again without its timestamp changing. */
  private static final long TIMESTAMP_GRAIN_MS = 2000;

  /** By path: the size and time at which it was last read, and its digest then. */
  private final Map<String, String[]> digests = new HashMap<>();

  /** One line for each entry of the preferences that the app has opened. */
  String preferences() {
    Set<String> lines = new TreeSet<>();
    for (Map.Entry<Object, Object> open : Hidden.openPreferences().entrySet()) {
      String name = new File(open.getKey().toString()).getName();
      Map<String, ?> all = ((SharedPreferences) open.getValue()).getAll();
      for (Map.Entry<String, ?> entry : all.entrySet()) {
        StringBuilder line = new StringBuilder(name);
        Views.quote(entry.getKey(), line);
        Views.quote(shorten(entry.getValue()), line.append(" ="));
        if (!LEFT_OUT.matcher(name).matches()) {
          lines.add(line.append('\n').toString());
        }
      }
    }
    return android.text.TextUtils.join("", lines);
  }

  private static String shorten(Object value) {
    Object ordered = value instanceof Set ? sorted((Set<?>) value) : value;
    String text = String.valueOf(ordered);
    if (text.length() <= LONGEST_SHOWN) {
      return text;
    }
    CRC32 checksum = new CRC32();
    checksum.update(text.getBytes(StandardCharsets.UTF_8));
    return text.substring(0, LONGEST_SHOWN) + "... " + Long.toHexString(checksum.getValue());
  }

  private static Set<String> sorted(Set<?> values) {
    Set<String> sorted = new TreeSet<>();
    for (Object value : values) {
      sorted.add(String.valueOf(value));
    }
    return sorted;
  }

  /** One line for each file. */
  String files() throws IOException {
    StringBuilder out = new StringBuilder();
    for (String path : Session.data.paths()) {
      if (!LEFT_OUT.matcher(path).matches()) {
        out.append(path.replace('\n', ' ')).append(' ').append(digest(path)).append('\n');
      }
    }
    return out.toString();
  }

  private String digest(String path) {
    File file = new File(Session.data.root, path);
    File wal = new File(file + "-wal");
    long modified = Math.max(file.lastModified(), wal.lastModified());
    String stamp = file.length() + " " + wal.length() + " " + modified;
    String[] known = digests.get(path);
    if (known != null && known[0].equals(stamp)) {
      return known[1];
    }
    boolean database =
        path.startsWith("databases/") || wal.exists() || new File(file + "-journal").exists();
    String digest = database ? rows(file) : bytes(file);
    if (System.currentTimeMillis() - modified > TIMESTAMP_GRAIN_MS) {
      digests.put(path, new String[] {stamp, digest});
    }
    return digest;
  }

  private static String bytes(File file) {
    CRC32 checksum = new CRC32();
    byte[] chunk = new byte[16 << 10];
    try (InputStream in = new FileInputStream(file)) {
      for (int length; (length = in.read(chunk)) > 0; ) {
        checksum.update(chunk, 0, length);
      }
    } catch (IOException gone) {
      return "unreadable";
    }
    return file.length() + " bytes " + Long.toHexString(checksum.getValue());
  }

  /** The default error handler would delete a database that it took for corrupt. */
  private static String rows(File file) {
    int flags = SQLiteDatabase.OPEN_READONLY | SQLiteDatabase.NO_LOCALIZED_COLLATORS;
    Map<String, String> tables = new TreeMap<>();
    try (SQLiteDatabase database =
        SQLiteDatabase.openDatabase(file.getPath(), null, flags, db -> {})) {
      List<String> names = new ArrayList<>();
      try (Cursor cursor =
          database.rawQuery("SELECT name FROM sqlite_master WHERE type = 'table'", null)) {
        while (cursor.moveToNext()) {
          names.add(cursor.getString(0));
        }
      }
      for (String name : names) {
        tables.put(name, rows(database, name));
      }
    } catch (SQLiteException encrypted) {
      return "unreadable database";
    }
    return tables.toString().replace('\n', ' ');
  }

  private static String rows(SQLiteDatabase database, String table) {
    CRC32 checksum = new CRC32();
    String query = "SELECT * FROM \"" + table.replace("\"", "\"\"") + '"';
    try (Cursor cursor = database.rawQuery(query, null)) {
      while (cursor.moveToNext()) {
        for (int i = 0; i < cursor.getColumnCount(); i++) {
          int type = cursor.getType(i);
          checksum.update(type);
          checksum.update(
              type == Cursor.FIELD_TYPE_BLOB
                  ? cursor.getBlob(i)
                  : String.valueOf(cursor.getString(i)).getBytes(StandardCharsets.UTF_8));
        }
      }
      return cursor.getCount() + " rows " + Long.toHexString(checksum.getValue());
    } catch (SQLiteException | IllegalStateException tooLargeOrVirtual) {
      return "unreadable";
    }
  }
}
