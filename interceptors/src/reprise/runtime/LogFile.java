package reprise.runtime;

import android.os.StrictMode;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32;

/**
 * An append-only file of checksummed records that survives SIGKILL.
 *
 * <p>Records go into a shared memory mapping, so the kernel has them at once. Each window is
 * written with zeros before it is mapped: a full disk is then an exception here, not a SIGBUS.
 */
final class LogFile {
  static final int MAGIC = 0x474c5052;
  static final int VERSION = 1;
  private static final int WINDOW = 256 << 10;
  private static final int LARGEST_WINDOW = 8 << 20;

  /** Kept free at the end of each window, for the records that say where and why the log ends. */
  private static final int RESERVE = 16 << 10;

  private static final byte[] ZEROS = new byte[64 << 10];

  /** The most bytes that the log may take. A plan is mapped whole, so none can be longer. */
  long limit = Integer.MAX_VALUE;

  private final File path;
  private final CRC32 checksum = new CRC32();
  private ByteBuffer window;
  private long windowStart;

  LogFile(File path) throws IOException {
    this.path = path;
    if (path.exists() && !path.delete()) {
      throw new IOException("cannot replace " + path);
    }
    map(0, WINDOW);
    window.putInt(MAGIC).putInt(VERSION);
  }

  /** The length is written last, so a record that was cut short reads as the end of the log. */
  void append(byte[] payload, int length) throws IOException {
    long end = windowStart + window.position();
    if (end + length + 8 + RESERVE > limit) {
      throw new IOException("its log reached the limit of " + (limit + 1 >> 20) + " MB");
    }
    if (window.remaining() < length + 8 + RESERVE) {
      map(end, length + 8 + (int) Math.max(WINDOW, Math.min(end / 8, LARGEST_WINDOW)));
    }
    appendIfRoom(payload, length);
  }

  /** Never grows the file, and may use the reserve. */
  void appendIfRoom(byte[] payload, int length) {
    if (window.remaining() < length + 8) {
      return;
    }
    checksum.reset();
    checksum.update(payload, 0, length);
    int start = window.position();
    window.putInt(0).putInt((int) checksum.getValue()).put(payload, 0, length);
    window.putInt(start, length);
  }

  /** An interrupt closes a channel, so each window has its own and the flag is set aside. */
  private void map(long start, int size) throws IOException {
    boolean interrupted = Thread.interrupted();
    // The thread is the app's, whose policy may punish a write with death.
    StrictMode.ThreadPolicy policy = StrictMode.allowThreadDiskWrites();
    try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
      file.seek(start);
      for (int left = size; left > 0; left -= ZEROS.length) {
        file.write(ZEROS, 0, Math.min(left, ZEROS.length));
      }
      window = file.getChannel().map(FileChannel.MapMode.READ_WRITE, start, size);
      window.order(ByteOrder.LITTLE_ENDIAN);
      windowStart = start;
    } catch (java.nio.channels.ClosedByInterruptException again) {
      map(start, size);
    } finally {
      StrictMode.setThreadPolicy(policy);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
