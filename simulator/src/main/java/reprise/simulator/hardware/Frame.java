package reprise.simulator.hardware;

import android.graphics.ImageFormat;
import android.media.Image;
import android.media.ImageReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import reprise.simulator.link.Limit;

/** One frame of the scene, as JPEG or with the interleaved chroma planes that most phones give. */
final class Frame extends Image {
  private final int format;
  private final int width;
  private final int height;
  private final long time;
  private final Plane[] planes;
  private final Runnable release;

  Frame(ImageReader reader, long time, Runnable release) {
    format = reader.getImageFormat();
    width = reader.getWidth();
    height = reader.getHeight();
    this.time = time;
    this.release = release;
    mIsImageValid = true;
    if (format == ImageFormat.JPEG) {
      byte[] jpeg = Scene.jpeg(width, height);
      planes = new Plane[] {new Part(jpeg, 0, jpeg.length, 0, 0)};
    } else if (format == ImageFormat.YUV_420_888) {
      byte[] nv21 = Scene.nv21(width, height);
      int luma = width * height;
      planes =
          new Plane[] {
            new Part(nv21, 0, luma, width, 1),
            new Part(nv21, luma + 1, luma / 2 - 1, width, 2),
            new Part(nv21, luma, luma / 2 - 1, width, 2)
          };
    } else {
      throw new Limit("its camera gives JPEG and YUV_420_888, not format " + format);
    }
  }

  @Override
  public int getFormat() {
    return format;
  }

  @Override
  public int getWidth() {
    return width;
  }

  @Override
  public int getHeight() {
    return height;
  }

  @Override
  public long getTimestamp() {
    return time;
  }

  @Override
  public int getTransform() {
    return 0;
  }

  @Override
  public int getScalingMode() {
    return 0;
  }

  @Override
  public Plane[] getPlanes() {
    throwISEIfImageIsInvalid();
    return planes.clone();
  }

  @Override
  public void close() {
    if (mIsImageValid) {
      mIsImageValid = false;
      release.run();
    }
  }

  private static final class Part extends Plane {
    private final ByteBuffer buffer;
    private final int rowStride;
    private final int pixelStride;

    Part(byte[] bytes, int offset, int length, int rowStride, int pixelStride) {
      buffer = ByteBuffer.allocateDirect(length).order(ByteOrder.nativeOrder());
      buffer.put(0, bytes, offset, length);
      this.rowStride = rowStride;
      this.pixelStride = pixelStride;
    }

    @Override
    public int getRowStride() {
      return rowStride;
    }

    @Override
    public int getPixelStride() {
      return pixelStride;
    }

    @Override
    public ByteBuffer getBuffer() {
      return buffer;
    }
  }
}
