package reprise.runtime;

import android.graphics.ImageFormat;
import android.media.Image;
import android.media.ImageReader;
import android.media.ImageReader.OnImageAvailableListener;
import android.os.Handler;
import android.os.HandlerThread;

/**
 * Where camera2 and CameraX are cut: at the reader that their frames arrive in.
 *
 * <p>The camera itself stays live on replay, and stops if nobody takes its frames, so they are
 * taken and dropped. A reader whose format hides its pixels is left alone.
 */
public final class ImageReaders {
  private static final String ACQUIRE = "-:Landroid/media/Image;";

  private static Handler drain;

  private ImageReaders() {}

  public static void setOnImageAvailableListener(
      int site, ImageReader reader, OnImageAvailableListener listener, Handler handler)
      throws Throwable {
    if (isOpaque(reader)) {
      reader.setOnImageAvailableListener(listener, handler);
      return;
    }
    boolean[] made = new boolean[1];
    Downcall.make(
        site,
        "-l-:V",
        new Object[] {reader, listener, handler},
        () -> {
          made[0] = true;
          reader.setOnImageAvailableListener(listener, handler);
          return null;
        });
    if (!made[0]) {
      reader.setOnImageAvailableListener(listener == null ? null : ImageReaders::drop, drain());
    }
  }

  public static Image acquireLatestImage(int site, ImageReader reader) throws Throwable {
    return isOpaque(reader)
        ? reader.acquireLatestImage()
        : (Image) Downcall.make(site, ACQUIRE, new Object[] {reader}, reader::acquireLatestImage);
  }

  public static Image acquireNextImage(int site, ImageReader reader) throws Throwable {
    return isOpaque(reader)
        ? reader.acquireNextImage()
        : (Image) Downcall.make(site, ACQUIRE, new Object[] {reader}, reader::acquireNextImage);
  }

  private static boolean isOpaque(ImageReader reader) {
    return reader.getImageFormat() == ImageFormat.PRIVATE;
  }

  private static void drop(ImageReader reader) {
    try {
      Image image = reader.acquireNextImage();
      if (image != null) {
        image.close();
      }
    } catch (IllegalStateException closedMeanwhile) {
      android.util.Log.d("Reprise", "a live frame was left in its reader", closedMeanwhile);
    }
  }

  private static synchronized Handler drain() {
    if (drain == null) {
      HandlerThread thread = new HandlerThread("reprise-frames");
      thread.start();
      drain = new Handler(thread.getLooper());
    }
    return drain;
  }
}
