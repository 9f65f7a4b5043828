package reprise.runtime;

import android.location.Location;
import android.os.Bundle;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.UUID;

/**
 * Turns the objects that cross a site into values, and back.
 *
 * <p>Only listed types are rebuilt, each through its public API. A plan may come from a stranger,
 * so it never chooses a class to deserialise.
 */
final class Forms {
  /** The object is of a type that has no form. */
  static final class Unknown extends Exception {
    private static final long serialVersionUID = 1;

    Unknown(String type) {
      super(type);
    }
  }

  private static final Class<?>[] ELEMENTS = {
    boolean.class,
    char.class,
    short.class,
    int.class,
    long.class,
    float.class,
    double.class,
    String.class
  };

  private Forms() {}

  static Object toValue(Object object) throws Unknown {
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
    if (object instanceof CharSequence) {
      return object.toString();
    }
    if (object instanceof List) {
      return toValues(((List<?>) object).toArray());
    }
    if (object instanceof Bundle) {
      return fromBundle((Bundle) object);
    }
    if (object instanceof Location) {
      return Locations.toValue((Location) object);
    }
    if (object instanceof UUID
        || object instanceof Thread.State
        || isTime(object.getClass().getName())) {
      return new Struct(object.getClass().getName()).with("text", object.toString());
    }
    for (Class<?> element : ELEMENTS) {
      if (object.getClass().getComponentType() == element) {
        return new Struct("array").with("of", element.getName()).with("items", toValues(object));
      }
    }
    throw new Unknown(object.getClass().getName());
  }

  static List<Object> toValues(Object array) throws Unknown {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < Array.getLength(array); i++) {
      values.add(toValue(Array.get(array, i)));
    }
    return values;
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
      case "array":
        return toArray(struct.text("of"), (List<?>) toObject(struct.get("items")));
      case "Bundle":
        return toBundle(struct);
      case Locations.TYPE:
        return Locations.toLocation(struct);
      case "java.util.UUID":
        return UUID.fromString(struct.text("text"));
      case "java.lang.Thread$State":
        return Thread.State.valueOf(struct.text("text"));
      default:
        return toTime(struct);
    }
  }

  private static Object toArray(String of, List<?> items) {
    for (Class<?> element : ELEMENTS) {
      if (element.getName().equals(of)) {
        Object array = Array.newInstance(element, items.size());
        for (int i = 0; i < items.size(); i++) {
          Array.set(array, i, items.get(i));
        }
        return array;
      }
    }
    throw new IllegalArgumentException("the plan holds an array of " + of);
  }

  /** Reading a bundle unparcels it, so a copy is read. */
  @SuppressWarnings("deprecation")
  private static Struct fromBundle(Bundle original) throws Unknown {
    Bundle bundle = new Bundle(original);
    Struct struct = new Struct("Bundle");
    for (String key : new TreeSet<>(bundle.keySet())) {
      struct.with(key, toValue(bundle.get(key)));
    }
    return struct;
  }

  private static Bundle toBundle(Struct struct) {
    Bundle bundle = new Bundle();
    for (String key : struct.fields.keySet()) {
      Object object = toObject(struct.get(key));
      // A bundle is a map that remembers nothing of which put method was used.
      if (object instanceof android.os.Parcelable) {
        bundle.putParcelable(key, (android.os.Parcelable) object);
      } else {
        bundle.putSerializable(key, (java.io.Serializable) object);
      }
    }
    return bundle;
  }

  private static boolean isTime(String type) {
    return type.startsWith("java.time.");
  }

  /** By reflection, since java.time is newer than API 21. */
  private static Object toTime(Struct struct) {
    if (!isTime(struct.type)) {
      throw new IllegalArgumentException("the plan holds a value of type " + struct.type);
    }
    try {
      Class<?> type = Class.forName(struct.type);
      return type.getMethod("parse", CharSequence.class).invoke(null, struct.text("text"));
    } catch (ReflectiveOperationException failure) {
      throw new IllegalArgumentException("cannot rebuild a " + struct.type, failure);
    }
  }

  /** The recorded exception, made through its constructor that takes a message. */
  static Throwable toThrowable(Struct struct) {
    try {
      Class<? extends Throwable> type =
          Class.forName(struct.text("class"), false, Forms.class.getClassLoader())
              .asSubclass(Throwable.class);
      return type.getConstructor(String.class).newInstance(struct.text("message"));
    } catch (ReflectiveOperationException failure) {
      throw new IllegalArgumentException("cannot rebuild a " + struct.text("class"), failure);
    }
  }
}
