package reprise.simulator.system;

import java.util.Map;
import reprise.simulator.link.Replaces;

/**
 * Says which of Android's behaviour changes apply to the app, by its target SDK.
 *
 * <p>The full table is in a phone's system image and not in the framework's jar. Changes that are
 * not listed here stay off, which is the older and more lenient behaviour.
 */
@Replaces({"android.compat.Compatibility", "android.app.compat.CompatChanges"})
public final class BehaviourChanges {
  private static final Map<Long, Integer> SINCE =
      Map.of(
          147798919L, 30, // Toast.CHANGE_TEXT_TOASTS_IN_THE_SYSTEM
          160794467L, 31, // PendingIntent.PENDING_INTENT_EXPLICIT_MUTABILITY_REQUIRED
          236704164L, 34, // PendingIntent.BLOCK_MUTABLE_IMPLICIT_PENDING_INTENT
          309578419L, 35); // PhoneWindow.ENFORCE_EDGE_TO_EDGE

  private static volatile int targetSdk;

  private BehaviourChanges() {}

  static void target(int sdk) {
    targetSdk = sdk;
  }

  public static boolean isChangeEnabled(long change) {
    return targetSdk >= SINCE.getOrDefault(change, Integer.MAX_VALUE);
  }
}
