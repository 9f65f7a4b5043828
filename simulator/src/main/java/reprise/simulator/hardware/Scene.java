package reprise.simulator.hardware;

import android.app.ActivityThread;
import android.content.pm.PackageManager;
import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.Color;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import reprise.simulator.process.AppProcess;

/**
 * What the camera points at, for both camera APIs.
 *
 * <p>It is dark until the host feeds it pictures. They then follow one another by the real clock,
 * over and over, so which of them an app gets to see depends on its own timing.
 */
public final class Scene {
  static final int[][] SIZES = {{1280, 720}, {640, 480}, {320, 240}};
  static final long FRAME_NANOS = 1_000_000_000L / 30;

  private static final int JPEG_QUALITY = 90;

  /** One picture, and its last conversion. */
  private static final class Picture {
    byte[] file;
    int width;
    byte[] nv21;
  }

  private static final List<Picture> PICTURES = new ArrayList<>();
  private static long since;
  private static long holdNanos;

  private Scene() {}

  /** Starts to show these image files, each for so many milliseconds. */
  public static synchronized void show(List<byte[]> files, long holdMillis) {
    PICTURES.clear();
    for (byte[] file : files) {
      BitmapFactory.Options bounds = new BitmapFactory.Options();
      bounds.inJustDecodeBounds = true;
      BitmapFactory.decodeByteArray(file, 0, file.length, bounds);
      if (bounds.outWidth <= 0) {
        throw new IllegalArgumentException("image " + (PICTURES.size() + 1) + " is damaged");
      }
      Picture picture = new Picture();
      picture.file = file;
      PICTURES.add(picture);
    }
    since = System.nanoTime();
    holdNanos = Math.max(1, holdMillis * 1_000_000);
  }

  /** Whether the app has a permission, as the services behind the hardware ask. */
  static boolean permits(String permission) {
    int answer = ActivityThread.currentApplication().checkSelfPermission(permission);
    return answer == PackageManager.PERMISSION_GRANTED;
  }

  /** Runs {@code frame} thirty times a second, on a thread of the app's, until it is false. */
  static void film(BooleanSupplier frame) {
    Runnable loop =
        () -> {
          long due = System.nanoTime();
          do {
            due = Math.max(due + FRAME_NANOS, System.nanoTime() - 4 * FRAME_NANOS);
            while (System.nanoTime() < due) {
              LockSupport.parkNanos(due - System.nanoTime());
            }
          } while (frame.getAsBoolean());
        };
    AppProcess.current().spawn("camera", loop);
  }

  /** The present frame: a plane of luma, then one of alternating V and U. Do not change it. */
  static synchronized byte[] nv21(int width, int height) {
    Picture picture = present();
    int length = width * height * 3 / 2;
    if (picture == null) {
      byte[] dark = new byte[length];
      Arrays.fill(dark, width * height, length, (byte) 128);
      return dark;
    }
    if (picture.width != width || picture.nv21.length != length) {
      picture.width = width;
      picture.nv21 = toNv21(scaled(picture, width, height));
    }
    return picture.nv21;
  }

  static synchronized byte[] jpeg(int width, int height) {
    ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
    scaled(present(), width, height).compress(Bitmap.CompressFormat.JPEG, JPEG_QUALITY, jpeg);
    return jpeg.toByteArray();
  }

  private static Picture present() {
    long shown = PICTURES.isEmpty() ? -1 : (System.nanoTime() - since) / holdNanos;
    return shown < 0 ? null : PICTURES.get((int) (shown % PICTURES.size()));
  }

  private static Bitmap scaled(Picture picture, int width, int height) {
    Bitmap whole =
        picture == null
            ? null
            : BitmapFactory.decodeByteArray(picture.file, 0, picture.file.length);
    return whole == null
        ? Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888)
        : Bitmap.createScaledBitmap(whole, width, height, true);
  }

  /** By the full-range formulas of JFIF, which Android's cameras use. */
  private static byte[] toNv21(Bitmap bitmap) {
    int width = bitmap.getWidth();
    int[] pixels = new int[width * bitmap.getHeight()];
    bitmap.getPixels(pixels, 0, width, 0, 0, width, bitmap.getHeight());
    byte[] nv21 = new byte[pixels.length * 3 / 2];
    for (int i = 0, chroma = pixels.length; i < pixels.length; i++) {
      int red = Color.red(pixels[i]);
      int green = Color.green(pixels[i]);
      int blue = Color.blue(pixels[i]);
      nv21[i] = (byte) ((77 * red + 150 * green + 29 * blue) >> 8);
      if (i % 2 == 0 && i / width % 2 == 0) {
        nv21[chroma++] = (byte) (128 + ((128 * red - 107 * green - 21 * blue) >> 8));
        nv21[chroma++] = (byte) (128 + ((128 * blue - 43 * red - 85 * green) >> 8));
      }
    }
    return nv21;
  }
}
