package reprise.runtime;

import android.os.IBinder;
import android.os.IInterface;
import android.os.Parcelable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The form of an object that is nothing but its fields: a data class, a Parcelable or a constant.
 *
 * <p>Fields are stored by name, so a value outlives a new field or another API level, which the
 * bytes of a parcel would not. A plan can name only classes that pass the test by which they are
 * recorded, and that leaves out whatever holds a native address, a resource or work to be run.
 */
final class PlainData {
  static final String OBJECT = "object";
  static final String CONSTANT = "constant";

  /** The framework's data classes that are not Parcelable. */
  private static final List<String> FRAMEWORK =
      Arrays.asList(
          "android.hardware.Camera$Area",
          "android.hardware.Camera$CameraInfo",
          "android.hardware.Camera$Face",
          "android.hardware.Camera$Size",
          "android.location.GnssStatus",
          "android.location.GpsSatellite",
          "android.location.GpsStatus",
          "android.media.AudioTimestamp",
          "android.util.Pair",
          "android.util.Range",
          "android.util.Size",
          "android.util.SizeF",
          "android.util.SparseBooleanArray",
          "android.util.SparseIntArray");

  private static final Class<?>[] ACTIVE = {
    IBinder.class, IInterface.class, AutoCloseable.class, Runnable.class
  };

  private static final Map<Class<?>, Boolean> PLAIN = new ConcurrentHashMap<>();
  private static final Map<Class<?>, Map<String, Field>> FIELDS = new ConcurrentHashMap<>();

  private PlainData() {}

  /** Null for an object that is more than data. */
  static Struct toValue(Object object, int depth) throws Forms.Unknown {
    if (object instanceof Enum) {
      return constant(((Enum<?>) object).getDeclaringClass(), ((Enum<?>) object).name());
    }
    Class<?> type = object.getClass();
    if (!isPlain(type)) {
      return null;
    }
    // Kotlin's objects, among others, are compared by identity.
    for (Field field : constants(type).values()) {
      if (Hidden.read(field, null) == object) {
        return constant(type, field.getName());
      }
    }
    Struct struct = new Struct(OBJECT).with("class", type.getName());
    return struct.with("fields", fieldsOf(object, depth));
  }

  private static Struct constant(Class<?> type, String name) {
    return new Struct(CONSTANT).with("class", type.getName()).with("name", name);
  }

  static Struct fieldsOf(Object object, int depth) throws Forms.Unknown {
    Struct struct = new Struct("fields");
    for (Map.Entry<String, Field> entry : fields(object.getClass()).entrySet()) {
      Object held = Hidden.read(entry.getValue(), object);
      try {
        boolean primitive = entry.getValue().getType().isPrimitive();
        struct.with(entry.getKey(), primitive ? Containers.bare(held) : Forms.toValue(held, depth));
      } catch (Forms.Unknown unknown) {
        String field = object.getClass().getName() + "." + entry.getKey();
        throw depth > 2 ? unknown : new Forms.Unknown(unknown.getMessage() + " in " + field);
      }
    }
    return struct;
  }

  static Object toObject(Struct struct) {
    Class<?> type = Forms.named(struct.text("class"));
    if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        if (((Enum<?>) constant).name().equals(struct.text("name"))) {
          return constant;
        }
      }
    } else if (isPlain(type) && struct.type.equals(OBJECT)) {
      return withFields(Hidden.allocate(type), (Struct) struct.get("fields"));
    } else if (isPlain(type) && constants(type).containsKey(struct.text("name"))) {
      return Hidden.read(constants(type).get(struct.text("name")), null);
    }
    throw new IllegalArgumentException("the plan holds a " + type.getName() + ", which is no data");
  }

  /** Sets those of the recorded fields that the class still has. */
  static <T> T withFields(T object, Struct recorded) {
    for (Map.Entry<String, Field> entry : fields(object.getClass()).entrySet()) {
      if (recorded.fields.containsKey(entry.getKey())) {
        Field field = entry.getValue();
        Hidden.write(
            field, object, Containers.toObject(recorded.get(entry.getKey()), field.getType()));
      }
    }
    return object;
  }

  static boolean isPlain(Class<?> type) {
    Boolean plain = PLAIN.get(type);
    if (plain == null) {
      plain = examine(type);
      PLAIN.put(type, plain);
    }
    return plain;
  }

  private static boolean examine(Class<?> type) {
    for (Class<?> active : ACTIVE) {
      if (active.isAssignableFrom(type)) {
        return false;
      }
    }
    if (type.isArray() || type.isInterface() || type == Object.class) {
      return false;
    }
    boolean parcelable = Parcelable.class.isAssignableFrom(type);
    for (Class<?> each = type; each != Object.class; each = each.getSuperclass()) {
      String name = each.getName();
      boolean framework = FRAMEWORK.contains(name) || (parcelable && name.startsWith("android."));
      if (!(isApps(each) || framework || name.equals("java.lang.Record")) || ownsResource(each)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isApps(Class<?> type) {
    return type.getClassLoader() == PlainData.class.getClassLoader()
        && !type.getName().startsWith("reprise.");
  }

  static boolean ownsResource(Class<?> type) {
    Method[] methods;
    try {
      methods = type.getDeclaredMethods();
    } catch (LinkageError absent) {
      // A library's methods may name classes that this app does without.
      return !isApps(type);
    }
    for (Method method : methods) {
      if (Modifier.isNative(method.getModifiers()) || method.getName().equals("finalize")) {
        return true;
      }
    }
    return false;
  }

  /** Leaves out what the JDK's own classes declare. A field that a subclass hides gets a prime. */
  private static Map<String, Field> fields(Class<?> type) {
    Map<String, Field> fields = FIELDS.get(type);
    if (fields == null) {
      fields = new TreeMap<>();
      for (Class<?> each = type; !each.getName().startsWith("java"); each = each.getSuperclass()) {
        for (Field field : Hidden.declaredFields(each)) {
          int skipped = Modifier.STATIC | Modifier.TRANSIENT;
          if ((field.getModifiers() & skipped) == 0 && !field.getName().startsWith("this$")) {
            String key = field.getName();
            while (fields.containsKey(key)) {
              key += "'";
            }
            field.setAccessible(true);
            fields.put(key, field);
          }
        }
      }
      FIELDS.put(type, fields);
    }
    return fields;
  }

  private static Map<String, Field> constants(Class<?> type) {
    if (!isApps(type)) {
      return Collections.emptyMap();
    }
    Map<String, Field> constants = new TreeMap<>();
    for (Field field : type.getDeclaredFields()) {
      int wanted = Modifier.STATIC | Modifier.FINAL;
      if ((field.getModifiers() & wanted) == wanted && field.getType() == type) {
        field.setAccessible(true);
        constants.put(field.getName(), field);
      }
    }
    return constants;
  }
}
