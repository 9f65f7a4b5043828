package reprise.simulator.hardware;

import android.graphics.ImageFormat;
import android.media.Image;
import android.media.ImageReader;
import android.util.Size;
import android.view.Surface;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.WeakHashMap;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/**
 * The queues of frames beneath the framework's {@code ImageReader}.
 *
 * <p>A reader has as many buffers as it asked for. While all are queued or held, frames are lost.
 */
@Replaces("android.media.ImageReader")
public final class ImageQueues {
  /** Guarded by the class. */
  private static final class Queue {
    final ArrayDeque<Frame> waiting = new ArrayDeque<>();
    int held;
  }

  private static final Map<ImageReader, Queue> QUEUES = new WeakHashMap<>();
  private static final Map<Surface, WeakReference<ImageReader>> READERS = new WeakHashMap<>();

  private ImageQueues() {}

  /** Queues the scene's present frame, if the surface is a reader's and has room. */
  static void produce(Surface surface, long time) {
    ImageReader reader = readerOf(surface);
    if (reader == null || reader.getImageFormat() == ImageFormat.PRIVATE) {
      return;
    }
    Frame frame = new Frame(reader, time, () -> release(reader));
    synchronized (ImageQueues.class) {
      Queue queue = QUEUES.get(reader);
      if (queue == null || queue.held + queue.waiting.size() >= reader.getMaxImages()) {
        return;
      }
      queue.waiting.add(frame);
    }
    Members.call(ImageReader.class, "postEventFromNative", new WeakReference<>(reader));
  }

  private static synchronized ImageReader readerOf(Surface surface) {
    return READERS.containsKey(surface) ? READERS.get(surface).get() : null;
  }

  private static synchronized void release(ImageReader reader) {
    QUEUES.getOrDefault(reader, new Queue()).held--;
  }

  public static synchronized void nativeInit(ImageReader reader) {
    QUEUES.put(reader, new Queue());
  }

  public static synchronized Surface nativeGetSurface(ImageReader reader) {
    Surface surface = Members.make(Surface.class, 1L);
    READERS.put(surface, new WeakReference<>(reader));
    return surface;
  }

  public static synchronized void nativeClose(ImageReader reader) {
    QUEUES.remove(reader);
  }

  public static synchronized Image acquireNextImage(ImageReader reader) {
    Queue queue = QUEUES.getOrDefault(reader, new Queue());
    if (queue.held >= reader.getMaxImages()) {
      throw new IllegalStateException(
          "maxImages (%d) has already been acquired, call #close before acquiring more."
              .formatted(reader.getMaxImages()));
    }
    queue.held += queue.waiting.isEmpty() ? 0 : 1;
    return queue.waiting.poll();
  }

  public static synchronized Image acquireLatestImage(ImageReader reader) {
    ArrayDeque<Frame> waiting = QUEUES.getOrDefault(reader, new Queue()).waiting;
    while (waiting.size() > 1) {
      waiting.poll();
    }
    return acquireNextImage(reader);
  }

  public static void nativeClassInit() {}

  public static void nativeDiscardFreeBuffers() {}

  /** No buffer here has a layout of the hardware's, so a format stands for itself. */
  @Replaces("android.media.PublicFormatUtils")
  public static int getHalFormat(int format) {
    return format;
  }

  @Replaces("android.media.PublicFormatUtils")
  public static int getPublicFormat(int format) {
    return format;
  }

  @Replaces("android.media.PublicFormatUtils")
  public static int getHalDataspace() {
    return 0;
  }

  @Replaces("android.hardware.camera2.utils.SurfaceUtils")
  public static Size getSurfaceSize(Surface surface) {
    ImageReader reader = readerOf(surface);
    return reader == null ? new Size(640, 480) : new Size(reader.getWidth(), reader.getHeight());
  }

  @Replaces("android.hardware.camera2.utils.SurfaceUtils")
  public static int getSurfaceFormat(Surface surface) {
    ImageReader reader = readerOf(surface);
    return reader == null ? ImageFormat.PRIVATE : reader.getImageFormat();
  }

  @Replaces("android.hardware.camera2.utils.SurfaceUtils")
  public static int getSurfaceDataspace() {
    return 0;
  }
}
