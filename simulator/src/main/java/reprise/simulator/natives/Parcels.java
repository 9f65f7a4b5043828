package reprise.simulator.natives;

import java.io.FileDescriptor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.TreeMap;
import reprise.simulator.link.Replaces;

/** The buffer behind a {@link Parcel}, in Android's byte layout. Binders are kept beside it. */
@Replaces("android.os.Parcel")
public final class Parcels {
  private static final Handles<Parcels> PARCELS = new Handles<>();

  private ByteBuffer bytes = ByteBuffer.allocate(0);
  private final TreeMap<Integer, Object> objects = new TreeMap<>();
  private int size;
  private int position;

  private Parcels() {}

  public static long nativeCreate() {
    return PARCELS.add(new Parcels());
  }

  public static void nativeDestroy(long handle) {
    PARCELS.remove(handle);
  }

  public static void nativeFreeBuffer(long handle) {
    nativeSetDataSize(handle, 0);
  }

  public static int nativeDataSize(long handle) {
    Parcels parcel = PARCELS.get(handle);
    return Math.max(parcel.size, parcel.position);
  }

  public static int nativeDataAvail(long handle) {
    return nativeDataSize(handle) - nativeDataPosition(handle);
  }

  public static int nativeDataPosition(long handle) {
    return PARCELS.get(handle).position;
  }

  public static int nativeDataCapacity(long handle) {
    return PARCELS.get(handle).bytes.capacity();
  }

  public static void nativeSetDataSize(long handle, int size) {
    Parcels parcel = PARCELS.get(handle);
    parcel.reserve(size);
    parcel.size = size;
    parcel.position = Math.min(parcel.position, size);
    parcel.objects.tailMap(size).clear();
  }

  public static void nativeSetDataPosition(long handle, int position) {
    PARCELS.get(handle).position = position;
  }

  public static void nativeSetDataCapacity(long handle, int capacity) {
    PARCELS.get(handle).reserve(capacity);
  }

  public static boolean nativePushAllowFds() {
    return true;
  }

  public static void nativeWriteInt(long handle, int value) {
    PARCELS.get(handle).write(4).putInt(value);
  }

  public static void nativeWriteLong(long handle, long value) {
    PARCELS.get(handle).write(8).putLong(value);
  }

  public static void nativeWriteFloat(long handle, float value) {
    PARCELS.get(handle).write(4).putFloat(value);
  }

  public static void nativeWriteDouble(long handle, double value) {
    PARCELS.get(handle).write(8).putDouble(value);
  }

  public static void nativeWriteByteArray(long handle, byte[] array, int offset, int length) {
    nativeWriteInt(handle, length);
    PARCELS.get(handle).write(length).put(array, offset, length);
  }

  public static void nativeWriteBlob(long handle, byte[] array, int offset, int length) {
    nativeWriteByteArray(handle, array, offset, length);
  }

  public static void nativeWriteString(long handle, String text) {
    nativeWriteInt(handle, text == null ? -1 : text.length());
    if (text != null) {
      PARCELS.get(handle).write(2 * text.length() + 2).asCharBuffer().put(text);
    }
  }

  public static void nativeWriteString16(long handle, String text) {
    nativeWriteString(handle, text);
  }

  public static void nativeWriteString8(long handle, String text) {
    byte[] encoded = text == null ? null : text.getBytes(StandardCharsets.UTF_8);
    nativeWriteInt(handle, encoded == null ? -1 : encoded.length);
    if (encoded != null) {
      PARCELS.get(handle).write(encoded.length + 1).put(encoded);
    }
  }

  public static void nativeWriteStrongBinder(long handle, Object binder) {
    Parcels parcel = PARCELS.get(handle);
    parcel.objects.put(parcel.position, binder);
    parcel.write(4);
  }

  public static void nativeWriteFileDescriptor(long handle, FileDescriptor descriptor) {
    nativeWriteStrongBinder(handle, descriptor);
  }

  public static void nativeWriteInterfaceToken(long handle, String name) {
    nativeWriteString(handle, name);
  }

  public static void nativeEnforceInterface(long handle, String name) {
    if (!name.equals(nativeReadString(handle))) {
      throw new SecurityException("Binder invocation to an incorrect interface");
    }
  }

  public static int nativeReadInt(long handle) {
    ByteBuffer value = PARCELS.get(handle).read(4);
    return value == null ? 0 : value.getInt();
  }

