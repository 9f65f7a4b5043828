package reprise.simulator.system;

import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.FeatureInfo;
import android.content.pm.InstrumentationInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.PackageParser;
import android.content.pm.ProviderInfo;
import android.content.pm.ResolveInfo;
import android.content.pm.ServiceInfo;
import java.util.ArrayList;
import java.util.List;

/** The package service of a phone with one app on it, and stand-ins for the usual others. */
final class Packages {
  private static final List<String> FEATURES =
      List.of(
          PackageManager.FEATURE_TOUCHSCREEN,
          PackageManager.FEATURE_TOUCHSCREEN_MULTITOUCH,
          PackageManager.FEATURE_TOUCHSCREEN_MULTITOUCH_DISTINCT,
          PackageManager.FEATURE_FAKETOUCH,
          PackageManager.FEATURE_SCREEN_PORTRAIT,
          PackageManager.FEATURE_SCREEN_LANDSCAPE,
          PackageManager.FEATURE_LOCATION,
          PackageManager.FEATURE_LOCATION_GPS,
          PackageManager.FEATURE_LOCATION_NETWORK,
          PackageManager.FEATURE_SENSOR_ACCELEROMETER,
          PackageManager.FEATURE_SENSOR_COMPASS,
          PackageManager.FEATURE_SENSOR_GYROSCOPE,
          PackageManager.FEATURE_SENSOR_LIGHT,
          PackageManager.FEATURE_CAMERA,
          PackageManager.FEATURE_CAMERA_ANY,
          PackageManager.FEATURE_MICROPHONE,
          PackageManager.FEATURE_WIFI,
          PackageManager.FEATURE_APP_WIDGETS,
          PackageManager.FEATURE_INPUT_METHODS);

  private final InstalledApp app;
  private final Permissions permissions;

  Packages(InstalledApp app, Permissions permissions) {
    this.app = app;
    this.permissions = permissions;
  }

  public PackageInfo getPackageInfo(String name, int flags) {
    if (name.equals("android")) {
      PackageInfo info = new PackageInfo();
      info.packageName = name;
      info.applicationInfo = getApplicationInfo(name);
      return info;
    }
    return name.equals(app.name()) ? app.packageInfo(flags, permissions.granted()) : null;
  }

  public ApplicationInfo getApplicationInfo(String name) {
    if ("android".equals(name) || OtherApps.PACKAGE.equals(name)) {
      return OtherApps.application(name);
    }
    return app.name().equals(name) ? app.info() : null;
  }

  public List<PackageInfo> getInstalledPackages(int flags) {
    return new ArrayList<>(List.of(getPackageInfo(app.name(), flags)));
  }

  public List<ApplicationInfo> getInstalledApplications() {
    return new ArrayList<>(List.of(app.info()));
  }

  public boolean isPackageAvailable(String name) {
    return name.equals(app.name());
  }

  public int getPackageUid(String name) {
    return name.equals(app.name()) ? InstalledApp.UID : -1;
  }

  public String[] getPackagesForUid(int uid) {
    return uid == InstalledApp.UID ? new String[] {app.name()} : null;
  }

  public String getNameForUid(int uid) {
    return uid == InstalledApp.UID ? app.name() : null;
  }

  public int getTargetSdkVersion() {
    return app.targetSdk();
  }

  public String getInstallerPackageName() {
    return null;
  }

  public String getPermissionControllerPackageName() {
    return OtherApps.PACKAGE;
  }

  public ActivityInfo getActivityInfo(ComponentName name, int flags) {
    return name.getPackageName().equals(OtherApps.PACKAGE)
        ? OtherApps.activity()
        : app.find(app.manifest().activities, name, flags);
  }

  public ActivityInfo getReceiverInfo(ComponentName name, int flags) {
    return app.find(app.manifest().receivers, name, flags);
  }

  public ServiceInfo getServiceInfo(ComponentName name, int flags) {
    return app.find(app.manifest().services, name, flags);
  }

  public ProviderInfo getProviderInfo(ComponentName name, int flags) {
    return app.find(app.manifest().providers, name, flags);
  }

  public InstrumentationInfo getInstrumentationInfo(ComponentName name) {
    for (PackageParser.Instrumentation declared : app.manifest().instrumentation) {
      if (declared.getComponentName().equals(name)) {
        InstrumentationInfo info = new InstrumentationInfo(declared.info);
        ApplicationInfo owner = app.info();
        info.sourceDir = info.publicSourceDir = owner.sourceDir;
        info.splitNames = owner.splitNames;
        info.splitSourceDirs = info.splitPublicSourceDirs = owner.splitSourceDirs;
        info.dataDir = info.credentialProtectedDataDir = owner.dataDir;
        info.deviceProtectedDataDir = owner.deviceProtectedDataDir;
        info.nativeLibraryDir = owner.nativeLibraryDir;
        return info;
      }
    }
    return null;
  }

  public ProviderInfo resolveContentProvider(String authority) {
    for (ProviderInfo provider : app.providers()) {
      if (List.of(provider.authority.split(";")).contains(authority)) {
        return provider;
      }
    }
    return null;
  }

  public List<ProviderInfo> queryContentProviders() {
    return app.providers();
  }

  public ResolveInfo resolveIntent(Intent intent, String type, int flags) {
    return queryIntentActivities(intent, type, flags).stream().findFirst().orElse(null);
  }

  public List<ResolveInfo> queryIntentActivities(Intent intent, String type, int flags) {
    boolean defaultOnly = (flags & PackageManager.MATCH_DEFAULT_ONLY) != 0;
    List<ComponentInfo> found = app.match(app.manifest().activities, intent, type, defaultOnly);
    if (found.isEmpty() && OtherApps.handle(intent)) {
      found.add(OtherApps.activity());
    }
    return resolved(found);
  }

  public List<ResolveInfo> queryIntentReceivers(Intent intent, String type) {
    return resolved(app.match(app.manifest().receivers, intent, type, false));
  }

  public List<ResolveInfo> queryIntentServices(Intent intent, String type) {
    return resolved(app.match(app.manifest().services, intent, type, false));
  }

  public ResolveInfo resolveService(Intent intent, String type) {
    return queryIntentServices(intent, type).stream().findFirst().orElse(null);
  }

  public void setComponentEnabledSetting(ComponentName name, int state) {
    app.enabledSettings().put(name, state);
  }

  public int getComponentEnabledSetting(ComponentName name) {
    return app.enabledSettings().getOrDefault(name, PackageManager.COMPONENT_ENABLED_STATE_DEFAULT);
  }

  public boolean hasSystemFeature(String name) {
    return FEATURES.contains(name);
  }

  public List<FeatureInfo> getSystemAvailableFeatures() {
    List<FeatureInfo> features = new ArrayList<>();
    for (String name : FEATURES) {
      FeatureInfo feature = new FeatureInfo();
      feature.name = name;
      features.add(feature);
    }
    return features;
  }

  private static List<ResolveInfo> resolved(List<ComponentInfo> components) {
    List<ResolveInfo> all = new ArrayList<>();
    for (ComponentInfo component : components) {
      ResolveInfo info = new ResolveInfo();
      info.activityInfo = component instanceof ActivityInfo activity ? activity : null;
      info.serviceInfo = component instanceof ServiceInfo service ? service : null;
      all.add(info);
    }
    return all;
  }
}
