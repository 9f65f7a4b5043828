package reprise.simulator.natives;

import android.util.Log;
import java.io.FileDescriptor;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import reprise.simulator.link.Members;
import reprise.simulator.link.Redirects;
import reprise.simulator.link.Replaces;

/** The members that Android adds to {@code java.*} and that its framework calls. */
public final class LibcoreMembers {
  private LibcoreMembers() {}

  @Redirects("java.io.FileDescriptor")
  public static int getInt$(FileDescriptor descriptor) {
    return Members.get(descriptor, "fd");
  }

  @Redirects("java.io.FileDescriptor")
  public static void setInt$(FileDescriptor descriptor, int number) {
    Members.set(descriptor, "fd", number);
  }

  @Redirects("java.io.FileDescriptor")
  public static boolean isSocket$(FileDescriptor descriptor) {
    return false;
  }

  /** ART lets anyone read a public field, such as the CREATOR of a class that is not public. */
  @Redirects("java.lang.reflect.Field")
  public static Object get(java.lang.reflect.Field field, Object target)
      throws IllegalAccessException {
    field.trySetAccessible();
    return field.get(target);
  }

  /** Ownership tags only feed fdsan, which the host lacks. */
  @Replaces("libcore.io.IoUtils")
  public static void setFdOwner() {}

  @Redirects("java.lang.System")
  public static void arraycopy(byte[] from, int start, byte[] to, int at, int length) {
    System.arraycopy(from, start, to, at, length);
  }

  /** The framework's own libraries are either loaded already or refused method by method. */
  @Redirects("java.lang.System")
  public static void loadLibrary(String name) {}

  @Redirects("java.lang.System")
  public static void logW(String message) {
    Log.w("System", message);
  }

  @Redirects("java.lang.System")
  public static void logW(String message, Throwable cause) {
    Log.w("System", message, cause);
  }

  @Redirects("java.lang.Byte")
  public static String toHexString(byte value, boolean upperCase) {
    return String.format(upperCase ? "%02X" : "%02x", value);
  }

  @Redirects("java.text.DateFormat")
  public static void set24HourTimePref(Boolean preference) {}

  @Redirects("java.net.InetAddress")
  public static void clearDnsCache() {}

  @Redirects("java.net.InetAddress")
  public static InetAddress parseNumericAddress(String text) {
    try {
      if (text.matches("[0-9.]+|.*:.*")) {
        return InetAddress.getByName(text);
      }
    } catch (UnknownHostException e) {
      // Refused below, as a name is.
    }
    throw new IllegalArgumentException("Not a numeric address: " + text);
  }

  @Redirects("java.util.Arrays")
  public static void checkOffsetAndCount(int length, int offset, int count) {
    if ((offset | count) < 0 || offset > length || length - offset < count) {
      throw new ArrayIndexOutOfBoundsException(
          "length=" + length + "; regionStart=" + offset + "; regionLength=" + count);
    }
  }

  @Redirects("java.util.LinkedHashMap")
  public static Map.Entry<?, ?> eldest(LinkedHashMap<?, ?> map) {
    return map.isEmpty() ? null : map.entrySet().iterator().next();
  }

  @Redirects("java.util.Locale")
  public static String adjustLanguageCode(String code) {
    return switch (code.toLowerCase(Locale.US)) {
      case "he" -> "iw";
      case "id" -> "in";
      case "yi" -> "ji";
      default -> code.toLowerCase(Locale.US);
    };
  }

  @Redirects("sun.util.locale.provider.CalendarDataUtility")
  public static int retrieveFirstDayOfWeek(Locale locale, int fallback) {
    return Calendar.getInstance(locale).getFirstDayOfWeek();
  }

  /**
   * Android forgets the zone here and reads it again from a property; a JVM would read the host's.
   */
  @Redirects("java.util.TimeZone")
  public static void setDefault(TimeZone zone) {
    if (zone != null) {
      TimeZone.setDefault(zone);
    }
  }

  /** Every thread runs at the host's one priority. */
  @Redirects("java.lang.Thread")
  public static int setPosixNicenessInternal(Thread thread, int niceness) {
    return 0;
  }

  @Redirects("java.lang.Thread")
  public static int getPosixNicenessInternal(Thread thread) {
    return 0;
  }
}
