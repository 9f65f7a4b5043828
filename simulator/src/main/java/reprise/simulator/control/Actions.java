package reprise.simulator.control;

import android.content.Intent;
import android.location.Location;
import android.location.LocationManager;
import android.net.Uri;
import android.view.KeyEvent;
import android.view.MotionEvent;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import reprise.simulator.hardware.Locations;
import reprise.simulator.hardware.Microphone;
import reprise.simulator.hardware.Scene;
import reprise.simulator.hardware.Sensors;
import reprise.simulator.system.Phone;

/** Turns the host's requests for what a person or the world does into calls on the phone. */
final class Actions {
  private static final float ACCURACY_METRES = 5;
  private static final int MOST_POINTERS = 16;

  private Actions() {}

  static void perform(String op, JSONObject request, Phone phone, Locations locations)
      throws JSONException {
    switch (op) {
      case "touch" -> touch(request, phone);
      case "press" -> {
        phone.key(KeyEvent.ACTION_DOWN, request.getInt("code"), 0);
        phone.key(KeyEvent.ACTION_UP, request.getInt("code"), 0);
      }
      case "text" -> phone.text(request.getString("text"));
      case "editorAction" -> phone.editorAction();
      case "rotate" -> phone.rotate(request.getInt("quarterTurns"));
      case "broadcast" -> phone.broadcast(broadcast(request));
      case "link" -> phone.openLink(request.getString("url"));
      case "permission" -> phone.grant(request.getString("name"), request.getBoolean("granted"));
      case "location" -> locations.report(location(request));
      case "sensor" ->
          Sensors.report(request.getInt("type"), floats(request.getJSONArray("values")));
      case "microphone" ->
          Microphone.play(decode(request.getString("pcm")), request.getInt("rate"));
      case "camera" -> Scene.show(files(request.getJSONArray("images")), request.getLong("hold"));
      default -> throw new IllegalArgumentException("there is no such request");
    }
  }

  private static void touch(JSONObject request, Phone phone) throws JSONException {
    JSONArray pointers = request.getJSONArray("pointers");
    int count = pointers.length();
    int index = request.getInt("index");
    if (index >= count || count > MOST_POINTERS) {
      throw new IllegalArgumentException("a touch cannot be of finger " + index + " of " + count);
    }
    int[] ids = new int[count];
    float[] xs = new float[count];
    float[] ys = new float[count];
    for (int i = 0; i < count; i++) {
      JSONObject pointer = pointers.getJSONObject(i);
      ids[i] = pointer.getInt("id");
      xs[i] = (float) pointer.getDouble("x");
      ys[i] = (float) pointer.getDouble("y");
    }
    int finger = index << MotionEvent.ACTION_POINTER_INDEX_SHIFT;
    int action =
        switch (request.getString("action")) {
          case "down" ->
              count == 1 ? MotionEvent.ACTION_DOWN : MotionEvent.ACTION_POINTER_DOWN | finger;
          case "up" -> count == 1 ? MotionEvent.ACTION_UP : MotionEvent.ACTION_POINTER_UP | finger;
          case "move" -> MotionEvent.ACTION_MOVE;
          default -> MotionEvent.ACTION_CANCEL;
        };
    phone.touch(action, ids, xs, ys);
  }

  private static Intent broadcast(JSONObject request) throws JSONException {
    Intent intent = new Intent(request.getString("action"));
    if (request.has("data")) {
      intent.setData(Uri.parse(request.getString("data")));
    }
    JSONObject given = request.getJSONObject("extras");
    for (String key : given.keySet()) {
      Object value = given.get(key);
      if (value instanceof Boolean flag) {
        intent.putExtra(key, flag.booleanValue());
      } else if (value instanceof Integer number) {
        intent.putExtra(key, number.intValue());
      } else if (value instanceof Long number) {
        intent.putExtra(key, number.longValue());
      } else if (value instanceof Double number) {
        intent.putExtra(key, number.doubleValue());
      } else {
        intent.putExtra(key, value.toString());
      }
    }
    return intent;
  }

  private static Location location(JSONObject request) throws JSONException {
    Location fix = new Location(LocationManager.GPS_PROVIDER);
    fix.setLatitude(request.getDouble("latitude"));
    fix.setLongitude(request.getDouble("longitude"));
    fix.setAccuracy(ACCURACY_METRES);
    if (!request.isNull("altitude")) {
      fix.setAltitude(request.getDouble("altitude"));
    }
    if (!request.isNull("speed")) {
      fix.setSpeed((float) request.getDouble("speed"));
    }
    if (!request.isNull("bearing")) {
      fix.setBearing((float) request.getDouble("bearing"));
    }
    return fix;
  }

  private static byte[] decode(String base64) {
    return Base64.getDecoder().decode(base64);
  }

  private static List<byte[]> files(JSONArray encoded) throws JSONException {
    List<byte[]> files = new ArrayList<>();
    for (int i = 0; i < encoded.length(); i++) {
      files.add(decode(encoded.getString(i)));
    }
    return files;
  }

  private static float[] floats(JSONArray numbers) throws JSONException {
    float[] values = new float[numbers.length()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) numbers.getDouble(i);
    }
    return values;
  }
}
