package reprise.runtime;

import android.graphics.Bitmap;
import android.hardware.Sensor;
import android.hardware.SensorEvent;
import android.hardware.TriggerEvent;
import android.location.Location;
import android.media.Image;
import android.os.Bundle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns the objects that cross a site into values, and back.
 *
 * <p>A plan may come from a stranger. So no form holds a Java serialisation or the bytes of a
 * parcel, which can contain one, and rebuilding an object calls none of its own code.
 */
final class Forms {
  /** The object is of a type that has no form. */
  static final class Unknown extends Exception {
    private static final long serialVersionUID = 1;

    Unknown(String type) {
      super(type);
    }
  }

  /** A level takes up to three of the 64 by which a log's values may nest. */
  private static final int DEEPEST = 18;

  private Forms() {}

  static Object toValue(Object object) throws Unknown {
    try {
      return toValue(object, 0);
    } catch (RuntimeException | LinkageError unreadable) {
      throw new Unknown(object.getClass().getName() + " that cannot be read (" + unreadable + ")");
    }
  }

  static List<Object> toValues(Object array) throws Unknown {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < Array.getLength(array); i++) {
      values.add(toValue(Array.get(array, i)));
    }
    return values;
  }

  /** As {@link #toValue(Object)}, for a part of an object that lies this deep. */
  static Object toValue(Object object, int depth) throws Unknown {
    if (object == null
        || object instanceof Boolean
        || object instanceof Long
        || object instanceof Double
        || object instanceof String) {
      return object;
    }
    if (object instanceof byte[]) {
      return ((byte[]) object).clone();
    }
    if (object instanceof Integer
        || object instanceof Float
        || object instanceof Short
        || object instanceof Byte) {
      return new Struct(object.getClass().getSimpleName()).with("value", object);
    }
    if (object instanceof Character) {
      return new Struct("Character").with("value", (int) (Character) object);
    }
    if (depth > DEEPEST) {
      throw new Unknown(object.getClass().getName() + " that contains itself or is nested deeply");
    }
    Object value = platformValue(object, depth + 1);
    value = value != null ? value : TextForms.toValue(object);
    value = value != null ? value : PlainData.toValue(object, depth + 1);
    value = value != null ? value : Containers.toValue(object, depth + 1);
    if (value == null) {
      throw new Unknown(object.getClass().getName());
    }
    return value;
  }

  /** Null unless the object is of a class that has a form of its own. */
  @SuppressWarnings("deprecation")
  private static Object platformValue(Object object, int depth) throws Unknown {
    if (object instanceof SensorEvent) {
      return Sensors.toValue((SensorEvent) object);
    }
    if (object instanceof TriggerEvent) {
      return Sensors.toValue((TriggerEvent) object);
    }
    if (object instanceof Sensor) {
      return Sensors.toValue((Sensor) object, depth);
    }
    if (object instanceof Location) {
      return Locations.toValue((Location) object, depth);
    }
    if (object instanceof Image) {
      return RecordedImage.toValue((Image) object);
    }
    if (object instanceof android.hardware.Camera) {
      return new Struct(Cameras.CAMERA);
    }
    if (object instanceof android.hardware.Camera.Parameters) {
      return new Struct(Cameras.PARAMETERS)
          .with("text", ((android.hardware.Camera.Parameters) object).flatten());
    }
    if (object instanceof android.content.Intent) {
      return IntentForm.toValue((android.content.Intent) object, depth);
    }
    if (object instanceof android.content.ClipData) {
      return IntentForm.toValue((android.content.ClipData) object);
    }
    if (object instanceof Bundle) {
      return Containers.fromBundle((Bundle) object, depth);
    }
    if (object instanceof Bitmap) {
      return fromBitmap((Bitmap) object);
    }
    if (object instanceof Throwable) {
      return Failures.toValue((Throwable) object, depth);
    }
    return NetworkForms.toValue(object);
  }

  static Object toObject(Object value) {
    if (value instanceof byte[]) {
      return ((byte[]) value).clone();
    }
    if (value instanceof List) {
      List<Object> objects = new ArrayList<>();
      for (Object item : (List<?>) value) {
        objects.add(toObject(item));
      }
      return objects;
    }
    return value instanceof Struct ? fromStruct((Struct) value) : value;
  }

  private static Object fromStruct(Struct struct) {
    switch (struct.type) {
      case "Integer":
        return struct.integer("value");
      case "Float":
        return struct.real("value");
      case "Short":
        return struct.number("value").shortValue();
      case "Byte":
        return struct.number("value").byteValue();
      case "Character":
        return (char) struct.integer("value");
      case Sensors.EVENT:
        return Sensors.toEvent(struct);
      case Sensors.TRIGGER:
        return Sensors.toTrigger(struct);
      case Sensors.SENSOR:
        return Sensors.toSensor(struct);
      case Locations.TYPE:
        return Locations.toLocation(struct);
      case RecordedImage.TYPE:
        return new RecordedImage(struct);
      case Cameras.CAMERA:
        return Cameras.standIn();
      case Cameras.PARAMETERS:
        return Cameras.toParameters(struct.text("text"));
      case IntentForm.TYPE:
        return IntentForm.toIntent(struct);
      case IntentForm.CLIP:
        return IntentForm.toClip(struct);
      case NetworkForms.NETWORK:
      case NetworkForms.CAPABILITIES:
      case NetworkForms.LINK:
        return NetworkForms.toObject(struct);
      case "Bitmap":
        return toBitmap(struct);
      case Failures.TYPE:
        return Failures.toThrowable(struct);
      case PlainData.OBJECT:
      case PlainData.CONSTANT:
        return PlainData.toObject(struct);
      default:
        Object container = Containers.toObject(struct);
        return container != null ? container : TextForms.toObject(struct);
    }
  }

  private static Struct fromBitmap(Bitmap bitmap) {
    Bitmap copy = bitmap.copy(Bitmap.Config.ARGB_8888, false);
    ByteBuffer pixels = ByteBuffer.allocate(copy.getByteCount());
    copy.copyPixelsToBuffer(pixels);
    copy.recycle();
    Struct struct = new Struct("Bitmap").with("width", bitmap.getWidth());
    struct.with("height", bitmap.getHeight()).with("density", bitmap.getDensity());
    return struct.with("pixels", pixels.array());
  }

  private static Bitmap toBitmap(Struct struct) {
    int width = struct.integer("width");
    int height = struct.integer("height");
    byte[] pixels = (byte[]) struct.get("pixels");
    if (4L * width * height != pixels.length) {
      throw new IllegalArgumentException("the plan holds a bitmap without its pixels");
    }
    Bitmap bitmap = Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888);
    bitmap.copyPixelsFromBuffer(ByteBuffer.wrap(pixels));
    bitmap.setDensity(struct.integer("density"));
    return bitmap;
  }

  /** The class that a plan names, without running its initialiser. */
  static Class<?> named(String name) {
    try {
      return Class.forName(name, false, Forms.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError absent) {
      throw new IllegalArgumentException("the plan holds a " + name + ", which is unknown here");
    }
  }
}
