package reprise.simulator.natives;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import libcore.io.MemoryMappedFile;
import reprise.simulator.link.Image;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/** Serves Android's own time zone database, which it reads through a raw memory mapping. */
@Replaces({"libcore.io.Memory", "com.android.i18n.timezone.internal.Memory"})
public final class TimeZones {
  /** The only file that is mapped this way, so an address is an offset into it. */
  private static final ByteBuffer DATA = map();

  private TimeZones() {}

  @Replaces({"libcore.util.TimeZoneDataFiles", "com.android.i18n.timezone.TimeZoneDataFiles"})
  public static String[] getTimeZoneFilePaths(String name) {
    return new String[] {Image.path("zoneinfo/" + new File(name).getName())};
  }

  @Replaces("libcore.io.MemoryMappedFile")
  public static Object mmapRO(String path) {
    return Members.make(MemoryMappedFile.class, 0L, (long) DATA.capacity());
  }

  /** Since API 30 the time zone code has a copy of the class above. */
  @Replaces("com.android.i18n.timezone.internal.MemoryMappedFile")
  public static final class Repackaged {
    private Repackaged() {}

    public static Object mmapRO() {
      Class<?> type = Members.type("com.android.i18n.timezone.internal.MemoryMappedFile");
      return Members.make(type, 0L, (long) DATA.capacity());
    }
  }

  @Replaces("libcore.io.Linux")
  public static void munmap() {}

  public static byte peekByte(long address) {
    return at(address, false).get();
  }

  public static short peekShortNative(long address) {
    return at(address, false).getShort();
  }

  public static int peekIntNative(long address) {
    return at(address, false).getInt();
  }

  public static void peekByteArray(long address, byte[] into, int offset, int count) {
    at(address, false).get(into, offset, count);
  }

  public static void peekIntArray(long address, int[] into, int offset, int count, boolean swap) {
    at(address, swap).asIntBuffer().get(into, offset, count);
  }

  public static void peekLongArray(long address, long[] into, int offset, int count, boolean swap) {
    at(address, swap).asLongBuffer().get(into, offset, count);
  }

  private static ByteBuffer at(long address, boolean swap) {
    return DATA.duplicate()
        .position((int) address)
        .order(swap ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  private static ByteBuffer map() {
    try (FileChannel file = FileChannel.open(Path.of(Image.path("zoneinfo/tzdata")))) {
      return file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
