package reprise.simulator.hardware;

import android.Manifest;
import android.graphics.ImageFormat;
import android.graphics.Rect;
import android.hardware.camera2.CameraCharacteristics;
import android.hardware.camera2.CameraDevice;
import android.hardware.camera2.CameraManager;
import android.hardware.camera2.CameraMetadata;
import android.hardware.camera2.impl.CameraMetadataNative;
import android.hardware.camera2.params.StreamConfiguration;
import android.hardware.camera2.params.StreamConfigurationDuration;
import android.hardware.camera2.params.StreamConfigurationMap;
import android.os.Handler;
import android.os.HandlerExecutor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/** One back camera for camera2: how it is found and opened, and its metadata as plain maps. */
@Replaces("android.hardware.camera2.CameraManager")
public final class CameraService {
  static final String ID = "0";

  private static final String METADATA = "android.hardware.camera2.impl.CameraMetadataNative";

  private static final String PROFILES = "android.media.CamcorderProfile";

  /** The hardware's name for JPEG. */
  private static final int BLOB = 0x21;

  private static final Map<Object, Map<String, Object>> ENTRIES = new WeakHashMap<>();

  private CameraService() {}

  public static String[] getCameraIdList() {
    return new String[] {ID};
  }

  public static CameraCharacteristics getCameraCharacteristics(CameraManager self, String id) {
    require(id);
    CameraMetadataNative known = new CameraMetadataNative();
    set(known, CameraCharacteristics.LENS_FACING, CameraMetadata.LENS_FACING_BACK);
    set(known, CameraCharacteristics.SENSOR_ORIENTATION, 90);
    set(known, CameraCharacteristics.FLASH_INFO_AVAILABLE, false);
    set(known, CameraCharacteristics.CONTROL_AF_AVAILABLE_MODES, new int[] {0});
    set(known, CameraCharacteristics.SENSOR_INFO_ACTIVE_ARRAY_SIZE, new Rect(0, 0, 1280, 720));
    set(known, CameraCharacteristics.SCALER_STREAM_CONFIGURATION_MAP, streams());
    set(known, CameraCharacteristics.REQUEST_AVAILABLE_CAPABILITIES, new int[] {0});
    set(
        known,
        CameraCharacteristics.INFO_SUPPORTED_HARDWARE_LEVEL,
        CameraMetadata.INFO_SUPPORTED_HARDWARE_LEVEL_LIMITED);
    return new CameraCharacteristics(known);
  }

  public static void openCamera(
      CameraManager self, String id, CameraDevice.StateCallback callback, Handler handler) {
    openCamera(self, id, on(handler), callback);
  }

  public static void openCamera(
      CameraManager self, String id, Executor executor, CameraDevice.StateCallback callback) {
    require(id);
    if (!Scene.permits(Manifest.permission.CAMERA)) {
      throw new SecurityException("cannot open camera \"" + id + "\" without camera permission");
    }
    CameraDevice device = new OpenCamera(executor, callback);
    executor.execute(() -> callback.onOpened(device));
  }

  public static void registerAvailabilityCallback(
      CameraManager self, CameraManager.AvailabilityCallback callback, Handler handler) {
    registerAvailabilityCallback(self, on(handler), callback);
  }

  /** No other app uses the camera, so it is always available. */
  public static void registerAvailabilityCallback(
      CameraManager self, Executor executor, CameraManager.AvailabilityCallback callback) {
    executor.execute(() -> callback.onCameraAvailable(ID));
  }

  public static void unregisterAvailabilityCallback() {}

  public static Set<Set<String>> getConcurrentCameraIds() {
    return Set.of();
  }

  /** The camera takes no video. */
  @Replaces(PROFILES)
  public static boolean hasProfile() {
    return false;
  }

  /** No handler stands for the calling thread's looper. */
  @SuppressWarnings("deprecation")
  static Executor on(Handler handler) {
    return new HandlerExecutor(handler != null ? handler : new Handler());
  }

  private static void require(String id) {
    if (!ID.equals(id)) {
      throw new IllegalArgumentException("Unknown camera ID " + id);
    }
  }

  private static StreamConfigurationMap streams() {
    List<StreamConfiguration> streams = new ArrayList<>();
    List<StreamConfigurationDuration> durations = new ArrayList<>();
    for (int format : new int[] {ImageFormat.PRIVATE, ImageFormat.YUV_420_888, BLOB}) {
      for (int[] size : Scene.SIZES) {
        streams.add(new StreamConfiguration(format, size[0], size[1], false));
        durations.add(new StreamConfigurationDuration(format, size[0], size[1], Scene.FRAME_NANOS));
      }
    }
    return Members.make(
        StreamConfigurationMap.class,
        streams.toArray(new StreamConfiguration[0]),
        durations.toArray(new StreamConfigurationDuration[0]),
        new StreamConfigurationDuration[0]);
  }

  @Replaces({METADATA, PROFILES})
  public static void staticInitializer() {}

  @Replaces(METADATA)
  public static void constructor(CameraMetadataNative self) {}

  @Replaces(METADATA)
  public static synchronized void constructor(CameraMetadataNative self, CameraMetadataNative of) {
    entries(self).putAll(entries(of));
  }

  @Replaces(METADATA)
  public static synchronized Object get(CameraMetadataNative self, Object key) {
    return entries(self).get(Members.<String>call(key, "getName"));
  }

  @Replaces(METADATA)
  public static synchronized void set(CameraMetadataNative self, Object key, Object value) {
    entries(self).put(Members.call(key, "getName"), value);
  }

  @Replaces(METADATA)
  public static synchronized void swap(CameraMetadataNative self, CameraMetadataNative other) {
    ENTRIES.put(self, ENTRIES.put(other, entries(self)));
  }

  @Replaces(METADATA)
  public static synchronized boolean isEmpty(CameraMetadataNative self) {
    return entries(self).isEmpty();
  }

  @Replaces(METADATA)
  public static void close() {}

  private static Map<String, Object> entries(Object metadata) {
    return ENTRIES.computeIfAbsent(metadata, key -> new HashMap<>());
  }
}
