package reprise.simulator.kernel;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;

/**
 * Shows the simulator's storage at Android's paths.
 *
 * <p>A path is mapped just before the system call, so the app only ever holds Android's names. This
 * is no defence: the operating system's sandbox is what keeps the app inside its storage.
 */
public final class Mounts {
  private static final String ROOT = System.getProperty("reprise.storage", "");
  private static final String HOME = ROOT.substring(0, Math.max(0, ROOT.lastIndexOf("/running/")));
  private static final String SHARED = "/storage/emulated/0";

  /** Each of Android's paths, with where it is under the root. The first match counts. */
  private static final String[][] TABLE = {
    {"/data/user/0", "/data/data"},
    {"/sdcard", SHARED},
    {"/mnt/sdcard", SHARED},
    {"/storage/self/primary", SHARED},
    {"/storage", "/storage"},
    {"/data", "/data"},
  };

  private Mounts() {}

  /** The folder on this computer that holds all storage. */
  public static String root() {
    return ROOT;
  }

  /** The path on this computer for one of Android's. Any other is returned as it is. */
  public static String host(String path) {
    // The user's cache may itself be under /data.
    if (path == null || isUnder(path, HOME)) {
      return path;
    }
    for (String[] mount : TABLE) {
      if (isUnder(path, mount[0])) {
        Life.check();
        return ROOT + mount[1] + path.substring(mount[0].length());
      }
    }
    return path;
  }

  /** As {@link #host(String)}, for {@code java.io}. */
  public static File host(File file) {
    String mapped = host(file.getPath());
    return mapped.equals(file.getPath()) ? file : new File(mapped);
  }

  /** As {@link #host(String)}, for {@code java.nio}. */
  public static byte[] host(byte[] path) {
    String text = new String(path, StandardCharsets.UTF_8);
    String mapped = host(text);
    return mapped.equals(text) ? path : mapped.getBytes(StandardCharsets.UTF_8);
  }

  /** Android's path for one on this computer, which would differ from run to run. */
  public static String guest(String path) {
    return path != null && isUnder(path, ROOT) ? path.substring(ROOT.length()) : path;
  }

  /** As {@link #guest(String)}, for {@code java.nio}. */
  public static byte[] guest(byte[] path) {
    return guest(new String(path, StandardCharsets.UTF_8)).getBytes(StandardCharsets.UTF_8);
  }

  /** Sets a file's time through a descriptor, since the sandbox forbids doing so by name. */
  public static boolean setLastModifiedTime(Object fileSystem, File file, long millis) {
    try {
      Files.setLastModifiedTime(file.toPath(), FileTime.fromMillis(millis));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean isUnder(String path, String folder) {
    return path.startsWith(folder)
        && (path.length() == folder.length() || path.charAt(folder.length()) == '/');
  }
}
