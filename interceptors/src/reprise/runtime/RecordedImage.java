package reprise.runtime;

import android.graphics.Rect;
import android.media.Image;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The form of an image, and the image that a replay makes of it.
 *
 * <p>Planes keep their strides and padding, and are direct buffers, because decoders hand them to
 * native code as they are. The constructors of Image and Plane are hidden but allowed.
 */
final class RecordedImage extends Image {
  static final String TYPE = "Image";

  private final int format;
  private final int width;
  private final int height;
  private long timestamp;
  private Rect crop;
  private volatile Plane[] planes;

  static Struct toValue(Image image) {
    List<Object> planes = new ArrayList<>();
    for (Plane plane : image.getPlanes()) {
      ByteBuffer buffer = plane.getBuffer().duplicate();
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      Struct struct = new Struct("Plane").with("bytes", bytes);
      planes.add(struct.with("row", plane.getRowStride()).with("pixel", plane.getPixelStride()));
    }
    Struct struct = new Struct(TYPE).with("format", image.getFormat());
    struct.with("width", image.getWidth()).with("height", image.getHeight());
    struct.with("time", image.getTimestamp()).with("crop", image.getCropRect().flattenToString());
    return struct.with("planes", planes);
  }

  RecordedImage(Struct struct) {
    format = struct.integer("format");
    width = struct.integer("width");
    height = struct.integer("height");
    timestamp = struct.number("time").longValue();
    crop = Rect.unflattenFromString(struct.text("crop"));
    planes = new Plane[struct.list("planes").size()];
    for (int i = 0; i < planes.length; i++) {
      planes[i] = new RecordedPlane((Struct) struct.list("planes").get(i));
    }
  }

  private <T> T ifOpen(T property) {
    if (planes == null) {
      throw new IllegalStateException("Image is already closed");
    }
    return property;
  }

  @Override
  public int getFormat() {
    return ifOpen(format);
  }

  @Override
  public int getWidth() {
    return ifOpen(width);
  }

  @Override
  public int getHeight() {
    return ifOpen(height);
  }

  @Override
  public long getTimestamp() {
    return ifOpen(timestamp);
  }

  @Override
  public void setTimestamp(long nanos) {
    timestamp = ifOpen(nanos);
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
  public Rect getCropRect() {
    return new Rect(ifOpen(crop));
  }

  @Override
  public void setCropRect(Rect wanted) {
    Rect whole = new Rect(0, 0, width, height);
    crop = ifOpen(wanted == null || whole.intersect(wanted) ? whole : new Rect());
  }

  @Override
  public Plane[] getPlanes() {
    return ifOpen(planes).clone();
  }

  @Override
  public void close() {
    planes = null;
  }

  private final class RecordedPlane extends Plane {
    private final ByteBuffer buffer;
    private final int rowStride;
    private final int pixelStride;

    RecordedPlane(Struct struct) {
      byte[] bytes = (byte[]) struct.get("bytes");
      buffer = ByteBuffer.allocateDirect(bytes.length).order(ByteOrder.nativeOrder());
      buffer.put(bytes).rewind();
      rowStride = struct.integer("row");
      pixelStride = struct.integer("pixel");
    }

    @Override
    public int getRowStride() {
      return ifOpen(rowStride);
    }

    @Override
    public int getPixelStride() {
      return ifOpen(pixelStride);
    }

    @Override
    public ByteBuffer getBuffer() {
      return ifOpen(buffer);
    }
  }
}
