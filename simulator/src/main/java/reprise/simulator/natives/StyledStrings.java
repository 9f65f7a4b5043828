package reprise.simulator.natives;

import reprise.simulator.link.Original;
import reprise.simulator.link.Replaces;
import reprise.simulator.process.AppProcess;

/** Gives the system a manifest's labels as plain text: styling them needs an Application. */
@Replaces("android.content.res.StringBlock")
public final class StyledStrings {
  private StyledStrings() {}

  public static CharSequence applyStyles(Object self, String text, int[] style, Object tags) {
    return AppProcess.isAppThread() ? Original.call(self, "applyStyles", text, style, tags) : text;
  }
}
