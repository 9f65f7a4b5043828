package reprise.runtime;

import android.content.Context;
import android.database.DatabaseErrorHandler;
import android.database.sqlite.SQLiteCantOpenDatabaseException;
import android.database.sqlite.SQLiteDatabase;
import android.database.sqlite.SQLiteDatabase.CursorFactory;
import android.database.sqlite.SQLiteOpenHelper;
import android.media.MediaRecorder;
import android.os.ParcelFileDescriptor;
import java.io.File;
import java.io.FileNotFoundException;

/** Sends the framework to the {@link Overlay}, where the app asks it to open a file for writing. */
public final class SharedOpens {
  private SharedOpens() {}

  /** Any other name is that of a file in the app's own folder. */
  private static String named(String name) {
    return name != null && name.startsWith("/") ? Overlay.toChange(name) : name;
  }

  /** A helper's file cannot be exchanged, and even reading through it may upgrade the database. */
  private static SQLiteOpenHelper harmless(SQLiteOpenHelper helper) {
    String name = Reach.BELONGINGS.isGranted() ? null : helper.getDatabaseName();
    if (name != null && name.startsWith("/") && Overlay.covers(new File(name))) {
      throw new SQLiteCantOpenDatabaseException("a replay leaves " + name + " as it is");
    }
    return helper;
  }

  public static SQLiteDatabase openDatabase(String path, CursorFactory factory, int flags) {
    return SQLiteDatabase.openDatabase(Overlay.toChange(path), factory, flags);
  }

  public static SQLiteDatabase openDatabase(
      String path, CursorFactory factory, int flags, DatabaseErrorHandler handler) {
    return SQLiteDatabase.openDatabase(Overlay.toChange(path), factory, flags, handler);
  }

  public static SQLiteDatabase openDatabase(File file, SQLiteDatabase.OpenParams params) {
    return SQLiteDatabase.openDatabase(Overlay.toChange(file), params);
  }

  public static SQLiteDatabase openOrCreateDatabase(File file, CursorFactory factory) {
    return SQLiteDatabase.openOrCreateDatabase(Overlay.toChange(file), factory);
  }

  public static SQLiteDatabase openOrCreateDatabase(String path, CursorFactory factory) {
    return SQLiteDatabase.openOrCreateDatabase(Overlay.toChange(path), factory);
  }

  public static SQLiteDatabase openOrCreateDatabase(
      String path, CursorFactory factory, DatabaseErrorHandler handler) {
    return SQLiteDatabase.openOrCreateDatabase(Overlay.toChange(path), factory, handler);
  }

  public static SQLiteDatabase openOrCreateDatabase(
      Context context, String name, int mode, CursorFactory factory) {
    return context.openOrCreateDatabase(named(name), mode, factory);
  }

  public static SQLiteDatabase openOrCreateDatabase(
      Context context, String name, int mode, CursorFactory factory, DatabaseErrorHandler handler) {
    return context.openOrCreateDatabase(named(name), mode, factory, handler);
  }

  public static boolean deleteDatabase(File file) {
    return SQLiteDatabase.deleteDatabase(Overlay.toChange(file));
  }

  public static boolean deleteDatabase(Context context, String name) {
    return context.deleteDatabase(named(name));
  }

  public static SQLiteDatabase getWritableDatabase(SQLiteOpenHelper helper) {
    return harmless(helper).getWritableDatabase();
  }

  public static SQLiteDatabase getReadableDatabase(SQLiteOpenHelper helper) {
    return harmless(helper).getReadableDatabase();
  }

  public static ParcelFileDescriptor open(File file, int mode) throws FileNotFoundException {
    boolean reads = mode == ParcelFileDescriptor.MODE_READ_ONLY;
    return ParcelFileDescriptor.open(reads ? Overlay.toRead(file) : Overlay.toChange(file), mode);
  }

  public static void setOutputFile(MediaRecorder recorder, String path) {
    recorder.setOutputFile(Overlay.toChange(path));
  }

  public static void setOutputFile(MediaRecorder recorder, File file) {
    recorder.setOutputFile(Overlay.toReplace(file));
  }
}
