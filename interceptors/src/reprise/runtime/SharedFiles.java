package reprise.runtime;

import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileFilter;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FilenameFilter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the app reads from shared storage, which is no part of its saved data.
 *
 * <p>A file is recorded whole when it is opened. A replay opens a private copy, so that it neither
 * needs the user's file nor overwrites it.
 */
public final class SharedFiles {
  private static final int LARGEST = 16 << 20;
  private static final AtomicInteger COPIES = new AtomicInteger();

  private static File copies;

  private SharedFiles() {}

  /** Takes the place of FileInputStream. */
  public static final class Input extends FileInputStream {
    public Input(File file) throws FileNotFoundException {
      super(readable(file));
    }

    public Input(String path) throws FileNotFoundException {
      this(new File(path));
    }

    public Input(FileDescriptor descriptor) {
      super(descriptor);
    }
  }

  /** Takes the place of FileReader. */
  public static final class Reader extends FileReader {
    public Reader(File file) throws FileNotFoundException {
      super(readable(file));
    }

    public Reader(String path) throws FileNotFoundException {
      this(new File(path));
    }
  }

  /** Takes the place of RandomAccessFile. */
  public static final class RandomAccess extends RandomAccessFile {
    public RandomAccess(File file, String mode) throws FileNotFoundException {
      super("r".equals(mode) ? readable(file) : SharedWrites.writable(file, true), mode);
    }

    public RandomAccess(String path, String mode) throws FileNotFoundException {
      this(new File(path), mode);
    }
  }

  /** An app that was moved to an adopted card has its private data under {@code /mnt/expand}. */
  static boolean isShared(String path) {
    return path.startsWith("/storage/")
        || path.startsWith("/sdcard")
        || (path.startsWith("/mnt/") && !path.startsWith("/mnt/expand/"));
  }

  /** Whether what the app does with this file now is recorded. */
  static boolean isObserved(File file) {
    return Session.running && isShared(file.getPath()) && Strand.observed() != null;
  }

  static File readable(File file) {
    File live = Overlay.toRead(file);
    File copy = isObserved(file) ? copyOf(file.getPath(), () -> new FileInputStream(live)) : null;
    return copy != null ? copy : live;
  }

  /**
   * Records a stream's content. Returns the file that holds it on replay, or null to read it live.
   */
  static File copyOf(String name, Answers.Source open) {
    byte[] content = (byte[]) Answers.ask("read " + name, () -> contentOf(name, open));
    if (content == null || !Session.mode.followsValues()) {
      return null;
    }
    File copy = scratch();
    try (OutputStream out = new FileOutputStream(copy)) {
      out.write(content);
      return copy;
    } catch (IOException full) {
      Session.fault(full);
      return null;
    }
  }

  /** A new file in the runtime's own folder. */
  static File scratch() {
    return copy(String.valueOf(COPIES.getAndIncrement()));
  }

  /** A place in that folder, which each life starts empty. */
  static synchronized File copy(String name) {
    if (copies == null) {
      copies = new File(Session.data.own, "copies");
      erase(copies);
      copies.mkdirs();
    }
    return new File(copies, name);
  }

  private static void erase(File file) {
    if (!file.delete()) {
      for (String child : AppData.sorted(file)) {
        erase(new File(file, child));
      }
      file.delete();
    }
  }

  private static byte[] contentOf(String name, Answers.Source open) throws Exception {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    byte[] chunk = new byte[16 << 10];
    try (InputStream in = (InputStream) open.get()) {
      for (int length; in != null && (length = in.read(chunk)) >= 0; ) {
        content.write(chunk, 0, length);
        if (content.size() > LARGEST) {
          Session.deviate(Deviation.NOT_ENCODABLE, 0, name + " is larger than 16 MB");
          return null;
        }
      }
      return in == null ? null : content.toByteArray();
    }
  }

  public static Bitmap decodeFile(String path) {
    return decodeFile(path, null);
  }

  public static Bitmap decodeFile(String path, BitmapFactory.Options options) {
    boolean isCopied = path != null && isObserved(new File(path)) && isFile(new File(path));
    try {
      return BitmapFactory.decodeFile(isCopied ? open(path) : path, options);
    } catch (IOException unreadable) {
      return null;
    }
  }

  private static String open(String path) throws IOException {
    return readable(new File(path)).getPath();
  }

  /** A folder that was there is made, since the app will not make it before it writes there. */
  private static Object kind(File file) {
    File live = Overlay.toRead(file);
    Object kind =
        Answers.ask(
            "kind of " + file.getPath(),
            () -> live.isDirectory() ? "folder" : live.exists() ? "file" : null);
    if ("folder".equals(kind) && Session.mode.followsValues()) {
      (Overlay.covers(file) ? Overlay.toChange(file) : new File(file.getPath())).mkdirs();
    }
    return kind;
  }

  public static boolean exists(File file) {
    return isObserved(file) ? kind(file) != null : file.exists();
  }

  public static boolean isFile(File file) {
    return isObserved(file) ? "file".equals(kind(file)) : file.isFile();
  }

  public static boolean isDirectory(File file) {
    return isObserved(file) ? "folder".equals(kind(file)) : file.isDirectory();
  }

  public static boolean canRead(File file) {
    return isObserved(file)
        ? (Boolean) Answers.ask("may read " + file.getPath(), Overlay.toRead(file)::canRead)
        : file.canRead();
  }

  public static long length(File file) {
    return isObserved(file)
        ? (Long) Answers.ask("length of " + file.getPath(), Overlay.toRead(file)::length)
        : file.length();
  }

  private static boolean isListed(File folder) {
    return Session.began && isShared(folder.getPath());
  }

  public static String[] list(File folder) {
    if (!isListed(folder)) {
      return folder.list();
    }
    Answers.Source live =
        () -> {
          String[] names = folder.list();
          if (names == null) {
            return null;
          }
          // An app that empties its folder must not find the user's files that are kept there.
          List<String> own = new ArrayList<>(Arrays.asList(names));
          own.remove(Loan.EXTERNAL);
          return own;
        };
    List<?> names = (List<?>) Answers.ask("list " + folder.getPath(), live);
    return names == null ? null : names.toArray(new String[0]);
  }

  public static String[] list(File folder, FilenameFilter filter) {
    if (!isListed(folder)) {
      return folder.list(filter);
    }
    File[] files = listFiles(folder, filter);
    String[] names = files == null ? null : new String[files.length];
    for (int i = 0; files != null && i < files.length; i++) {
      names[i] = files[i].getName();
    }
    return names;
  }

  public static File[] listFiles(File folder) {
    return isListed(folder) ? chosen(folder, null) : folder.listFiles();
  }

  public static File[] listFiles(File folder, FileFilter filter) {
    return isListed(folder) ? chosen(folder, filter) : folder.listFiles(filter);
  }

  public static File[] listFiles(File folder, FilenameFilter filter) {
    return isListed(folder)
        ? chosen(folder, file -> filter == null || filter.accept(folder, file.getName()))
        : folder.listFiles(filter);
  }

  private static File[] chosen(File folder, FileFilter filter) {
    String[] names = list(folder);
    if (names == null) {
      return null;
    }
    List<File> files = new ArrayList<>();
    for (String name : names) {
      if (filter == null || filter.accept(new File(folder, name))) {
        files.add(new File(folder, name));
      }
    }
    return files.toArray(new File[0]);
  }
}
