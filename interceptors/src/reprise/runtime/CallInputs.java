package reprise.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * Builds the object graph of a call. All objects are made before any is filled, so the graph may
 * have cycles, and no constructor of the app's runs.
 */
final class CallInputs {
  private static final String LETTERS = "ZBCSIJFD";
  private static final Class<?>[] PRIMITIVES = {
    boolean.class,
    byte.class,
    char.class,
    short.class,
    int.class,
    long.class,
    float.class,
    double.class
  };
  private static final Class<?>[] BOXES = {
    Boolean.class,
    Byte.class,
    Character.class,
    Short.class,
    Integer.class,
    Long.class,
    Float.class,
    Double.class
  };

  private final Object[] objects;

  CallInputs(JSONArray nodes) throws JSONException, ReflectiveOperationException {
    objects = new Object[nodes.length()];
    for (int i = 0; i < objects.length; i++) {
      objects[i] = make(nodes.getJSONObject(i));
    }
    for (int i = 0; i < objects.length; i++) {
      fill(objects[i], nodes.getJSONObject(i));
    }
  }

  static Class<?> type(String descriptor) throws ClassNotFoundException {
    if (descriptor.length() == 1 && LETTERS.contains(descriptor)) {
      return PRIMITIVES[LETTERS.indexOf(descriptor)];
    }
    String name =
        descriptor.startsWith("L") ? descriptor.substring(1, descriptor.length() - 1) : descriptor;
    return Class.forName(name.replace('/', '.'), false, CallInputs.class.getClassLoader());
  }

  /** A slot holds a primitive's bits, or an object's position. */
  Object value(Class<?> type, long slot) {
    if (!type.isPrimitive()) {
      return slot < 0 || slot >= objects.length ? null : objects[(int) slot];
    }
    Object[] all = {
      slot != 0,
      (byte) slot,
      (char) slot,
      (short) slot,
      (int) slot,
      slot,
      Float.intBitsToFloat((int) slot),
      Double.longBitsToDouble(slot)
    };
    return all[java.util.Arrays.asList(PRIMITIVES).indexOf(type)];
  }

  private Object make(JSONObject node) throws JSONException, ReflectiveOperationException {
    Class<?> type = type(node.getString("class"));
    switch (node.getString("form")) {
      case "fields":
        return Hidden.allocate(type);
      case "array":
        return Array.newInstance(type.getComponentType(), node.getJSONArray("content").length());
      case "text":
        JSONArray units = node.getJSONArray("content");
        char[] text = new char[units.length()];
        for (int i = 0; i < text.length; i++) {
          text[i] = (char) units.getInt(i);
        }
        return new String(text);
      case "box":
        // Not valueOf, which would give two inputs one object.
        Class<?> primitive = PRIMITIVES[java.util.Arrays.asList(BOXES).indexOf(type)];
        return type.getConstructor(primitive)
            .newInstance(value(primitive, node.getLong("content")));
      case "constant":
        return field(type, node.getString("content")).get(null);
      case "context":
        return Hidden.application();
      default:
        return type.getConstructor().newInstance();
    }
  }

  private void fill(Object object, JSONObject node)
      throws JSONException, ReflectiveOperationException {
    String form = node.getString("form");
    JSONArray parts =
        form.equals("fields") || form.equals("array")
            ? node.getJSONArray("content")
            : new JSONArray();
    for (int i = 0; i < parts.length(); i++) {
      if (form.equals("array")) {
        Array.set(object, i, value(object.getClass().getComponentType(), parts.getLong(i)));
      } else {
        JSONArray part = parts.getJSONArray(i);
        Field field = field(type(part.getString(0)), part.getString(1));
        field.set(object, value(field.getType(), part.getLong(3)));
      }
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
