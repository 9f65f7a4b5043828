package reprise.simulator.natives;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import reprise.simulator.link.Image;
import reprise.simulator.link.Replaces;

/** System properties: those of Android's own build, dressed as a release phone's. */
@Replaces("android.os.SystemProperties")
public final class BuildProperties {
  private static final Properties VALUES = read();

  private BuildProperties() {}

  public static String native_get(String key) {
    return native_get(key, "");
  }

  public static String native_get(String key, String fallback) {
    String value = VALUES.getProperty(key, "");
    return value.isEmpty() ? fallback : value;
  }

  public static int native_get_int(String key, int fallback) {
    return (int) native_get_long(key, fallback);
  }

  public static long native_get_long(String key, long fallback) {
    String value = native_get(key);
    try {
      return value.isEmpty() ? fallback : Long.decode(value);
    } catch (NumberFormatException e) {
      return fallback;
    }
  }

  public static boolean native_get_boolean(String key, boolean fallback) {
    return switch (native_get(key)) {
      case "1", "y", "yes", "on", "true" -> true;
      case "0", "n", "no", "off", "false" -> false;
      default -> fallback;
    };
  }

  public static void native_set(String key, String value) {
    VALUES.setProperty(key, value == null ? "" : value);
  }

  private static Properties read() {
    Properties values = new Properties();
    try (InputStream in = new FileInputStream(Image.path("build.prop"))) {
      values.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String release = values.getProperty("ro.build.version.release");
    values.put("ro.build.fingerprint", "reprise/simulator/simulator:" + release + "/1/1:user/keys");
    values.put("ro.build.type", "user");
    values.put("ro.debuggable", "0");
    values.put("ro.product.brand", "reprise");
    values.put("ro.product.manufacturer", "Reprise");
    values.put("ro.product.cpu.abilist", "arm64-v8a,armeabi-v7a");
    values.put("ro.product.cpu.abilist64", "arm64-v8a");
    for (String key : List.of("product.model", "product.name", "product.device", "hardware")) {
      values.put("ro." + key, "simulator");
    }
    return values;
  }
}
