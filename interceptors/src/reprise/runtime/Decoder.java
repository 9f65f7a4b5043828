package reprise.runtime;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Reads the strings and values of a record. The host has checked the plan that holds it. */
final class Decoder {
  static final int NULL = 0;
  static final int FALSE = 1;
  static final int TRUE = 2;
  static final int INTEGER = 3;
  static final int REAL = 4;
  static final int TEXT = 5;
  static final int BYTES = 6;
  static final int LIST = 7;
  static final int STRUCT = 8;

  private Decoder() {}

  static byte[] bytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  static String text(ByteBuffer in) {
    return new String(bytes(in), StandardCharsets.UTF_8);
  }

  static Object value(ByteBuffer in) {
    int tag = in.get();
    switch (tag) {
      case NULL:
        return null;
      case FALSE:
      case TRUE:
        return tag == TRUE;
      case INTEGER:
        return in.getLong();
      case REAL:
        return in.getDouble();
      case TEXT:
        return text(in);
      case BYTES:
        return bytes(in);
      case LIST:
        List<Object> list = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
          list.add(value(in));
        }
        return list;
      case STRUCT:
        Struct struct = new Struct(text(in));
        for (int left = in.getInt(); left > 0; left--) {
          struct.with(text(in), value(in));
        }
        return struct;
      default:
        throw new IllegalArgumentException("unknown value tag " + tag);
    }
  }
}
