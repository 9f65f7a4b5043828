package reprise.runtime;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A value with a type name and named fields, as logs store inputs and objects. */
final class Struct {
  final String type;
  final Map<String, Object> fields = new LinkedHashMap<>();

  Struct(String type) {
    this.type = type;
  }

  Struct with(String key, Object value) {
    fields.put(key, value);
    return this;
  }

  Object get(String key) {
    return fields.get(key);
  }

  Number number(String key) {
    return (Number) fields.get(key);
  }

  int integer(String key) {
    return number(key).intValue();
  }

  float real(String key) {
    return number(key).floatValue();
  }

  String text(String key) {
    return (String) fields.get(key);
  }

  List<?> list(String key) {
    return (List<?>) fields.get(key);
  }
}
