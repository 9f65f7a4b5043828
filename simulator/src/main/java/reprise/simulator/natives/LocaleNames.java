package reprise.simulator.natives;

import android.icu.util.ULocale;
import java.util.Arrays;
import java.util.Locale;
import reprise.simulator.link.Replaces;

/** The locale look-ups that libcore makes in native ICU, answered by ICU for Java. */
@Replaces("libcore.icu.ICU")
public final class LocaleNames {
  private LocaleNames() {}

  public static String getScript(String locale) {
    return new ULocale(locale).getScript();
  }

  public static String getISO3Country(String tag) {
    return ULocale.forLanguageTag(tag).getISO3Country();
  }

  public static String getISO3Language(String tag) {
    return ULocale.forLanguageTag(tag).getISO3Language();
  }

  public static String getDefaultLocale() {
    return Locale.getDefault().toString();
  }

  public static String[] getAvailableLocalesNative() {
    return Arrays.stream(ULocale.getAvailableLocales())
        .map(ULocale::getName)
        .toArray(String[]::new);
  }
}
