package reprise.simulator.system;

import android.database.Cursor;
import android.database.MatrixCursor;
import android.os.Bundle;
import android.provider.Settings;
import java.util.HashMap;
import java.util.Map;

/** The system, secure and global settings, in one table. Anything unset has its default. */
final class SettingsProvider {
  private final Map<String, String> values =
      new HashMap<>(
          Map.of(
              Settings.Secure.ANDROID_ID, "5131a70b5131a70b",
              Settings.Secure.LOCATION_MODE, "3",
              Settings.System.SCREEN_BRIGHTNESS, "128",
              Settings.System.ACCELEROMETER_ROTATION, "1",
              Settings.Global.AIRPLANE_MODE_ON, "0"));

  public Bundle call(Bundle extras, Call call) {
    String method = call.last(String.class, 1);
    String name = call.last(String.class, 0);
    Bundle reply = new Bundle();
    if (method.startsWith("PUT_")) {
      values.put(name, extras.getString(Settings.NameValueTable.VALUE));
    } else if (method.startsWith("LIST_")) {
      reply.putSerializable(Settings.NameValueTable.VALUE, new HashMap<String, String>());
    } else {
      reply.putString(Settings.NameValueTable.VALUE, values.get(name));
    }
    return reply;
  }

  public Cursor query(String[] projection) {
    return new MatrixCursor(
        projection == null ? new String[] {"_id", "name", "value"} : projection);
  }
}
