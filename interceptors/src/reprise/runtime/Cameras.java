package reprise.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * What the first camera API needs beyond its spec.
 *
 * <p>A replay opens no camera, so it needs neither the hardware nor the permission. A frame that
 * came in one of the app's own buffers comes in the same one again, since apps look theirs up.
 */
@SuppressWarnings("deprecation")
public final class Cameras {
  static final String CAMERA = "Camera";
  static final String PARAMETERS = "Camera.Parameters";
  static final String LENT = "lent";

  /** By camera: the buffers that it has been given and has not yet filled. */
  private static final IdentityTable<List<byte[]>> BUFFERS = new IdentityTable<>();

  private Cameras() {}

  static android.hardware.Camera standIn() {
    return StandIns.add(Hidden.unopenedCamera());
  }

  static android.hardware.Camera.Parameters toParameters(String flattened) {
    android.hardware.Camera.Parameters parameters = Hidden.emptyCameraParameters();
    parameters.unflatten(flattened);
    return parameters;
  }

  /** It is marked, because a decoder's thread may give back the buffer for the very next frame. */
  public static void addCallbackBuffer(int site, android.hardware.Camera camera, byte[] buffer)
      throws Throwable {
    if (Session.running && buffer != null) {
      List<byte[]> buffers = BUFFERS.putIfAbsent(camera, new ArrayList<>());
      Schedule.mark(
          () -> {
            synchronized (buffers) {
              return buffers.add(buffer);
            }
          });
    }
    if (!StandIns.is(camera)) {
      camera.addCallbackBuffer(buffer);
    }
  }

  /** The form of a callback's argument if it is a buffer that the app lent, or else null. */
  static Struct lent(Object camera, Object argument) {
    List<byte[]> buffers = camera == null ? null : BUFFERS.get(camera);
    if (buffers == null) {
      return null;
    }
    synchronized (buffers) {
      int index = buffers.indexOf(argument);
      return index < 0
          ? null
          : new Struct(LENT).with("index", index).with("bytes", buffers.remove(index));
    }
  }

  /** The frame, in the buffer that held it if this build has lent one that fits. */
  static byte[] fill(Object camera, Struct lent) {
    byte[] frame = (byte[]) lent.get("bytes");
    int index = lent.integer("index");
    List<byte[]> buffers = BUFFERS.putIfAbsent(camera, new ArrayList<>());
    synchronized (buffers) {
      if (index >= buffers.size() || buffers.get(index).length < frame.length) {
        return frame;
      }
      System.arraycopy(frame, 0, buffers.get(index), 0, frame.length);
      return buffers.remove(index);
    }
  }
}
