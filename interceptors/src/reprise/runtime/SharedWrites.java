package reprise.runtime;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.FileWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;

/**
 * What the app changes in shared storage through {@code java.io}.
 *
 * <p>The change goes to the {@link Overlay}. Whether it succeeded is a value, since that depends on
 * files and permissions which the replaying device does not have.
 */
public final class SharedWrites {
  private SharedWrites() {}

  /** Takes the place of FileOutputStream. */
  public static final class Output extends FileOutputStream {
    public Output(File file) throws FileNotFoundException {
      super(writable(file, false));
    }

    public Output(String path) throws FileNotFoundException {
      this(new File(path));
    }

    public Output(File file, boolean append) throws FileNotFoundException {
      super(writable(file, append), append);
    }

    public Output(String path, boolean append) throws FileNotFoundException {
      this(new File(path), append);
    }

    public Output(FileDescriptor descriptor) {
      super(descriptor);
    }
  }

  /** Takes the place of FileWriter. */
  public static final class Writer extends FileWriter {
    public Writer(File file) throws IOException {
      super(writable(file, false));
    }

    public Writer(String path) throws IOException {
      this(new File(path));
    }

    public Writer(File file, boolean append) throws IOException {
      super(writable(file, append), append);
    }

    public Writer(String path, boolean append) throws IOException {
      this(new File(path), append);
    }

    public Writer(FileDescriptor descriptor) {
      super(descriptor);
    }
  }

  /** Takes the place of PrintWriter. */
  public static final class TextPrinter extends PrintWriter {
    public TextPrinter(File file) throws FileNotFoundException {
      super(writable(file, false));
    }

    public TextPrinter(String path) throws FileNotFoundException {
      this(new File(path));
    }

    public TextPrinter(File file, String charset) throws IOException {
      super(writable(file, false), charset);
    }

    public TextPrinter(String path, String charset) throws IOException {
      this(new File(path), charset);
    }

    public TextPrinter(File file, Charset charset) throws IOException {
      super(writable(file, false), charset.name());
    }

    public TextPrinter(String path, Charset charset) throws IOException {
      this(new File(path), charset);
    }

    public TextPrinter(java.io.Writer out) {
      super(out);
    }

    public TextPrinter(java.io.Writer out, boolean flushes) {
      super(out, flushes);
    }

    public TextPrinter(OutputStream out) {
      super(out);
    }

    public TextPrinter(OutputStream out, boolean flushes) {
      super(out, flushes);
    }
  }

  /** Takes the place of PrintStream. */
  public static final class BytePrinter extends PrintStream {
    public BytePrinter(File file) throws FileNotFoundException {
      super(writable(file, false));
    }

    public BytePrinter(String path) throws FileNotFoundException {
      this(new File(path));
    }

    public BytePrinter(File file, String charset) throws IOException {
      super(writable(file, false), charset);
    }

    public BytePrinter(String path, String charset) throws IOException {
      this(new File(path), charset);
    }

    public BytePrinter(File file, Charset charset) throws IOException {
      super(writable(file, false), charset.name());
    }

    public BytePrinter(String path, Charset charset) throws IOException {
      this(new File(path), charset);
    }

    public BytePrinter(OutputStream out) {
      super(out);
    }

    public BytePrinter(OutputStream out, boolean flushes) {
      super(out, flushes);
    }

    public BytePrinter(OutputStream out, boolean flushes, String charset) throws IOException {
      super(out, flushes, charset);
    }
  }

  /** The file to open, or the exception with which the recording failed to. */
  static File writable(File file, boolean keepsContent) {
    File place = keepsContent ? Overlay.toChange(file) : Overlay.toReplace(file);
    if (SharedFiles.isObserved(file)) {
      Answers.Effect open = () -> new FileOutputStream(place, true).close();
      Answers.ask("write " + file.getPath(), Answers.of(open));
      if (Session.mode.followsValues()) {
        place.getAbsoluteFile().getParentFile().mkdirs();
      }
    }
    return place;
  }

  /** Makes a change in any run, and returns what came of it when recorded. */
  private static boolean change(String verb, File file, Answers.Source change) {
    Struct outcome = Answers.attempt(new Struct(verb), change);
    return (Boolean) Answers.ask(verb + " " + file.getPath(), () -> Answers.result(outcome));
  }

  private static boolean isOurs(File file) {
    return file != null && (SharedFiles.isObserved(file) || Overlay.covers(file));
  }

  public static boolean delete(File file) {
    if (!isOurs(file)) {
      return file.delete();
    }
    return change(
        "delete",
        file,
        () -> {
          boolean wasReal = Overlay.covers(file) && Overlay.toRead(file) == file && file.isFile();
          return Overlay.toReplace(file).delete() || wasReal;
        });
  }

  public static void deleteOnExit(File file) {
    (Overlay.covers(file) ? Overlay.toChange(file) : file).deleteOnExit();
  }

  public static boolean mkdir(File file) {
    return isOurs(file) ? change("make", file, Overlay.toChange(file)::mkdir) : file.mkdir();
  }

  public static boolean mkdirs(File file) {
    return isOurs(file) ? change("make", file, Overlay.toChange(file)::mkdirs) : file.mkdirs();
  }

  public static boolean createNewFile(File file) throws IOException {
    return isOurs(file)
        ? change("create", file, Overlay.toChange(file)::createNewFile)
        : file.createNewFile();
  }

  public static boolean renameTo(File file, File to) {
    return isOurs(file) || isOurs(to)
        ? change("move", file, () -> Overlay.toChange(file).renameTo(Overlay.toReplace(to)))
        : file.renameTo(to);
  }

  public static boolean setLastModified(File file, long time) {
    return isOurs(file)
        ? change("date", file, () -> Overlay.toChange(file).setLastModified(time))
        : file.setLastModified(time);
  }
}
