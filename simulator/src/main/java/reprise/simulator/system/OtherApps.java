package reprise.simulator.system;

import android.app.Activity;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.net.Uri;
import android.provider.MediaStore;
import android.util.Log;
import java.util.Arrays;
import reprise.simulator.link.Image;

/**
 * Stands for the browser, the camera, the file picker and every other app that Android's standard
 * intents reach. Each covers the app for a moment and answers at once; nothing leaves the
 * simulator.
 */
final class OtherApps {
  static final String PACKAGE = "com.android.otherapps";

  /** An activity's result. */
  record Answer(int code, Intent data) {}

  private final Permissions permissions;
  private final Client client;

  OtherApps(Permissions permissions, Client client) {
    this.permissions = permissions;
    this.client = client;
  }

  static boolean handle(Intent intent) {
    String wanted =
        intent.getComponent() == null
            ? intent.getPackage()
            : intent.getComponent().getPackageName();
    if (wanted != null) {
      return wanted.equals(PACKAGE) || wanted.matches("com\\.android\\.(settings|vpndialogs)");
    }
    String action = intent.getAction();
    return action != null && action.startsWith("android.") && !action.equals(Intent.ACTION_MAIN)
        || intent.hasCategory(Intent.CATEGORY_HOME);
  }

  static ApplicationInfo application(String name) {
    ApplicationInfo info = new ApplicationInfo();
    info.packageName = info.processName = name;
    info.nonLocalizedLabel = "Android";
    info.uid = android.os.Process.SYSTEM_UID;
    info.flags = ApplicationInfo.FLAG_SYSTEM | ApplicationInfo.FLAG_INSTALLED;
    info.sourceDir = info.publicSourceDir = Image.path("framework-res.apk");
    return info;
  }

  static ActivityInfo activity() {
    ActivityInfo info = new ActivityInfo();
    info.packageName = PACKAGE;
    info.name = PACKAGE + ".Handler";
    info.nonLocalizedLabel = "Another app";
    info.exported = true;
    info.applicationInfo = application(PACKAGE);
    return info;
  }

  Answer answer(Intent intent) {
    Log.i("Simulator", "Another app received " + intent);
    switch (String.valueOf(intent.getAction())) {
      case PackageManager.ACTION_REQUEST_PERMISSIONS:
        String[] names = intent.getStringArrayExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES);
        int[] results = Arrays.stream(names).mapToInt(permissions::request).toArray();
        return ok(
            new Intent()
                .putExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES, names)
                .putExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_RESULTS, results));
      case MediaStore.ACTION_IMAGE_CAPTURE:
        Uri output = intent.getParcelableExtra(MediaStore.EXTRA_OUTPUT);
        if (output == null) {
          return ok(new Intent("inline-data").putExtra("data", PickedFiles.picture()));
        }
        client.send(() -> PickedFiles.photograph(output));
        return ok(null);
      case Intent.ACTION_GET_CONTENT,
          Intent.ACTION_OPEN_DOCUMENT,
          Intent.ACTION_PICK,
          MediaStore.ACTION_PICK_IMAGES:
        Uri picked =
            PickedFiles.pick(intent.getType() != null ? intent.getType() : intent.getDataString());
        return picked == null
            ? new Answer(Activity.RESULT_CANCELED, null)
            : ok(new Intent().setData(picked));
      default:
        return new Answer(Activity.RESULT_CANCELED, null);
    }
  }

  private static Answer ok(Intent data) {
    return new Answer(Activity.RESULT_OK, data);
  }
}
