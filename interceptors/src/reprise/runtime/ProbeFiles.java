package reprise.runtime;

import java.io.File;

/**
 * Where probes put what they see: beside the log, and no part of it.
 *
 * <p>The host empties the file of each kind that the build has before a life begins, and reads it
 * when the life has ended. Write through a memory mapping, so that a crash loses nothing.
 */
final class ProbeFiles {
  private ProbeFiles() {}

  /** The file of one kind, or null if the build has no such probes or no run has begun. */
  static File of(String kind) {
    File file = Session.data == null ? null : new File(Session.data.own, kind);
    return file != null && file.isFile() ? file : null;
  }
}
