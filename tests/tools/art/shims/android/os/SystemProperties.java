package android.os;

/** Host stand-in backed by Java system properties. */
public class SystemProperties {
  public static int getInt(String key, int fallback) {
    return Integer.getInteger(key, fallback);
  }
}
