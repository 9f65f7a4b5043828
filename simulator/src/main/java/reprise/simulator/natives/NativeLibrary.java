package reprise.simulator.natives;

import android.graphics.Typeface;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import reprise.simulator.link.Image;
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
    System.setProperty("use_base_native_hostruntime", "true");
    System.setProperty("core_native_classes", String.join(",", NativeClasses.CORE));
    System.setProperty("graphics_native_classes", String.join(",", NativeClasses.GRAPHICS));
    System.load(onlyFile("lib"));
    loaded = true;
    for (Class<?> type : WAITING) {
      Original.call(type, "staticInitializer");
    }
    Typeface.loadPreinstalledSystemFontMap();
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
      Original.call(type, "staticInitializer");
    } else {
      WAITING.add(type);
    }
  }
}
