package reprise.runtime;

import android.net.Uri;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.util.Date;
import java.util.Locale;
import java.util.TimeZone;
import java.util.UUID;

/** The forms of the platform's classes whose objects are fully described by a line of text. */
final class TextForms {
  private TextForms() {}

  /** Null for an object of any other class. */
  static Object toValue(Object object) {
    String type = object.getClass().getName();
    if (object instanceof UUID
        || object instanceof URI
        || object instanceof URL
        || object instanceof StringBuilder
        || object instanceof StringBuffer
        || type.equals("java.io.File")
        || type.startsWith("java.math.Big")
        || (isTime(type) && !(object instanceof Enum))) {
      return text(type, object.toString());
    }
    if (object instanceof CharSequence) {
      return object.toString();
    }
    if (object instanceof Uri) {
      return text("Uri", object.toString());
    }
    if (object instanceof Locale) {
      return text("Locale", ((Locale) object).toLanguageTag());
    }
    if (object instanceof TimeZone) {
      return text("TimeZone", ((TimeZone) object).getID());
    }
    if (object instanceof InetAddress) {
      // Asking for the host's name could send a query.
      String host = object.toString().substring(0, object.toString().indexOf('/'));
      return text("InetAddress", host).with("address", ((InetAddress) object).getAddress());
    }
    return object.getClass() == Date.class ? text("Date", "" + ((Date) object).getTime()) : null;
  }

  private static Struct text(String type, String text) {
    return new Struct(type).with("text", text);
  }

  static Object toObject(Struct struct) {
    try {
      return parse(struct, struct.text("text"));
    } catch (IOException | ReflectiveOperationException failure) {
      throw new IllegalArgumentException("cannot rebuild a " + struct.type, failure);
    }
  }

  private static Object parse(Struct struct, String text)
      throws IOException, ReflectiveOperationException {
    switch (struct.type) {
      case "java.util.UUID":
        return UUID.fromString(text);
      case "java.net.URI":
        return URI.create(text);
      case "java.net.URL":
        return new URL(text);
      case "java.lang.StringBuilder":
        return new StringBuilder(text);
      case "java.lang.StringBuffer":
        return new StringBuffer(text);
      case "java.io.File":
        return new File(text);
      case "java.math.BigDecimal":
        return new BigDecimal(text);
      case "java.math.BigInteger":
        return new BigInteger(text);
      case "Uri":
        return Uri.parse(text);
      case "Locale":
        return Locale.forLanguageTag(text);
      case "TimeZone":
        return TimeZone.getTimeZone(text);
      case "InetAddress":
        byte[] address = (byte[]) struct.get("address");
        return InetAddress.getByAddress(text.isEmpty() ? null : text, address);
      case "Date":
        return new Date(Long.parseLong(text));
      case "java.time.ZoneRegion":
      case "java.time.ZoneOffset":
        return Forms.named("java.time.ZoneId").getMethod("of", String.class).invoke(null, text);
      default:
        if (!isTime(struct.type)) {
          throw new IllegalArgumentException("the plan holds a value of type " + struct.type);
        }
        // By reflection, since java.time is newer than API 21.
        return Forms.named(struct.type).getMethod("parse", CharSequence.class).invoke(null, text);
    }
  }

  private static boolean isTime(String type) {
    return type.startsWith("java.time.") && type.lastIndexOf('.') == "java.time".length();
  }
}
