package reprise.simulator.natives;

import android.os.Build;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.concurrent.atomic.AtomicLong;
import libcore.util.NativeAllocationRegistry;
import org.robolectric.nativeruntime.NativeAllocationRegistryNatives;
import reprise.simulator.link.Members;
import reprise.simulator.link.NativeClasses;
import reprise.simulator.link.Original;
import reprise.simulator.link.Replaces;

/** What ART does for memory that Java and native code share. */
@Replaces("dalvik.system.VMRuntime")
public final class Memory {

  private static final Handles<WeakReference<Object>> ARRAYS = new Handles<>();
  private static final ThreadLocal<IntBuffer> SCRATCH = new ThreadLocal<>();
  private static final long COLLECT_AFTER_BYTES = 256 << 20;
  private static final AtomicLong UNCOLLECTED = new AtomicLong();

  private Memory() {}

  public static Object newUnpaddedArray(Object runtime, Class<?> element, int length) {
    return Array.newInstance(element, length);
  }

  public static Object newNonMovableArray(Object runtime, Class<?> element, int length) {
    return Array.newInstance(element, length);
  }

  /** A JVM moves its arrays, so this is a handle that {@link #applyStyle} turns back. */
  public static long addressOf(Object runtime, Object array) {
    long handle = ARRAYS.add(new WeakReference<>(array));
    LegacyCleaner.create(array, () -> ARRAYS.remove(handle));
    return handle;
  }

  public static boolean is64Bit() {
    return true;
  }

  public static int getNotifyNativeInterval() {
    return Integer.MAX_VALUE;
  }

  public static String getCurrentInstructionSet() {
    return "arm64";
  }

  /** Lets the native code write off the heap, and copies the result into the arrays. */
  @Replaces("android.content.res.AssetManager")
  public static void applyStyle(
      Object assets,
      long theme,
      int attribute,
      int style,
      Object parser,
      int[] wanted,
      long valuesHandle,
      long indicesHandle) {
    int[] values = (int[]) ARRAYS.get(valuesHandle).get();
    int[] indices = (int[]) ARRAYS.get(indicesHandle).get();
    IntBuffer scratch = SCRATCH.get();
    if (scratch == null || scratch.capacity() < values.length + indices.length) {
      int bytes = 4 * (values.length + indices.length);
      scratch = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder()).asIntBuffer();
      SCRATCH.set(scratch);
    }
    long address = Members.get(scratch, "address");
    long second = address + 4L * values.length;
    Original.call(assets, "applyStyle", theme, attribute, style, parser, wanted, address, second);
    scratch.get(0, values).get(values.length, indices);
  }

  @Replaces("libcore.util.NativeAllocationRegistry")
  public static Runnable registerNativeAllocation(Object registry, Object owner, long pointer) {
    long free = Members.get(registry, "freeFunction");
    if (free == 0 || pointer == 0) {
      return () -> {};
    }
    // ART counts native memory toward its next collection, and a JVM sees only the small owner.
    if (UNCOLLECTED.addAndGet(Members.<Long>get(registry, "size")) > COLLECT_AFTER_BYTES) {
      UNCOLLECTED.set(0);
      System.gc();
    }
    Runnable release =
        Build.VERSION.SDK_INT < NativeClasses.FIRST_API_WITH_LIBRARY
            ? () -> NativeAllocationRegistryNatives.applyFreeFunction(free, pointer)
            : () -> NativeAllocationRegistry.applyFreeFunction(free, pointer);
    return LegacyCleaner.create(owner, release)::clean;
  }

  /** The original refuses the null loader that a JVM gives for its own classes. */
  @Replaces("libcore.util.NativeAllocationRegistry")
  public static Object createMalloced(ClassLoader loader, long free) {
    return new NativeAllocationRegistry(Memory.class.getClassLoader(), free, 0);
  }

  /** It watches for ART's collections, to ask the system to destroy activities. */
  @Replaces("com.android.internal.os.BinderInternal")
  public static void addGcWatcher() {}
}
