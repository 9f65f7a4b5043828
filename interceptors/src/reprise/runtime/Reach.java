package reprise.runtime;

/**
 * What a run may touch outside the app. The host decides, and the plan's first record says.
 *
 * <p>It holds for the life of the process: an app runs on for a moment after its replay has ended.
 */
enum Reach {
  NETWORK,
  /** Starting other apps, and sending them broadcasts or data. */
  APPS,
  /** The device's keys, accounts and shared storage. */
  BELONGINGS;

  private static final int ALL = (1 << values().length) - 1;

  /** One bit for each constant. */
  static volatile int granted = ALL;

  boolean isGranted() {
    return (granted & 1 << ordinal()) != 0;
  }

  static boolean isUnlimited() {
    return granted == ALL;
  }

  /** A run that follows recorded values makes no request, whatever it has been granted. */
  static boolean isOnline() {
    return NETWORK.isGranted() && !Session.mode.followsValues();
  }
}
