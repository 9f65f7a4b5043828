package reprise.simulator.natives;

import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/** Android 16's caches in memory shared with the system. Here every question goes to a service. */
@Replaces("com.android.internal.os.ApplicationSharedMemory")
public final class SharedCaches {
  private SharedCaches() {}

  public static Object fromFileDescriptor() {
    return Members.make(Members.type("com.android.internal.os.ApplicationSharedMemory"), 1L);
  }

  public static void closeFileDescriptor() {}

  public static float getCurrentAnimatorScale() {
    return 1;
  }

  @Replaces("android.content.pm.SystemFeaturesCache")
  public static void constructor() {}

  @Replaces("android.content.pm.SystemFeaturesCache")
  public static Boolean maybeHasFeature() {
    return null;
  }

  @Replaces("android.app.PropertyInvalidatedCache")
  public static boolean isDisabled() {
    return true;
  }
}
