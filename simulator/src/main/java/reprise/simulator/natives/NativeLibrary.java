package reprise.simulator.natives;

import android.graphics.Typeface;
import android.graphics.fonts.SystemFonts;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import reprise.simulator.link.Image;
import reprise.simulator.link.Members;
import reprise.simulator.link.NativeClasses;
import reprise.simulator.link.Original;
import reprise.simulator.link.Replaces;

/** Loads the host build of Android's native library: Skia, resources, SQLite and input events. */
public final class NativeLibrary {
  private static final List<Class<?>> WAITING = new ArrayList<>();
  private static boolean loaded;

  private NativeLibrary() {}

  /** Loads the library and the system's fonts. */
  public static void load() {
    System.setProperty("icu.data.path", onlyFile("icu"));
    System.setProperty("icu.locale.default", Locale.getDefault().toLanguageTag());
    int api = BuildProperties.native_get_int("ro.build.version.sdk", 0);
    if (api < NativeClasses.FIRST_API_WITH_LIBRARY) {
      ShadowRuntime.start(api);
      System.load(onlyFile("lib"));
      Members.type("android.graphics.Typeface");
      return;
    }
    System.setProperty("use_base_native_hostruntime", "true");
    System.setProperty("core_native_classes", String.join(",", NativeClasses.CORE));
    System.setProperty("graphics_native_classes", String.join(",", NativeClasses.GRAPHICS));
    System.load(onlyFile("lib"));
    loaded = true;
    for (Class<?> type : WAITING) {
      Original.initialise(type);
    }
    Typeface.loadPreinstalledSystemFontMap();
  }

  /** Reads the image's fonts, wherever this API level expects the system's. */
  @Replaces("android.graphics.fonts.SystemFonts")
  public static Object getSystemFontConfigInternal() {
    return Original.call(
        SystemFonts.class,
        "getSystemFontConfigInternal",
        Image.path("fonts/fonts.xml"),
        Image.path("fonts/"));
  }

  private static String onlyFile(String directory) {
    return new File(Image.path(directory)).listFiles()[0].getPath();
  }

  /**
   * Binding a class's natives initialises it, so initialisers that call natives must wait until the
   * library has finished loading.
   */
  @Replaces({
    "android.graphics.FontFamily",
    "android.graphics.Path",
    "android.graphics.PathIterator",
    "android.graphics.Typeface",
    "android.graphics.text.MeasuredText$Builder"
  })
  public static void staticInitializer() {
    Class<?> type =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    if (loaded) {
      Original.initialise(type);
    } else {
      WAITING.add(type);
    }
  }
}
