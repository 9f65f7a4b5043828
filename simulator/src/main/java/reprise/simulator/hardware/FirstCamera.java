package reprise.simulator.hardware;

import android.Manifest;
import android.hardware.Camera;
import android.os.Looper;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.WeakHashMap;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/**
 * One back camera, beneath the framework's {@code android.hardware.Camera}.
 *
 * <p>As on a phone, a frame is dropped unless the app has asked for one or lent a buffer for it.
 * Nothing is drawn on the preview's surface.
 */
@Replaces("android.hardware.Camera")
@SuppressWarnings("deprecation")
public final class FirstCamera {
  private static final int SHUTTER = 0x2;
  private static final int FOCUS = 0x4;
  private static final int PREVIEW_FRAME = 0x10;
  private static final int COMPRESSED_IMAGE = 0x100;

  private static final String PARAMETERS =
      """
      preview-size=640x480;preview-size-values=1280x720,640x480,320x240;picture-size=1280x720;\
      picture-size-values=1280x720,640x480,320x240;preview-format=yuv420sp;\
      preview-format-values=yuv420sp;picture-format=jpeg;picture-format-values=jpeg;\
      preview-frame-rate=30;preview-frame-rate-values=30;preview-fps-range=30000,30000;\
      preview-fps-range-values=(30000,30000);focus-mode=auto;\
      focus-mode-values=auto,fixed,continuous-picture,continuous-video;jpeg-quality=90;\
      focal-length=4.0;horizontal-view-angle=60;vertical-view-angle=45;zoom-supported=false""";

  /** Guarded by itself. */
  private static final class State {
    final ArrayDeque<byte[]> buffers = new ArrayDeque<>();
    String parameters = PARAMETERS;

    /** Stands for the preview in progress, if there is one. */
    Object preview;

    boolean wantsFrame;
    boolean usesBuffers;
  }

  private static final Map<Camera, State> OPEN = new WeakHashMap<>();

  private FirstCamera() {}

  public static int getNumberOfCameras() {
    return 1;
  }

  public static void getCameraInfo(int id, Camera.CameraInfo info) {
    if (id != 0) {
      throw new RuntimeException("Unknown camera ID");
    }
    info.facing = Camera.CameraInfo.CAMERA_FACING_BACK;
    info.orientation = 90;
  }

  public static Camera open() {
    return open(0);
  }

  public static synchronized Camera open(int id) {
    if (id != 0 || !Scene.permits(Manifest.permission.CAMERA)) {
      throw new RuntimeException("Fail to connect to camera service");
    }
    Camera camera = Camera.openUninitialized();
    Looper looper = Looper.myLooper() != null ? Looper.myLooper() : Looper.getMainLooper();
    Class<?> handler = Members.type("android.hardware.Camera$EventHandler");
    Members.set(camera, "mEventHandler", Members.make(handler, camera, camera, looper));
    OPEN.put(camera, new State());
    return camera;
  }

  public static void native_release(Camera camera) {
    State state;
    synchronized (FirstCamera.class) {
      state = OPEN.remove(camera);
    }
    if (state != null) {
      synchronized (state) {
        state.preview = null;
      }
    }
  }

  public static String native_getParameters(Camera camera) {
    return of(camera).parameters;
  }

  public static void native_setParameters(Camera camera, String flattened) {
    Camera.Parameters wanted = parse(flattened);
    if (!wanted.getSupportedPreviewSizes().contains(wanted.getPreviewSize())
        || !wanted.getSupportedPictureSizes().contains(wanted.getPictureSize())
        || !wanted.getSupportedPreviewFormats().contains(wanted.getPreviewFormat())) {
      throw new RuntimeException("setParameters failed");
    }
    of(camera).parameters = flattened;
  }

  public static void startPreview(Camera camera) {
    State state = of(camera);
    Camera.Size size = parse(state.parameters).getPreviewSize();
    Object preview = new Object();
    synchronized (state) {
      if (state.preview != null) {
        return;
      }
      state.preview = preview;
    }
    Scene.film(
        () -> {
          byte[] frame = Scene.nv21(size.width, size.height);
          synchronized (state) {
            if (state.preview == preview && state.wantsFrame) {
              offer(camera, state, frame);
            }
            return state.preview == preview;
          }
        });
  }

  /** Without buffers the framework asks anew after each frame. */
  private static void offer(Camera camera, State state, byte[] frame) {
    state.wantsFrame = state.usesBuffers;
    byte[] buffer = state.usesBuffers ? state.buffers.poll() : new byte[frame.length];
    if (buffer != null && buffer.length >= frame.length) {
      System.arraycopy(frame, 0, buffer, 0, frame.length);
      post(camera, PREVIEW_FRAME, 0, buffer);
    }
  }

  public static void _stopPreview(Camera camera) {
    State state = of(camera);
    synchronized (state) {
      state.preview = null;
    }
  }

  public static boolean previewEnabled(Camera camera) {
    return of(camera).preview != null;
  }

  public static void setHasPreviewCallback(Camera camera, boolean installed, boolean buffers) {
    State state = of(camera);
    synchronized (state) {
      state.wantsFrame = installed;
      state.usesBuffers = buffers;
      if (!installed || !buffers) {
        state.buffers.clear();
      }
    }
  }

  public static void _addCallbackBuffer(Camera camera, byte[] buffer) {
    State state = of(camera);
    synchronized (state) {
      if (buffer != null) {
        state.buffers.add(buffer);
      }
    }
  }

  public static void native_takePicture(Camera camera, int wanted) {
    if (!previewEnabled(camera)) {
      throw new RuntimeException("takePicture failed");
    }
    _stopPreview(camera);
    Camera.Size size = parse(of(camera).parameters).getPictureSize();
    Scene.film(
        () -> {
          post(camera, SHUTTER, 0, null);
          post(camera, COMPRESSED_IMAGE, 0, Scene.jpeg(size.width, size.height));
          return false;
        });
  }

  public static void native_autoFocus(Camera camera) {
    of(camera);
    Scene.film(
        () -> {
          post(camera, FOCUS, 1, null);
          return false;
        });
  }

  public static void native_cancelAutoFocus() {}

  public static void enableFocusMoveCallback() {}

  public static void setPreviewSurface() {}

  public static void setPreviewTexture() {}

  public static void setDisplayOrientation() {}

  public static void lock() {}

  public static void unlock() {}

  public static void reconnect() {}

  public static boolean enableShutterSound() {
    return true;
  }

  private static void post(Camera camera, int what, int argument, byte[] data) {
    Object self = new WeakReference<>(camera);
    Members.call(Camera.class, "postEventFromNative", self, what, argument, 0, data);
  }

  private static Camera.Parameters parse(String flattened) {
    Camera.Parameters parameters = Camera.getEmptyParameters();
    parameters.unflatten(flattened);
    return parameters;
  }

  private static synchronized State of(Camera camera) {
    State state = OPEN.get(camera);
    if (state == null) {
      throw new RuntimeException("Camera is being used after Camera.release() was called");
    }
    return state;
  }
}
