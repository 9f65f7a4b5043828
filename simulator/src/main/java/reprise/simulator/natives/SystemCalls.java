package reprise.simulator.natives;

import android.os.ParcelFileDescriptor;
import android.system.ErrnoException;
import android.system.OsConstants;
import android.system.StructStat;
import android.system.StructStatVfs;
import android.system.StructTimespec;
import java.io.Closeable;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reprise.simulator.link.Limit;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;
import reprise.simulator.process.AppProcess;

/**
 * The Linux calls that the framework makes for files and identity, done with {@code java.io} so
 * that they see the same virtual storage as the app's own.
 */
@Replaces("libcore.io.Linux")
public final class SystemCalls {
  private static final int UID = 10100;
  private static final int PAGE_BYTES = 4096;

  /** The files opened here, for the calls that a bare descriptor cannot serve. */
  private static final Map<Integer, Opened> OPEN = new ConcurrentHashMap<>();

  private record Opened(String path, boolean writable, RandomAccessFile file) {}

  private interface Io<T> {
    T run() throws IOException;
  }

  private SystemCalls() {}

  public static int getpid() {
    return AppProcess.pid();
  }

  public static int gettid() {
    Thread thread = Thread.currentThread();
    return thread.getName().equals("main") ? getpid() : getpid() + (int) thread.getId();
  }

  public static int getuid() {
    return UID;
  }

  public static int geteuid() {
    return UID;
  }

  public static int getgid() {
    return UID;
  }

  @Replaces("android.os.Binder")
  public static int getCallingUid() {
    return UID;
  }

  @Replaces("android.os.Binder")
  public static int getCallingPid() {
    return getpid();
  }

  public static String getenv() {
    return null;
  }

  public static String strerror(Object os, int errno) {
    return "error " + errno;
  }

  public static long sysconf(Object os, int name) {
    if (name == OsConstants._SC_PAGESIZE || name == OsConstants._SC_PAGE_SIZE) {
      return PAGE_BYTES;
    }
    return name == OsConstants._SC_CLK_TCK ? 100 : Runtime.getRuntime().availableProcessors();
  }

  public static boolean access(Object os, String path) throws ErrnoException {
    return stat(os, path) != null;
  }

  public static StructStat stat(Object os, String path) throws ErrnoException {
    File file = new File(path);
    if (!file.exists()) {
      throw new ErrnoException("stat", OsConstants.ENOENT);
    }
    int mode = file.isDirectory() ? OsConstants.S_IFDIR | 0771 : OsConstants.S_IFREG | 0660;
    return status(mode, file.length(), file.lastModified());
  }

  public static StructStat lstat(Object os, String path) throws ErrnoException {
    return stat(os, path);
  }

  public static StructStat fstat(Object os, FileDescriptor descriptor) throws ErrnoException {
    return status(OsConstants.S_IFREG | 0660, io("fstat", () -> channel(descriptor).size()), 0);
  }

  /** Storage is always half of 32 GB. */
  public static StructStatVfs statvfs() {
    long blocks = (32L << 30) / PAGE_BYTES;
    return new StructStatVfs(
        PAGE_BYTES, PAGE_BYTES, blocks, blocks / 2, blocks / 2, 0, 0, 0, 0, 0, 255);
  }

  public static void mkdir(Object os, String path) throws ErrnoException {
    File directory = new File(path);
    if (!directory.mkdir()) {
      throw new ErrnoException(
          "mkdir", directory.exists() ? OsConstants.EEXIST : OsConstants.ENOENT);
    }
  }

  public static void remove(Object os, String path) throws ErrnoException {
    File file = new File(path);
    if (!file.delete()) {
      throw new ErrnoException(
          "remove", file.exists() ? OsConstants.ENOTEMPTY : OsConstants.ENOENT);
    }
  }

  public static void unlink(Object os, String path) throws ErrnoException {
    remove(os, path);
  }

  public static void rename(Object os, String from, String to) throws ErrnoException {
    if (!new File(from).renameTo(new File(to))) {
      throw new ErrnoException("rename", OsConstants.ENOENT);
    }
  }

  // There is one user, so owners, modes and attributes change nothing.

  public static void chmod() {}

  public static void fchmod() {}

  public static void chown() {}

  public static void fchown() {}

  public static void setxattr() {}

