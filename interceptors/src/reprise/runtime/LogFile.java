package reprise.runtime;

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
  private static final long LIMIT = Integer.MAX_VALUE;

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
    if (window.remaining() < length + 8) {
      map(windowStart + window.position(), length + 8 + WINDOW);
    }
    checksum.reset();
    checksum.update(payload, 0, length);
    int start = window.position();
    window.putInt(0).putInt((int) checksum.getValue()).put(payload, 0, length);
    window.putInt(start, length);
  }

  /** An interrupt closes a channel, so each window has its own and the flag is set aside. */
  private void map(long start, int size) throws IOException {
    if (start + size > LIMIT) {
      throw new IOException("the log has reached its limit of 2 GB");
    }
    boolean interrupted = Thread.interrupted();
    try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
      file.seek(start);
      file.write(new byte[size]);
      window = file.getChannel().map(FileChannel.MapMode.READ_WRITE, start, size);
      window.order(ByteOrder.LITTLE_ENDIAN);
      windowStart = start;
    } catch (java.nio.channels.ClosedByInterruptException again) {
      map(start, size);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
