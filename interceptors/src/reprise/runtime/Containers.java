package reprise.runtime;

import android.os.Bundle;
import android.os.Parcelable;
import android.util.ArrayMap;
import android.util.Size;
import android.util.SizeF;
import android.util.SparseArray;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The forms of arrays, buffers, collections and bundles.
 *
 * <p>A hashed collection comes back linked, in the order that the recording saw: its own order may
 * rest on identity hashes, which differ from run to run.
 */
final class Containers {
  private Containers() {}

  /** Null for an object that is no container. */
  static Object toValue(Object object, int depth) throws Forms.Unknown {
    if (object.getClass().isArray()) {
      Struct array = new Struct("array").with("type", object.getClass().getName());
      return array.with("items", items(object, depth));
    }
    if (object instanceof ByteBuffer) {
      return fromBuffer((ByteBuffer) object);
    }
    if (object instanceof Collection) {
      List<Object> items = items(((Collection<?>) object).toArray(), depth);
      String kind = kindOf((Collection<?>) object);
      return kind == null ? items : new Struct(kind).with("items", items);
    }
    List<Object> pairs = new ArrayList<>();
    if (object instanceof SparseArray) {
      SparseArray<?> sparse = (SparseArray<?>) object;
      for (int i = 0; i < sparse.size(); i++) {
        pairs.add((long) sparse.keyAt(i));
        pairs.add(Forms.toValue(sparse.valueAt(i), depth));
      }
      return new Struct("SparseArray").with("items", pairs);
    }
    if (object instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) object).entrySet()) {
        pairs.add(Forms.toValue(entry.getKey(), depth));
        pairs.add(Forms.toValue(entry.getValue(), depth));
      }
      return new Struct(kindOf((Map<?, ?>) object)).with("items", pairs);
    }
    return null;
  }

  /** Null for a plain list. */
  private static String kindOf(Collection<?> items) {
    if (items instanceof Set) {
      boolean sorted = items instanceof SortedSet && ((SortedSet<?>) items).comparator() == null;
      return sorted ? "TreeSet" : "Set";
    }
    if (items instanceof CopyOnWriteArrayList) {
      return "CopyOnWriteArrayList";
    }
    if (items instanceof Deque) {
      return items instanceof List ? "LinkedList" : "ArrayDeque";
    }
    return items instanceof Vector ? "Vector" : null;
  }

  private static String kindOf(Map<?, ?> map) {
    if (map instanceof SortedMap && ((SortedMap<?, ?>) map).comparator() == null) {
      return "TreeMap";
    }
    if (map instanceof ArrayMap) {
      return "ArrayMap";
    }
    return map instanceof ConcurrentHashMap ? "ConcurrentHashMap" : "Map";
  }

  /** The array's type says what its primitives are, so they are stored as bare numbers. */
  static List<Object> items(Object array, int depth) throws Forms.Unknown {
    boolean primitive = array.getClass().getComponentType().isPrimitive();
    List<Object> items = new ArrayList<>(Array.getLength(array));
    for (int i = 0; i < Array.getLength(array); i++) {
      Object item = Array.get(array, i);
      items.add(primitive ? bare(item) : Forms.toValue(item, depth));
    }
    return items;
  }

  /** A primitive as a value, where its type is known from elsewhere. */
  static Object bare(Object boxed) {
    return boxed instanceof Character ? (Object) (int) (Character) boxed : boxed;
  }

  /** The object for a value, as an element or field of this type. */
  static Object toObject(Object value, Class<?> type) {
    if (!type.isPrimitive() || type == boolean.class) {
      return Forms.toObject(value);
    }
    Number number = (Number) value;
    if (type == char.class) {
      return (char) number.intValue();
    } else if (type == byte.class) {
      return number.byteValue();
    } else if (type == short.class) {
      return number.shortValue();
    } else if (type == int.class) {
      return number.intValue();
    }
    return type == float.class ? (Object) number.floatValue() : number;
  }

  /** Null for a struct that is no container's. */
  static Object toObject(Struct struct) {
    switch (struct.type) {
      case "array":
        return toArray(Forms.named(struct.text("type")).getComponentType(), struct.list("items"));
      case "ByteBuffer":
        return toBuffer(struct);
      case "Bundle":
        return toBundle(struct);
      case "Set":
        return new LinkedHashSet<>(objects(struct));
      case "TreeSet":
        return new TreeSet<>(objects(struct));
      case "CopyOnWriteArrayList":
        return new CopyOnWriteArrayList<>(objects(struct));
      case "LinkedList":
        return new LinkedList<>(objects(struct));
      case "ArrayDeque":
        return new ArrayDeque<>(objects(struct));
      case "Vector":
        return new Vector<>(objects(struct));
      case "Map":
        return filled(new LinkedHashMap<>(), objects(struct));
      case "TreeMap":
        return filled(new TreeMap<>(), objects(struct));
      case "ArrayMap":
        return filled(new ArrayMap<>(), objects(struct));
      case "ConcurrentHashMap":
        return filled(new ConcurrentHashMap<>(), objects(struct));
      case "SparseArray":
        SparseArray<Object> sparse = new SparseArray<>();
        List<?> pairs = objects(struct);
        for (int i = 0; i < pairs.size(); i += 2) {
          sparse.put(((Long) pairs.get(i)).intValue(), pairs.get(i + 1));
        }
        return sparse;
      default:
        return null;
    }
  }

  private static List<?> objects(Struct struct) {
    return (List<?>) Forms.toObject(struct.list("items"));
  }

  private static Object filled(Map<Object, Object> map, List<?> pairs) {
    for (int i = 0; i < pairs.size(); i += 2) {
      map.put(pairs.get(i), pairs.get(i + 1));
    }
    return map;
  }

  static Object toArray(Class<?> element, List<?> items) {
    Object array = Array.newInstance(element, items.size());
    for (int i = 0; i < items.size(); i++) {
      Array.set(array, i, toObject(items.get(i), element));
    }
    return array;
  }

  /** Everything up to the capacity, which is how native code sees a buffer. */
  static byte[] content(ByteBuffer buffer) {
    ByteBuffer whole = buffer.duplicate();
    whole.clear();
    byte[] bytes = new byte[whole.capacity()];
    whole.get(bytes);
    return bytes;
  }

  private static Struct fromBuffer(ByteBuffer buffer) {
    Struct struct = new Struct("ByteBuffer").with("bytes", content(buffer));
    struct.with("position", buffer.position()).with("limit", buffer.limit());
    struct.with("little", buffer.order() == ByteOrder.LITTLE_ENDIAN);
    return struct.with("direct", buffer.isDirect());
  }

  private static ByteBuffer toBuffer(Struct struct) {
    byte[] bytes = (byte[]) struct.get("bytes");
    boolean direct = (Boolean) struct.get("direct");
    ByteBuffer buffer =
        direct ? ByteBuffer.allocateDirect(bytes.length) : ByteBuffer.allocate(bytes.length);
    buffer.put(bytes).position(struct.integer("position")).limit(struct.integer("limit"));
    boolean little = (Boolean) struct.get("little");
    return buffer.order(little ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
  }

  /** Reading a bundle unparcels it, so a copy is read. */
  @SuppressWarnings("deprecation")
  static Struct fromBundle(Bundle original, int depth) throws Forms.Unknown {
    Bundle bundle = new Bundle(original);
    bundle.setClassLoader(Containers.class.getClassLoader());
    Struct struct = new Struct("Bundle");
    for (String key : new TreeSet<>(bundle.keySet())) {
      struct.with(key, Forms.toValue(bundle.get(key), depth));
    }
    return struct;
  }

  /** A bundle is a map that remembers nothing of which put method was used. */
  @SuppressWarnings("unchecked")
  private static Bundle toBundle(Struct struct) {
    Bundle bundle = new Bundle(Containers.class.getClassLoader());
    for (String key : struct.fields.keySet()) {
      Object object = Forms.toObject(struct.get(key));
      if (object instanceof Parcelable) {
        bundle.putParcelable(key, (Parcelable) object);
      } else if (object instanceof SparseArray) {
        bundle.putSparseParcelableArray(key, (SparseArray<Parcelable>) object);
      } else if (object instanceof Size) {
        bundle.putSize(key, (Size) object);
      } else if (object instanceof SizeF) {
        bundle.putSizeF(key, (SizeF) object);
      } else {
        bundle.putSerializable(key, (Serializable) object);
      }
    }
    return bundle;
  }
}