  public static FileDescriptor open(Object os, String path, int flags) throws ErrnoException {
    if ((flags & OsConstants.O_CREAT) == 0) {
      stat(os, path);
    }
    boolean writable = (flags & OsConstants.O_ACCMODE) != OsConstants.O_RDONLY;
    return io(
        "open",
        () -> {
          RandomAccessFile file = new RandomAccessFile(path, writable ? "rw" : "r");
          if ((flags & OsConstants.O_TRUNC) != 0) {
            file.setLength(0);
          }
          file.seek((flags & OsConstants.O_APPEND) == 0 ? 0 : file.length());
          OPEN.put(LibcoreMembers.getInt$(file.getFD()), new Opened(path, writable, file));
          return file.getFD();
        });
  }

  /** Opens the file again, so the two descriptors do not share a position. */
  public static FileDescriptor dup(Object os, FileDescriptor descriptor) throws ErrnoException {
    Opened opened = OPEN.get(LibcoreMembers.getInt$(descriptor));
    // A descriptor that java.io opened knows its stream, and the stream its path.
    Object stream = Members.get(descriptor, "parent");
    String path =
        opened != null ? opened.path : stream == null ? null : Members.get(stream, "path");
    if (path == null) {
      throw new Limit("copying a descriptor that is not a file's");
    }
    boolean writable = opened != null ? opened.writable : !(stream instanceof FileInputStream);
    return open(os, path, writable ? OsConstants.O_RDWR : OsConstants.O_RDONLY);
  }

  public static int fcntlInt(Object os, FileDescriptor descriptor, int command)
      throws ErrnoException {
    boolean copy = command == OsConstants.F_DUPFD || command == OsConstants.F_DUPFD_CLOEXEC;
    return copy ? LibcoreMembers.getInt$(dup(os, descriptor)) : 0;
  }

  public static void close(Object os, FileDescriptor descriptor) throws ErrnoException {
    Opened opened = OPEN.remove(LibcoreMembers.getInt$(descriptor));
    Closeable owner = opened == null ? new FileInputStream(descriptor) : opened.file;
    try {
      owner.close();
      LibcoreMembers.setInt$(descriptor, -1);
    } catch (IOException e) {
      throw new ErrnoException("close", OsConstants.EIO, e);
    }
  }

  @Replaces("libcore.io.IoBridge")
  public static void closeAndSignalBlockedThreads(FileDescriptor descriptor) throws IOException {
    try {
      if (descriptor != null && descriptor.valid()) {
        close(null, descriptor);
      }
    } catch (ErrnoException e) {
      throw e.rethrowAsIOException();
    }
  }

  public static int readBytes(
      Object os, FileDescriptor descriptor, Object into, int offset, int length)
      throws ErrnoException {
    return io("read", () -> Math.max(0, channel(descriptor).read(range(into, offset, length))));
  }

  public static int writeBytes(
      Object os, FileDescriptor descriptor, Object from, int offset, int length)
      throws ErrnoException {
    FileChannel channel = new FileOutputStream(descriptor).getChannel();
    return io("write", () -> channel.write(range(from, offset, length)));
  }

  public static long lseek(Object os, FileDescriptor descriptor, long offset, int whence)
      throws ErrnoException {
    FileChannel file = channel(descriptor);
    return io(
        "lseek",
        () -> {
          long origin = whence == OsConstants.SEEK_CUR ? file.position() : 0;
          return file.position(offset + (whence == OsConstants.SEEK_END ? file.size() : origin))
              .position();
        });
  }

  public static void ftruncate(Object os, FileDescriptor descriptor, long length)
      throws ErrnoException {
    try (ParcelFileDescriptor copy = new ParcelFileDescriptor(dup(os, descriptor))) {
      OPEN.get(copy.getFd()).file.setLength(length);
    } catch (IOException e) {
      throw new ErrnoException("ftruncate", OsConstants.EIO, e);
    }
  }

  // The simulator's storage does not outlive a power cut anyway.

  public static void fsync() {}

  public static void fdatasync() {}

  private static FileChannel channel(FileDescriptor descriptor) {
    return new FileInputStream(descriptor).getChannel();
  }

  private static ByteBuffer range(Object bytes, int offset, int length) {
    return bytes instanceof ByteBuffer buffer
        ? buffer.slice(offset, length)
        : ByteBuffer.wrap((byte[]) bytes, offset, length);
  }

  private static StructStat status(int mode, long size, long modifiedMillis) {
    StructTimespec time =
        new StructTimespec(modifiedMillis / 1000, modifiedMillis % 1000 * 1_000_000);
    return new StructStat(
        0, 0, mode, 1, UID, UID, 0, size, time, time, time, PAGE_BYTES, size / 512);
  }

  private static <T> T io(String call, Io<T> work) throws ErrnoException {
    try {
      return work.run();
    } catch (IOException e) {
      throw new ErrnoException(
          call, e instanceof FileNotFoundException ? OsConstants.EACCES : OsConstants.EIO, e);
    }
  }
}
