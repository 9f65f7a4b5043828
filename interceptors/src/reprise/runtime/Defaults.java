package reprise.runtime;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;

/** The locale and time zone, which the platform reads out of sight whenever it formats a value. */
final class Defaults {
  private Defaults() {}

  /** Makes these the process's, in a run that follows values. */
  static void adopt(Mode mode, String languageTag, String zone) {
    if (mode.followsValues() && !languageTag.equals(Locale.getDefault().toLanguageTag())) {
      Locale.setDefault(Locale.forLanguageTag(languageTag));
    }
    if (mode.followsValues() && !zone.equals(TimeZone.getDefault().getID())) {
      TimeZone.setDefault(TimeZone.getTimeZone(zone));
    }
  }

  /** For each new activity: by then the framework has put the device's own locale back. */
  static void renew() {
    Answers.Source live =
        () -> Arrays.asList(Locale.getDefault().toLanguageTag(), TimeZone.getDefault().getID());
    List<?> recorded = (List<?>) Answers.ask("locale and time zone", live);
    adopt(Session.mode, (String) recorded.get(0), (String) recorded.get(1));
  }
}
