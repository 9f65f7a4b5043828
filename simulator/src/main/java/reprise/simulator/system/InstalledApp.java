package reprise.simulator.system;

import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.PackageParser;
import android.content.pm.ProviderInfo;
import android.content.res.AssetManager;
import android.content.res.Resources;
import android.content.res.TypedArray;
import android.os.Build;
import android.os.Parcelable;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reprise.simulator.link.Members;

/** The app's manifest, as read by Android's own package parser. Every info handed out is a copy. */
final class InstalledApp {
  /** The user id of the app's process. */
  static final int UID = 10100;

  private final PackageParser.Package parsed;
  private final Resources resources;
  private final long installed = System.currentTimeMillis();
  private final Map<ComponentName, Integer> enabledSettings = new HashMap<>();

  /** Reads the base APK, which comes first, and its splits. */
  InstalledApp(List<Path> apks, Screen screen) {
    List<String> paths = apks.stream().map(apk -> apk.toAbsolutePath().toString()).toList();
    AssetManager assets = new AssetManager();
    paths.forEach(assets::addAssetPath);
    resources = new Resources(assets, screen.metrics(), screen.configuration());
    try {
      PackageParser parser = new PackageParser();
      parsed = parser.parsePackage(new File(paths.get(0)), 0);
      if (paths.size() > 1) {
        addSplits(parser, assets, paths.subList(1, paths.size()));
      }
    } catch (PackageParser.PackageParserException e) {
      throw new IllegalArgumentException("Android refuses the APK: " + e.getMessage(), e);
    }
    ApplicationInfo info = parsed.applicationInfo;
    info.uid = UID;
    info.flags |= ApplicationInfo.FLAG_INSTALLED;
    info.processName = info.processName == null ? name() : info.processName;
    info.sourceDir = info.publicSourceDir = paths.get(0);
    info.splitNames = parsed.splitNames;
    info.splitSourceDirs = info.splitPublicSourceDirs = parsed.splitCodePaths;
    info.nativeLibraryDir = "/data/app/" + name() + "/lib/arm64";
    info.dataDir = info.credentialProtectedDataDir = "/data/user/0/" + name();
    info.deviceProtectedDataDir = "/data/user_de/0/" + name();
    info.metaData = parsed.mAppMetaData;
  }

  private void addSplits(PackageParser parser, AssetManager assets, List<String> paths)
      throws PackageParser.PackageParserException {
    parsed.splitCodePaths = paths.toArray(new String[0]);
    parsed.splitNames = new String[paths.size()];
    parsed.splitFlags = new int[paths.size()];
    parsed.splitPrivateFlags = new int[paths.size()];
    parsed.applicationInfo.splitClassLoaderNames = new String[paths.size()];
    for (int i = 0; i < paths.size(); i++) {
      parsed.splitNames[i] = PackageParser.parseApkLite(new File(paths.get(i)), 0).splitName;
      Members.call(parser, "parseSplitApk", parsed, i, assets, 0);
    }
  }

  String name() {
    return parsed.packageName;
  }

  int targetSdk() {
    return parsed.applicationInfo.targetSdkVersion;
  }

  ApplicationInfo info() {
    return new ApplicationInfo(parsed.applicationInfo);
  }

  PackageParser.Package manifest() {
    return parsed;
  }

  Map<ComponentName, Integer> enabledSettings() {
    return enabledSettings;
  }

  PackageInfo packageInfo(int flags, Set<String> granted) {
    Object state =
        Build.VERSION.SDK_INT >= 33
            ? Members.get(
                Members.type("android.content.pm.pkg.FrameworkPackageUserState"), "DEFAULT")
            : Members.make(Members.type("android.content.pm.PackageUserState"));
    int signing = PackageManager.GET_SIGNATURES | PackageManager.GET_SIGNING_CERTIFICATES;
    if ((flags & signing) != 0 && parsed.mSigningDetails.signatures == null) {
      parsed.mSigningDetails = Signers.of(parsed.baseCodePath);
    }
    PackageInfo info =
        Members.call(
            PackageParser.class,
            "generatePackageInfo",
            parsed,
            new int[0],
            flags,
            installed,
            installed,
            granted,
            state,
            0);
    info.applicationInfo = info();
    return Wire.copy(info);
  }

  /** The providers to create when the process starts. */
  List<ProviderInfo> providers() {
    List<ProviderInfo> providers = new ArrayList<>();
    for (PackageParser.Provider provider : parsed.providers) {
      if (enabled(provider)) {
        providers.add(describe(provider));
      }
    }
    providers.sort(Comparator.comparingInt(provider -> -provider.initOrder));
    return providers;
  }

  /** The component of that name among {@code components}, or null. */
  <T extends ComponentInfo> T find(
      List<? extends PackageParser.Component<?>> components, ComponentName name, int flags) {
    boolean evenDisabled = (flags & PackageManager.MATCH_DISABLED_COMPONENTS) != 0;
    for (PackageParser.Component<?> component : components) {
      if (component.getComponentName().equals(name) && (evenDisabled || enabled(component))) {
        return describe(component);
      }
    }
    return null;
  }

  /** The enabled components that the intent names, or whose filters it matches. */
  <T extends ComponentInfo> List<T> match(
      List<? extends PackageParser.Component<?>> components,
      Intent intent,
      String type,
      boolean defaultOnly) {
    List<T> found = new ArrayList<>();
    for (PackageParser.Component<?> component : components) {
      boolean matches = component.getComponentName().equals(intent.getComponent());
      if (intent.getComponent() == null
          && (intent.getPackage() == null || intent.getPackage().equals(name()))) {
        for (IntentFilter filter : component.intents) {
          matches |=
              matches(filter, intent, type)
                  && (!defaultOnly || filter.hasCategory(Intent.CATEGORY_DEFAULT));
        }
      }
      if (matches && enabled(component)) {
        found.add(describe(component));
      }
    }
    return found;
  }

  static boolean matches(IntentFilter filter, Intent intent, String type) {
    // A filter passes any intent without an action, but the system never looks at it for a bare
    // one.
    boolean bare = intent.getAction() == null && intent.getData() == null && type == null;
    return !bare
        && filter.match(
                intent.getAction(),
                type,
                intent.getScheme(),
                intent.getData(),
                intent.getCategories(),
                "Simulator")
            >= 0;
  }

  /** Whether the activity hides those below it, which its theme decides. */
  boolean opaque(ActivityInfo activity) {
    Resources.Theme theme = resources.newTheme();
    theme.applyStyle(activity.getThemeResource(), true);
    TypedArray style =
        theme.obtainStyledAttributes(
            new int[] {android.R.attr.windowIsFloating, android.R.attr.windowIsTranslucent});
    boolean opaque = !style.getBoolean(0, false) && !style.getBoolean(1, false);
    style.recycle();
    return opaque;
  }

  private boolean enabled(PackageParser.Component<?> component) {
    int setting = enabledSettings.getOrDefault(component.getComponentName(), 0);
    return setting == PackageManager.COMPONENT_ENABLED_STATE_DEFAULT
        ? Members.<ComponentInfo>get(component, "info").enabled
        : setting == PackageManager.COMPONENT_ENABLED_STATE_ENABLED;
  }

  /** There is one process, so components that ask for another are put in it too. */
  private <T extends ComponentInfo> T describe(PackageParser.Component<?> component) {
    T info = Members.get(component, "info");
    info.metaData = component.metaData;
    info.processName = parsed.applicationInfo.processName;
    @SuppressWarnings("unchecked")
    T copy = (T) Wire.copy((Parcelable) info);
    return copy;
  }
}