  public static long nativeReadLong(long handle) {
    ByteBuffer value = PARCELS.get(handle).read(8);
    return value == null ? 0 : value.getLong();
  }

  public static float nativeReadFloat(long handle) {
    return Float.intBitsToFloat(nativeReadInt(handle));
  }

  public static double nativeReadDouble(long handle) {
    return Double.longBitsToDouble(nativeReadLong(handle));
  }

  public static byte[] nativeCreateByteArray(long handle) {
    return counted(handle, 1, 0);
  }

  public static byte[] nativeReadBlob(long handle) {
    return nativeCreateByteArray(handle);
  }

  public static boolean nativeReadByteArray(long handle, byte[] into, int length) {
    byte[] array = nativeCreateByteArray(handle);
    if (array == null || array.length != length) {
      return false;
    }
    System.arraycopy(array, 0, into, 0, length);
    return true;
  }

  public static String nativeReadString(long handle) {
    byte[] units = counted(handle, 2, 1);
    return units == null
        ? null
        : ByteBuffer.wrap(units).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().toString();
  }

  public static String nativeReadString16(long handle) {
    return nativeReadString(handle);
  }

  public static String nativeReadString8(long handle) {
    byte[] encoded = counted(handle, 1, 1);
    return encoded == null ? null : new String(encoded, StandardCharsets.UTF_8);
  }

  public static Object nativeReadStrongBinder(long handle) {
    Parcels parcel = PARCELS.get(handle);
    Object object = parcel.objects.get(parcel.position);
    parcel.read(4);
    return object;
  }

  public static Object nativeReadFileDescriptor(long handle) {
    return nativeReadStrongBinder(handle);
  }

  public static byte[] nativeMarshall(long handle) {
    Parcels parcel = PARCELS.get(handle);
    if (parcel.objects.values().stream().anyMatch(Objects::nonNull)) {
      throw new RuntimeException(
          "Tried to marshall a Parcel that contains objects (binders or FDs).");
    }
    return Arrays.copyOf(parcel.bytes.array(), parcel.size);
  }

  public static void nativeUnmarshall(long handle, byte[] array, int offset, int length) {
    nativeSetDataSize(handle, 0);
    PARCELS.get(handle).write(length).put(array, offset, length);
  }

  public static void nativeAppendFrom(long handle, long source, int offset, int length) {
    Parcels to = PARCELS.get(handle);
    Parcels from = PARCELS.get(source);
    int shift = to.position - offset;
    new TreeMap<>(from.objects.subMap(offset, offset + length))
        .forEach((at, object) -> to.objects.put(at + shift, object));
    to.write(length).put(from.bytes.array(), offset, length);
  }

  public static int nativeCompareData(long first, long second) {
    Parcels a = PARCELS.get(first);
    Parcels b = PARCELS.get(second);
    return Arrays.compare(a.bytes.array(), 0, a.size, b.bytes.array(), 0, b.size);
  }

  public static boolean nativeCompareDataInRange(long a, int atA, long b, int atB, int length) {
    return PARCELS.get(a).bytes.slice(atA, length).equals(PARCELS.get(b).bytes.slice(atB, length));
  }

  /** Reads a count, that many units and a terminator; null if they are not all there. */
  private static byte[] counted(long handle, int unit, int terminator) {
    ByteBuffer header = PARCELS.get(handle).read(4);
    int count = header == null ? -1 : header.getInt();
    ByteBuffer body =
        count < 0 ? null : PARCELS.get(handle).read(((long) count + terminator) * unit);
    if (body == null) {
      return null;
    }
    byte[] array = new byte[count * unit];
    body.get(array);
    return array;
  }

  private ByteBuffer write(int length) {
    int start = position;
    position += (length + 3) & ~3;
    reserve(position);
    size = Math.max(size, position);
    Arrays.fill(bytes.array(), start, position, (byte) 0);
    return bytes.position(start);
  }

  private ByteBuffer read(long length) {
    if (position + length > size) {
      return null;
    }
    bytes.position(position);
    position += (int) (length + 3) & ~3;
    return bytes;
  }

  private void reserve(int capacity) {
    if (capacity > bytes.capacity()) {
      byte[] larger = Arrays.copyOf(bytes.array(), Math.max(capacity, 2 * bytes.capacity() + 64));
      bytes = ByteBuffer.wrap(larger).order(ByteOrder.LITTLE_ENDIAN);
    }
  }
}
