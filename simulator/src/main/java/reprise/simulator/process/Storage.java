package reprise.simulator.process;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import reprise.simulator.kernel.Mounts;

/**
 * Takes a dead process's files away from it.
 *
 * <p>Its threads are yet to unwind, and would flush streams and write to mappings as they do; and
 * its SQLite connections still hold their locks. So each file is replaced by a copy, and all that
 * the process has open leads to files with no name.
 */
final class Storage {
  /** File systems stamp with a coarser clock than ours. */
  private static final long STAMP_SLACK_MILLIS = 2000;

  private Storage() {}

  /** Replaces every file that was changed at or after this time, and every database. */
  static void detach(long sinceMillis) {
    try {
      detach(new File(Mounts.root()), sinceMillis - STAMP_SLACK_MILLIS);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void detach(File folder, long since) throws IOException {
    File[] children = folder.listFiles();
    for (File child : children == null ? new File[0] : children) {
      long modified = child.lastModified();
      if (child.isDirectory()) {
        detach(child, since);
      } else if (modified >= since || folder.getName().equals("databases")) {
        Path copy = Path.of(Mounts.root(), "detached");
        Files.copy(child.toPath(), copy, StandardCopyOption.REPLACE_EXISTING);
        copy.toFile().setLastModified(modified);
        Files.move(copy, child.toPath(), StandardCopyOption.ATOMIC_MOVE);
      }
    }
  }
}
