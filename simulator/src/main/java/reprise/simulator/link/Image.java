package reprise.simulator.link;

import java.util.Map;

/** The files that {@link Linker} prepared for one API level: a phone's {@code /system}. */
public final class Image {
  /** Paths that are constants in the framework, and where each is within the image. */
  static final Map<String, String> PATHS =
      Map.of(
          "/system/framework/framework-res.apk", "framework-res.apk",
          "/system/fonts/", "fonts/",
          "/system/etc/fonts.xml", "fonts/fonts.xml");

  private Image() {}

  /** The host's path of a file in the image. */
  public static String path(String name) {
    return System.getProperty("reprise.image") + "/" + name;
  }
}
