package reprise.simulator.system;

import android.app.WindowConfiguration;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.graphics.ColorSpace;
import android.graphics.Rect;
import android.hardware.display.IDisplayManagerCallback;
import android.os.Build;
import android.os.LocaleList;
import android.util.DisplayMetrics;
import android.util.MergedConfiguration;
import android.view.Display;
import android.view.DisplayInfo;
import java.util.List;
import java.util.Locale;
import reprise.simulator.link.Members;

/** The one display, with its rotation and the configuration that follows from it. */
final class Screen {
  private static final int EVENT_DISPLAY_CHANGED = 2;

  private final int naturalWidth;
  private final int naturalHeight;
  private final int dpi;
  private final Locale locale = Locale.getDefault();
  private int rotation;
  private int sequence = 1;
  private IDisplayManagerCallback listener;

  Screen(int width, int height, int dpi) {
    naturalWidth = width;
    naturalHeight = height;
    this.dpi = dpi;
  }

  Rect bounds() {
    boolean turned = rotation % 2 == 1;
    return new Rect(
        0, 0, turned ? naturalHeight : naturalWidth, turned ? naturalWidth : naturalHeight);
  }

  /**
   * The rotation for an activity that asks for {@code orientation}, on a phone held at {@code
   * held}.
   */
  int rotationFor(int orientation, int held) {
    int portrait = naturalWidth > naturalHeight ? 1 : 0;
    if (ActivityInfo.isFixedOrientationPortrait(orientation)) {
      return portrait;
    } else if (Members.<Boolean>call(
        ActivityInfo.class, "isFixedOrientationLandscape", orientation)) {
      return 1 - portrait;
    } else if (orientation == ActivityInfo.SCREEN_ORIENTATION_LOCKED) {
      return rotation;
    }
    return orientation == ActivityInfo.SCREEN_ORIENTATION_NOSENSOR ? 0 : held;
  }

  /** Turns the display and tells the app; false if it was already so. */
  boolean rotate(int quarterTurns, Client client) {
    if (quarterTurns == rotation) {
      return false;
    }
    rotation = quarterTurns;
    sequence++;
    IDisplayManagerCallback told = listener;
    if (told != null) {
      client.send(() -> Members.call(told, "onDisplayEvent", 0, EVENT_DISPLAY_CHANGED));
    }
    client.transact(null, List.of(Client.item("ConfigurationChange", configuration())));
    return true;
  }

  void processDied() {
    listener = null;
  }

  Configuration configuration() {
    Rect bounds = bounds();
    Configuration config = new Configuration();
    config.setToDefaults();
    config.seq = sequence;
    config.setLocales(new LocaleList(locale));
    config.densityDpi = dpi;
    config.screenWidthDp = bounds.width() * 160 / dpi;
    config.screenHeightDp = bounds.height() * 160 / dpi;
    config.smallestScreenWidthDp = Math.min(config.screenWidthDp, config.screenHeightDp);
    config.compatScreenWidthDp = config.screenWidthDp;
    config.compatScreenHeightDp = config.screenHeightDp;
    config.compatSmallestScreenWidthDp = config.smallestScreenWidthDp;
    config.screenLayout =
        Configuration.SCREENLAYOUT_ROUND_NO
            | Configuration.reduceScreenLayout(
                Configuration.resetScreenLayout(config.screenLayout),
                Math.max(config.screenWidthDp, config.screenHeightDp),
                config.smallestScreenWidthDp);
    config.orientation =
        bounds.width() > bounds.height()
            ? Configuration.ORIENTATION_LANDSCAPE
            : Configuration.ORIENTATION_PORTRAIT;
    config.touchscreen = Configuration.TOUCHSCREEN_FINGER;
    config.keyboard = Configuration.KEYBOARD_NOKEYS;
    config.keyboardHidden = Configuration.KEYBOARDHIDDEN_NO;
    config.hardKeyboardHidden = Configuration.HARDKEYBOARDHIDDEN_YES;
    config.navigation = Configuration.NAVIGATION_NONAV;
    config.navigationHidden = Configuration.NAVIGATIONHIDDEN_YES;
    config.uiMode = Configuration.UI_MODE_TYPE_NORMAL | Configuration.UI_MODE_NIGHT_NO;
    WindowConfiguration window = config.windowConfiguration;
    window.setBounds(bounds);
    window.setAppBounds(bounds);
    window.setWindowingMode(WindowConfiguration.WINDOWING_MODE_FULLSCREEN);
    if (Build.VERSION.SDK_INT >= 33) {
      window.setMaxBounds(bounds);
      window.setRotation(rotation);
      window.setDisplayRotation(rotation);
    }
    return config;
  }

  MergedConfiguration merged() {
    return new MergedConfiguration(configuration(), configuration());
  }

  DisplayMetrics metrics() {
    DisplayMetrics metrics = new DisplayMetrics();
    getDisplayInfo(0).getAppMetrics(metrics);
    return metrics;
  }

  public DisplayInfo getDisplayInfo(int display) {
    if (display != Display.DEFAULT_DISPLAY) {
      return null;
    }
    DisplayInfo info = new DisplayInfo();
    info.name = "Built-in Screen";
    info.uniqueId = "local:0";
    info.type = Display.TYPE_INTERNAL;
    info.state = Display.STATE_ON;
    info.rotation = rotation;
    info.appWidth = info.logicalWidth = bounds().width();
    info.appHeight = info.logicalHeight = bounds().height();
    info.smallestNominalAppWidth =
        info.smallestNominalAppHeight = Math.min(naturalWidth, naturalHeight);
    info.largestNominalAppWidth =
        info.largestNominalAppHeight = Math.max(naturalWidth, naturalHeight);
    info.logicalDensityDpi = dpi;
    info.physicalXDpi = info.physicalYDpi = dpi;
    info.modeId = info.defaultModeId = 1;
    info.supportedModes =
        new Display.Mode[] {new Display.Mode(1, naturalWidth, naturalHeight, 60f)};
    if (Build.VERSION.SDK_INT == 35) {
      info.appsSupportedModes = info.supportedModes;
    }
    return info;
  }

  public int[] getDisplayIds() {
    return new int[] {Display.DEFAULT_DISPLAY};
  }

  public void registerCallback(IDisplayManagerCallback callback) {
    listener = callback;
  }

  public void registerCallbackWithEventMask(IDisplayManagerCallback callback) {
    listener = callback;
  }

  public int getPreferredWideGamutColorSpaceId() {
    return ColorSpace.Named.SRGB.ordinal();
  }

  public int getDefaultDisplayRotation() {
    return rotation;
  }
}
