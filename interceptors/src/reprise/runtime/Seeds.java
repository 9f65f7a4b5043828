package reprise.runtime;

import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Randomness that the platform would draw out of sight, drawn from a recorded seed instead. */
public final class Seeds {
  private static final Random SOURCE = new Random();

  private Seeds() {}

  /** An app's subclass is not yet constructed, so its own {@code setSeed} must not be called. */
  public static void random(int site, Object random) {
    if (Session.running && random.getClass() == Random.class) {
      ((Random) random).setSeed(seed(site));
    }
  }

  public static void shuffle(int site, List<?> list) {
    Collections.shuffle(list, new Random(seed(site)));
  }

  public static File createTempFile(int site, String prefix, String suffix) throws IOException {
    return createTempFile(site, prefix, suffix, null);
  }

  /** The platform checks the arguments and picks the directory; the file is then renamed. */
  public static File createTempFile(int site, String prefix, String suffix, File directory)
      throws IOException {
    File place = Overlay.toChange(directory);
    File file = File.createTempFile(prefix, suffix, place);
    String name = new File(prefix).getName() + (seed(site) >>> 1);
    File named = new File(file.getParentFile(), name + (suffix == null ? ".tmp" : suffix));
    File made = Session.running && !named.exists() && file.renameTo(named) ? named : file;
    if (place != directory) {
      made = new File(directory, made.getName());
      Overlay.toReplace(made);
    }
    return made;
  }

  private static long seed(int site) {
    return Values.integer(site, SOURCE.nextLong());
  }
}
