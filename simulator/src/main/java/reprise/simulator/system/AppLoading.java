package reprise.simulator.system;

import android.os.SharedMemory;
import reprise.simulator.link.Replaces;
import reprise.simulator.process.AppProcess;

/** Connects the framework to the process's class loader, in place of ART's. */
public final class AppLoading {
  private AppLoading() {}

  @Replaces("android.app.ApplicationLoaders")
  public static ClassLoader getClassLoader() {
    return AppProcess.current().classLoader();
  }

  @Replaces("android.app.ApplicationLoaders")
  public static void addNative() {}

  @Replaces("android.app.ApplicationLoaders")
  public static void addPath() {}

  @Replaces("android.app.LoadedApk")
  public static void registerAppInfoToArt() {}

  @Replaces("android.app.LoadedApk")
  public static void setupJitProfileSupport() {}

  /** The fonts were loaded at boot, as the zygote would. */
  @Replaces("android.graphics.Typeface")
  public static void setSystemFontMap(SharedMemory fonts) {}

  /** TLS is the JDK's, which has no place for Android's trust configuration. */
  @Replaces("android.security.net.config.NetworkSecurityConfigProvider")
  public static void install() {}

  /** An APK never changes under a running app. The host's native check also hangs. */
  @Replaces("android.content.res.ApkAssets")
  public static boolean isUpToDate() {
    return true;
  }

  /** It adds optional libraries to old apps' class paths; here all are on the boot class path. */
  @Replaces("android.content.pm.PackageBackwardCompatibility")
  public static void staticInitializer() {}

  @Replaces("android.content.pm.PackageBackwardCompatibility")
  public static void modifySharedLibraries() {}
}
