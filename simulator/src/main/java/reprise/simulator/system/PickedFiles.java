package reprise.simulator.system;

import android.app.ActivityThread;
import android.content.ContentResolver;
import android.content.res.AssetFileDescriptor;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Paint;
import android.net.Uri;
import android.os.Bundle;
import android.os.ParcelFileDescriptor;
import android.os.RemoteCallback;
import android.util.Log;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/**
 * The picture and the text file that the user picks when asked, and the provider that serves them.
 */
final class PickedFiles {
  static final String AUTHORITY = "com.android.otherapps.files";

  private static final String FOLDER = "/storage/emulated/0/Download/";

  /** A file of the wanted kind, or null if there is none. */
  static Uri pick(String kind) {
    String wanted = String.valueOf(kind);
    if (wanted.contains("image")) {
      return Uri.parse("content://" + AUTHORITY + "/picture.jpg");
    }
    boolean text = wanted.matches("\\*/\\*|text/(plain|\\*)");
    return text ? Uri.parse("content://" + AUTHORITY + "/note.txt") : null;
  }

  static Bitmap picture() {
    Bitmap picture = Bitmap.createBitmap(160, 120, Bitmap.Config.ARGB_8888);
    Canvas canvas = new Canvas(picture);
    canvas.drawColor(Color.rgb(120, 180, 240));
    Paint sun = new Paint();
    sun.setColor(Color.YELLOW);
    canvas.drawCircle(110, 40, 24, sun);
    return picture;
  }

  /** Writes a photograph where the app asked for it. Runs on a thread of the app. */
  static void photograph(Uri output) {
    try (OutputStream out =
        ActivityThread.currentApplication().getContentResolver().openOutputStream(output)) {
      out.write(content("picture.jpg"));
    } catch (IOException | RuntimeException e) {
      Log.w("Simulator", "The camera cannot write to " + output, e);
    }
  }

  public String getType(Uri uri) {
    return uri.getPath().endsWith(".jpg") ? "image/jpeg" : "text/plain";
  }

  public void getTypeAsync(Uri uri, RemoteCallback callback) {
    Bundle result = new Bundle();
    result.putString(ContentResolver.REMOTE_CALLBACK_RESULT, getType(uri));
    callback.sendResult(result);
  }

  public Cursor query(Uri uri, String[] projection) throws IOException {
    File file = file(uri);
    MatrixCursor cursor =
        new MatrixCursor(projection == null ? new String[] {"_display_name", "_size"} : projection);
    cursor
        .newRow()
        .add("_display_name", file.getName())
        .add("_size", file.length())
        .add("_data", file.getPath())
        .add("mime_type", getType(uri));
    return cursor;
  }

  public ParcelFileDescriptor openFile(Uri uri) throws IOException {
    return ParcelFileDescriptor.open(file(uri), ParcelFileDescriptor.MODE_READ_ONLY);
  }

  public AssetFileDescriptor openAssetFile(Uri uri) throws IOException {
    return new AssetFileDescriptor(openFile(uri), 0, AssetFileDescriptor.UNKNOWN_LENGTH);
  }

  public AssetFileDescriptor openTypedAssetFile(Uri uri) throws IOException {
    return openAssetFile(uri);
  }

  private static File file(Uri uri) throws IOException {
    File file = new File(FOLDER + (uri.getPath().endsWith(".jpg") ? "picture.jpg" : "note.txt"));
    if (!file.exists()) {
      file.getParentFile().mkdirs();
      try (OutputStream out = new FileOutputStream(file)) {
        out.write(content(file.getName()));
      }
    }
    return file;
  }

  private static byte[] content(String name) {
    if (!name.endsWith(".jpg")) {
      return "A picked file.\n".getBytes(StandardCharsets.UTF_8);
    }
    ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
    picture().compress(Bitmap.CompressFormat.JPEG, 90, jpeg);
    return jpeg.toByteArray();
  }
}
