package reprise.runtime;

import android.hardware.Sensor;
import android.hardware.SensorEvent;
import android.hardware.TriggerEvent;
import android.view.OrientationEventListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/**
 * The forms of sensors and their events.
 *
 * <p>On replay every sensor is a stand-in with the recorded fields, whether or not the device has
 * one like it. There is one object for each, since apps compare an event's sensor by identity.
 */
public final class Sensors {
  static final String SENSOR = "Sensor";
  static final String EVENT = "SensorEvent";
  static final String TRIGGER = "TriggerEvent";

  /** The sensors that the app has been given. */
  private static final CopyOnWriteArrayList<Sensor> KNOWN = new CopyOnWriteArrayList<>();

  private Sensors() {}

  public static void enable(int site, OrientationEventListener listener) throws Throwable {
    switchListener(site, "-l:V", listener, "enable", listener::enable);
  }

  public static void disable(int site, OrientationEventListener listener) throws Throwable {
    switchListener(site, "Ul:V", listener, "disable", listener::disable);
  }

  /** Apps override these to keep a flag, so a replay makes the call too if it is the app's code. */
  private static void switchListener(
      int site, String shape, OrientationEventListener listener, String method, Runnable call)
      throws Throwable {
    boolean[] made = new boolean[1];
    Runnable noted =
        () -> {
          made[0] = true;
          call.run();
        };
    Downcall.make(site, shape, new Object[] {null, listener}, Executors.callable(noted));
    Class<?> owner = listener.getClass().getMethod(method).getDeclaringClass();
    if (!made[0] && owner != OrientationEventListener.class) {
      Strand.current().muted++;
      try {
        call.run();
      } finally {
        Strand.current().muted--;
      }
    }
  }

  /** The type of the sensor that a call is about, or zero. */
  static int topic(Object[] args) {
    for (Object arg : args) {
      Object sensor = arg instanceof SensorEvent ? ((SensorEvent) arg).sensor : arg;
      sensor = arg instanceof TriggerEvent ? ((TriggerEvent) arg).sensor : sensor;
      if (sensor instanceof Sensor) {
        return ((Sensor) sensor).getType();
      }
    }
    return 0;
  }

  static Struct toValue(Sensor sensor, int depth) throws Forms.Unknown {
    KNOWN.addIfAbsent(sensor);
    return naming(SENSOR, sensor).with("fields", PlainData.fieldsOf(sensor, depth));
  }

  /** The framework reuses the event and its array. */
  static Struct toValue(SensorEvent event) {
    return reading(EVENT, event.sensor, event.timestamp, event.values)
        .with("accuracy", event.accuracy);
  }

  static Struct toValue(TriggerEvent event) {
    return reading(TRIGGER, event.sensor, event.timestamp, event.values);
  }

  private static Struct naming(String form, Sensor sensor) {
    return new Struct(form).with("type", sensor.getType()).with("name", sensor.getName());
  }

  private static Struct reading(String form, Sensor sensor, long time, float[] values) {
    List<Object> copy = new ArrayList<>(values.length);
    for (float value : values) {
      copy.add(value);
    }
    return naming(form, sensor).with("time", time).with("values", copy);
  }

  /** Another build may have asked the device itself, and so hold its sensor of that type. */
  static synchronized Sensor toSensor(Struct struct) {
    Sensor alike = null;
    for (Sensor sensor : KNOWN) {
      if (sensor.getType() == struct.integer("type")) {
        if (sensor.getName().equals(struct.text("name"))) {
          return sensor;
        }
        alike = StandIns.is(sensor) ? alike : sensor;
      }
    }
    if (alike != null) {
      return alike;
    }
    Struct fields = new Struct("fields");
    fields.with("mType", struct.get("type")).with("mName", struct.get("name"));
    Object recorded = struct.get("fields");
    Sensor sensor = Hidden.allocate(Sensor.class);
    KNOWN.add(PlainData.withFields(sensor, recorded == null ? fields : (Struct) recorded));
    return StandIns.add(sensor);
  }

  static SensorEvent toEvent(Struct struct) {
    SensorEvent event = Hidden.sized(SensorEvent.class, struct.list("values").size());
    event.sensor = toSensor(struct);
    event.accuracy = struct.integer("accuracy");
    event.timestamp = struct.number("time").longValue();
    fill(event.values, struct.list("values"));
    return event;
  }

  static TriggerEvent toTrigger(Struct struct) {
    TriggerEvent event = Hidden.sized(TriggerEvent.class, struct.list("values").size());
    event.sensor = toSensor(struct);
    event.timestamp = struct.number("time").longValue();
    fill(event.values, struct.list("values"));
    return event;
  }

  private static void fill(float[] values, List<?> recorded) {
    for (int i = 0; i < values.length; i++) {
      values[i] = ((Number) recorded.get(i)).floatValue();
    }
  }
}
