package reprise.runtime;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/**
 * Takes a replay's changes to shared storage, so that the user's files stay as they are.
 *
 * <p>It lasts for one life. What a later life reads of those files comes from the trace. The app's
 * own folders under {@code Android} are left out, since the host lends them as it does its data.
 */
final class Overlay {
  /** The places that stand for a real file, even if they hold nothing. */
  private static final Set<File> TAKEN = Collections.synchronizedSet(new HashSet<>());

  private Overlay() {}

  static boolean covers(File file) {
    return placeOf(file) != file;
  }

  private static File placeOf(File file) {
    if (!Session.began || Reach.BELONGINGS.isGranted() || file == null) {
      return file;
    }
    String path;
    try {
      path = file.getCanonicalPath();
    } catch (IOException noSuchPath) {
      return file;
    }
    String own = java.util.regex.Pattern.quote(Hidden.boundApplication().packageName);
    boolean isLent = path.matches("/storage/emulated/\\d+/Android/(data|media)/" + own + "(/.*)?");
    return SharedFiles.isShared(path) && !isLent ? SharedFiles.copy("shared" + path) : file;
  }

  /** The file as the app has left it. */
  static File toRead(File file) {
    File place = TAKEN.isEmpty() ? file : placeOf(file);
    return TAKEN.contains(place) ? place : file;
  }

  /** Where to make a file whose old content does not matter. */
  static File toReplace(File file) {
    File place = placeOf(file);
    if (place != file) {
      place.getParentFile().mkdirs();
      TAKEN.add(place);
    }
    return place;
  }

  /** Where to change a file. It has the real one's content, if that can be read. */
  static File toChange(File file) {
    boolean isReal = toRead(file) == file;
    File place = toReplace(file);
    if (place != file && isReal && file.isDirectory()) {
      place.mkdirs();
    } else if (place != file && isReal && file.isFile()) {
      copy(file, place);
    }
    return place;
  }

  static String toChange(String path) {
    return path != null && covers(new File(path)) ? toChange(new File(path)).getPath() : path;
  }

  private static void copy(File from, File to) {
    byte[] chunk = new byte[64 << 10];
    try (InputStream in = new FileInputStream(from);
        OutputStream out = new FileOutputStream(to)) {
      for (int length; (length = in.read(chunk)) > 0; ) {
        out.write(chunk, 0, length);
      }
    } catch (IOException unreadable) {
      to.delete();
    }
  }
}
