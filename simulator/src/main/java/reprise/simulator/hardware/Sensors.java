package reprise.simulator.hardware;

import android.hardware.Sensor;
import android.hardware.SensorManager;
import android.os.MessageQueue;
import android.os.SystemClock;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;
import reprise.simulator.natives.Poll;

/**
 * The sensor hardware, beneath the framework's own {@code SensorManager}.
 *
 * <p>A sensor is silent until the host gives it a reading. Each reading is then reported once to
 * every listener, and the latest to a listener that registers later. As on a phone, events arrive
 * while a looper polls, outside any message.
 */
@Replaces({
  "android.hardware.SystemSensorManager",
  "android.hardware.SystemSensorManager$BaseEventQueue"
})
public final class Sensors {
  /** One sensor, whose type is also its handle. */
  private record Kind(int type, String name, float range, boolean onChange) {}

  @SuppressWarnings("deprecation") // Old apps still use the orientation sensor.
  private static final List<Kind> KINDS =
      List.of(
          new Kind(Sensor.TYPE_ACCELEROMETER, "Accelerometer", 78.5f, false),
          new Kind(Sensor.TYPE_MAGNETIC_FIELD, "Magnetometer", 2000, false),
          new Kind(Sensor.TYPE_ORIENTATION, "Orientation", 360, false),
          new Kind(Sensor.TYPE_GYROSCOPE, "Gyroscope", 35, false),
          new Kind(Sensor.TYPE_LIGHT, "Light", 40_000, true),
          new Kind(Sensor.TYPE_PRESSURE, "Barometer", 1100, false),
          new Kind(Sensor.TYPE_PROXIMITY, "Proximity", 5, true),
          new Kind(Sensor.TYPE_GRAVITY, "Gravity", 19.6f, false),
          new Kind(Sensor.TYPE_LINEAR_ACCELERATION, "Linear acceleration", 78.5f, false),
          new Kind(Sensor.TYPE_ROTATION_VECTOR, "Rotation vector", 1, false),
          new Kind(Sensor.TYPE_RELATIVE_HUMIDITY, "Humidity", 100, true),
          new Kind(Sensor.TYPE_AMBIENT_TEMPERATURE, "Thermometer", 80, true),
          new Kind(Sensor.TYPE_GAME_ROTATION_VECTOR, "Game rotation vector", 1, false),
          new Kind(Sensor.TYPE_STEP_DETECTOR, "Step detector", 1, true),
          new Kind(Sensor.TYPE_STEP_COUNTER, "Step counter", 1 << 24, true));

  private static final int ON_CHANGE_FLAG = 2;
  private static final int MOST_VALUES = 16;

  /** One listener's events. */
  private record Queue(WeakReference<?> receiver, Poll poll, Set<Integer> enabled) {
    void deliver(int type, float[] values) {
      long time = SystemClock.elapsedRealtimeNanos();
      int accuracy = SensorManager.SENSOR_STATUS_ACCURACY_HIGH;
      call(type, "dispatchSensorEvent", type, values, accuracy, time);
    }

    void call(int type, String method, Object... arguments) {
      poll.post(
          () -> {
            Object target = receiver.get();
            if (target != null && enabled.contains(type)) {
              Members.call(target, method, arguments);
            }
          });
    }
  }

  private static final Map<Long, Queue> QUEUES = new HashMap<>();
  private static final Map<Integer, float[]> READINGS = new HashMap<>();
  private static long lastQueue;

  private Sensors() {}

  /** Reports a reading. */
  public static synchronized void report(int type, float[] values) {
    if (KINDS.stream().noneMatch(kind -> kind.type == type)) {
      throw new IllegalArgumentException("the simulator has no sensor of type " + type);
    }
    if (values.length == 0 || values.length > MOST_VALUES) {
      throw new IllegalArgumentException("a reading has from 1 to " + MOST_VALUES + " values");
    }
    float[] padded = Arrays.copyOf(values, MOST_VALUES);
    if (type != Sensor.TYPE_STEP_DETECTOR) {
      READINGS.put(type, padded);
    }
    for (Queue queue : QUEUES.values()) {
      if (queue.enabled.contains(type)) {
        queue.deliver(type, padded);
      }
    }
  }

  /** Drops the listeners of a process that has died. */
  public static synchronized void forgetListeners() {
    QUEUES.clear();
  }

  /** Silences every sensor. */
  public static synchronized void forgetReadings() {
    READINGS.clear();
  }

  public static void nativeClassInit() {}

  public static long nativeCreate() {
    return 1;
  }

  public static void nativeGetDynamicSensors() {}

  public static void nativeGetRuntimeSensors() {}

  public static void nativeRegisterClientListener() {}

  public static boolean nativeGetDefaultDeviceSensorAtIndex(long self, Sensor sensor, int index) {
    return nativeGetSensorAtIndex(self, sensor, index);
  }

  public static boolean nativeGetSensorAtIndex(long self, Sensor sensor, int index) {
    if (index >= KINDS.size()) {
      return false;
    }
    Kind kind = KINDS.get(index);
    Members.call(sensor, "setType", kind.type);
    Members.call(sensor, "setRange", kind.range, kind.range / 32_768);
    Members.set(sensor, "mName", kind.name);
    Members.set(sensor, "mVendor", "Reprise");
    Members.set(sensor, "mVersion", 1);
    Members.set(sensor, "mHandle", kind.type);
    Members.set(sensor, "mMinDelay", kind.onChange ? 0 : 5_000);
    Members.set(sensor, "mMaxDelay", 1_000_000);
    Members.set(sensor, "mFlags", kind.onChange ? ON_CHANGE_FLAG : 0);
    Members.set(sensor, "mRequiredPermission", "");
    return true;
  }

  public static synchronized long nativeInitBaseEventQueue(
      long manager, WeakReference<?> receiver, MessageQueue messages) {
    QUEUES.put(++lastQueue, new Queue(receiver, Poll.of(messages), ConcurrentHashMap.newKeySet()));
    return lastQueue;
  }

  public static synchronized int nativeEnableSensor(long handle, int type) {
    Queue queue = QUEUES.get(handle);
    if (queue != null && queue.enabled.add(type) && READINGS.containsKey(type)) {
      queue.deliver(type, READINGS.get(type));
    }
    return 0;
  }

  public static synchronized int nativeDisableSensor(long handle, int type) {
    if (QUEUES.containsKey(handle)) {
      QUEUES.get(handle).enabled.remove(type);
    }
    return 0;
  }

  public static synchronized int nativeFlushSensor(long handle) {
    Queue queue = QUEUES.get(handle);
    if (queue != null) {
      queue.enabled.forEach(type -> queue.call(type, "dispatchFlushCompleteEvent", type));
    }
    return 0;
  }

  public static synchronized void nativeDestroySensorEventQueue(long handle) {
    QUEUES.remove(handle);
  }
}
