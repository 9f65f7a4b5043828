package reprise.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** Builds one record's payload in a buffer that is reused. */
final class Encoder {
  ByteBuffer buffer = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);

  Encoder reset(int tag) {
    buffer.clear();
    return u8(tag);
  }

  Encoder u8(int value) {
    room(1).put((byte) value);
    return this;
  }

  Encoder i32(int value) {
    room(4).putInt(value);
    return this;
  }

  Encoder i64(long value) {
    room(8).putLong(value);
    return this;
  }

  Encoder bytes(byte[] value, int length) {
    room(4 + length).putInt(length).put(value, 0, length);
    return this;
  }

  Encoder text(String value) {
    byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
    return bytes(utf8, utf8.length);
  }

  Encoder integer(long value) {
    return u8(Decoder.INTEGER).i64(value);
  }

  /** Takes null, a Boolean, Number, String, byte array, List or Struct. */
  Encoder value(Object value) {
    if (value == null) {
      u8(Decoder.NULL);
    } else if (value instanceof Boolean) {
      u8((Boolean) value ? Decoder.TRUE : Decoder.FALSE);
    } else if (value instanceof Double || value instanceof Float) {
      u8(Decoder.REAL).i64(Double.doubleToRawLongBits(((Number) value).doubleValue()));
    } else if (value instanceof Number) {
      integer(((Number) value).longValue());
    } else if (value instanceof String) {
      u8(Decoder.TEXT).text((String) value);
    } else if (value instanceof byte[]) {
      u8(Decoder.BYTES).bytes((byte[]) value, ((byte[]) value).length);
    } else if (value instanceof List) {
      u8(Decoder.LIST).i32(((List<?>) value).size());
      for (Object item : (List<?>) value) {
        value(item);
      }
    } else {
      Struct struct = (Struct) value;
      u8(Decoder.STRUCT).text(struct.type).i32(struct.fields.size());
      for (Map.Entry<String, Object> field : struct.fields.entrySet()) {
        text(field.getKey()).value(field.getValue());
      }
    }
    return this;
  }

  private ByteBuffer room(int length) {
    if (buffer.remaining() < length) {
      ByteBuffer larger = ByteBuffer.allocate(2 * buffer.position() + length);
      buffer.flip();
      buffer = larger.order(ByteOrder.LITTLE_ENDIAN).put(buffer);
    }
    return buffer;
  }
}
