package reprise.runtime;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The app's data directory: saved into the log and restored from a plan before app code runs. */
final class AppData {
  /** Belongs to the system or to the runtime rather than to the app. */
  private static final List<String> FOREIGN = Arrays.asList("lib", "code_cache", "reprise");

  final File root;
  final File own;

  AppData(File root) {
    this.root = root;
    this.own = new File(root, "reprise");
  }

  /** The paths of the app's files, sorted. Links are not followed. */
  List<String> paths() throws IOException {
    List<String> paths = new ArrayList<>();
    for (String entry : entries()) {
      collect(root.getCanonicalFile(), entry, paths);
    }
    return paths;
  }

  void save() throws IOException {
    byte[] chunk = new byte[64 << 10];
    for (String path : paths()) {
      try (InputStream in = new FileInputStream(new File(root, path))) {
        int length = Math.max(in.read(chunk), 0);
        do {
          Log.file(path, chunk, length);
        } while ((length = in.read(chunk)) > 0);
      }
    }
  }

  /** Moves whatever the app has out of a replay's way. Nothing is ever deleted. */
  void setAside() throws IOException {
    File junk = Loan.junk(this);
    File backup = Loan.unused(junk != null ? junk : new File(own, "before-replay"));
    for (String entry : entries()) {
      File from = new File(root, entry);
      String[] inside = from.list();
      if (inside != null && inside.length == 0) {
        continue;
      }
      // The system has given the cache directory a group that a new one would lack.
      boolean stays = inside != null && entry.equals("cache");
      for (String child : stays ? inside : new String[] {""}) {
        File to = new File(new File(backup, entry), child);
        to.getParentFile().mkdirs();
        if (!new File(from, child).renameTo(to)) {
          throw new IOException("cannot move " + from + " out of the replay's way");
        }
      }
    }
  }

  void restore(String path, byte[] chunk) throws IOException {
    File file = new File(root, path);
    if (!file.getCanonicalPath().startsWith(root.getCanonicalPath() + "/")) {
      throw new IOException("the plan names a file outside the app's data: " + path);
    }
    file.getParentFile().mkdirs();
    try (OutputStream out = new FileOutputStream(file, true)) {
      out.write(chunk);
    }
  }

  private List<String> entries() {
    List<String> entries = new ArrayList<>(sorted(root));
    entries.removeAll(FOREIGN);
    return entries;
  }

  private static void collect(File root, String path, List<String> paths) throws IOException {
    File file = new File(root, path);
    if (!file.getCanonicalFile().equals(file)) {
      return;
    }
    if (file.isFile()) {
      paths.add(path);
    }
    for (String child : sorted(file)) {
      collect(root, path + "/" + child, paths);
    }
  }

  static List<String> sorted(File directory) {
    String[] children = directory.list();
    if (children == null) {
      return new ArrayList<>();
    }
    Arrays.sort(children);
    return Arrays.asList(children);
  }
}
