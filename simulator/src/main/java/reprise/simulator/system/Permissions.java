package reprise.simulator.system;

import android.Manifest;
import android.content.pm.PackageManager;
import android.content.pm.PermissionInfo;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The app's permissions. Those it declares are granted at install, except runtime permissions,
 * which it must ask for. The user agrees to each request, unless the host has denied it.
 */
final class Permissions {
  private static final Pattern RUNTIME =
      Pattern.compile(
          "android\\.permission\\.((READ|WRITE)_(CALENDAR|CONTACTS|CALL_LOG|EXTERNAL_STORAGE)"
              + "|ACCESS_(FINE|COARSE|BACKGROUND|MEDIA)_LOCATION|(SEND|RECEIVE|READ)_SMS"
              + "|READ_PHONE_(STATE|NUMBERS)|READ_MEDIA_.*|BODY_SENSORS.*|RECEIVE_(MMS|WAP_PUSH)"
              + "|BLUETOOTH_(SCAN|CONNECT|ADVERTISE)|CAMERA|RECORD_AUDIO|CALL_PHONE|GET_ACCOUNTS"
              + "|POST_NOTIFICATIONS|ACTIVITY_RECOGNITION|NEARBY_WIFI_DEVICES|ANSWER_PHONE_CALLS)");

  private final InstalledApp app;
  private final Set<String> granted = new HashSet<>();
  private final Set<String> denied = new HashSet<>();

  Permissions(InstalledApp app) {
    this.app = app;
    // Android split reading from writing, and still gives the one with the other.
    List<String> declared = app.manifest().requestedPermissions;
    if (declared.contains(Manifest.permission.WRITE_EXTERNAL_STORAGE)
        && !declared.contains(Manifest.permission.READ_EXTERNAL_STORAGE)) {
      declared.add(Manifest.permission.READ_EXTERNAL_STORAGE);
    }
    for (String name : app.manifest().requestedPermissions) {
      if (app.targetSdk() < 23 || !RUNTIME.matcher(name).matches()) {
        granted.add(name);
      }
    }
  }

  Set<String> granted() {
    return granted;
  }

  /** What {@code pm grant} and {@code pm revoke} do. */
  void set(String name, boolean grant) {
    if (!app.manifest().requestedPermissions.contains(name)) {
      throw new IllegalArgumentException(app.name() + " has not requested permission " + name);
    }
    (grant ? granted : denied).add(name);
    (grant ? denied : granted).remove(name);
  }

  /** The user's answer to the system's dialog, which covers the permission's whole group. */
  int request(String name) {
    for (String declared : app.manifest().requestedPermissions) {
      if (group(declared).equals(group(name)) && !denied.contains(declared)) {
        granted.add(declared);
      }
    }
    return checkUidPermission(name);
  }

  private static String group(String name) {
    return name.replaceFirst("\\.(READ|WRITE|SEND|RECEIVE|ACCESS_FINE|ACCESS_COARSE)_", ".");
  }

  /** The permission service takes the package first, and the others the permission. */
  public int checkPermission(String first, String second) {
    return checkUidPermission(app.name().equals(first) ? second : first);
  }

  public int checkUidPermission(String name) {
    return granted.contains(name)
        ? PackageManager.PERMISSION_GRANTED
        : PackageManager.PERMISSION_DENIED;
  }

  /** Granted is 0 and requestable 1. A denied permission can be asked for again, to be denied. */
  public int getPermissionRequestState(String owner, String name) {
    return granted.contains(name) ? 0 : 1;
  }

  public boolean shouldShowRequestPermissionRationale(String first, String second) {
    return denied.contains(first) || denied.contains(second);
  }

  public PermissionInfo getPermissionInfo(String name) {
    if (!name.startsWith("android.permission.") && !granted.contains(name)) {
      return null;
    }
    PermissionInfo info = new PermissionInfo();
    info.name = name;
    info.packageName = "android";
    info.protectionLevel =
        RUNTIME.matcher(name).matches()
            ? PermissionInfo.PROTECTION_DANGEROUS
            : PermissionInfo.PROTECTION_NORMAL;
    return info;
  }
}
