package reprise.runtime;

import android.location.Location;
import android.os.Bundle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;

/** The arguments that a downcall fills in. A replay fills the app's own objects, in place. */
final class Outputs {
  private Outputs() {}

  static Object toValue(Object output) throws Forms.Unknown {
    if (output == null || isContainer(output)) {
      return Forms.toValue(output);
    }
    if (!PlainData.isPlain(output.getClass())) {
      throw new Forms.Unknown(output.getClass().getName() + " as an out-parameter");
    }
    return PlainData.fieldsOf(output, 1);
  }

  private static boolean isContainer(Object output) {
    return output.getClass().isArray()
        || output instanceof ByteBuffer
        || output instanceof Collection
        || output instanceof Map
        || output instanceof Bundle
        || output instanceof Location
        || output instanceof StringBuilder
        || output instanceof StringBuffer;
  }

  @SuppressWarnings("unchecked")
  static void fill(Object output, Object value) {
    if (output == null || value == null) {
      return;
    }
    if (!isContainer(output)) {
      PlainData.withFields(output, (Struct) value);
      return;
    }
    Object source = Forms.toObject(value);
    if (output instanceof Collection) {
      ((Collection<Object>) output).clear();
      ((Collection<Object>) output).addAll((Collection<?>) source);
    } else if (output instanceof Map) {
      ((Map<Object, Object>) output).clear();
      ((Map<Object, Object>) output).putAll((Map<?, ?>) source);
    } else if (output instanceof Bundle) {
      ((Bundle) output).clear();
      ((Bundle) output).putAll((Bundle) source);
    } else if (output instanceof Location) {
      ((Location) output).set((Location) source);
    } else if (output instanceof ByteBuffer) {
      fill((ByteBuffer) output, (ByteBuffer) source);
    } else if (output instanceof StringBuilder) {
      ((StringBuilder) output).replace(0, Integer.MAX_VALUE, source.toString());
    } else if (output instanceof StringBuffer) {
      ((StringBuffer) output).replace(0, Integer.MAX_VALUE, source.toString());
    } else {
      int length = Math.min(Array.getLength(source), Array.getLength(output));
      System.arraycopy(source, 0, output, 0, length);
    }
  }

  private static void fill(ByteBuffer output, ByteBuffer source) {
    int room = output.capacity();
    output.clear();
    output.put(Containers.content(source), 0, Math.min(room, source.capacity()));
    output.position(Math.min(room, source.position())).limit(Math.min(room, source.limit()));
  }
}
