package reprise.runtime;

import android.content.ContentProviderOperation;
import android.content.ContentProviderResult;
import android.content.ContentResolver;
import android.content.ContentValues;
import android.content.OperationApplicationException;
import android.content.res.AssetFileDescriptor;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.net.Uri;
import android.os.Bundle;
import android.os.CancellationSignal;
import android.os.ParcelFileDescriptor;
import android.os.RemoteException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What the app reads from and writes to the providers of other apps.
 *
 * <p>A grant or a descriptor cannot be replayed, so the content is. The app's own providers are its
 * own code and data, and stay live.
 */
public final class Content {
  private Content() {}

  private static boolean isForeign(Uri uri) {
    return Session.began
        && uri != null
        && ContentResolver.SCHEME_CONTENT.equals(uri.getScheme())
        && !Hidden.ownAuthorities().contains(uri.getAuthority());
  }

  public static Cursor query(
      ContentResolver resolver,
      Uri uri,
      String[] columns,
      String where,
      String[] args,
      String order) {
    return query(resolver, uri, columns, where, args, order, null);
  }

  public static Cursor query(
      ContentResolver resolver,
      Uri uri,
      String[] columns,
      String where,
      String[] args,
      String order,
      CancellationSignal cancel) {
    Answers.Source real = () -> resolver.query(uri, columns, where, args, order, cancel);
    return isForeign(uri)
        ? rows(uri + " " + Arrays.deepToString(new Object[] {columns, where, args, order}), real)
        : resolver.query(uri, columns, where, args, order, cancel);
  }

  public static Cursor query(
      ContentResolver resolver, Uri uri, String[] columns, Bundle args, CancellationSignal cancel) {
    return isForeign(uri)
        ? rows(
            uri + " " + Arrays.toString(columns), () -> resolver.query(uri, columns, args, cancel))
        : resolver.query(uri, columns, args, cancel);
  }

  /** A recording reads the copy too, so that the app sees the same kind of cursor in both. */
  private static Cursor rows(String query, Answers.Source real) {
    Struct table = (Struct) Answers.ask("query " + query, () -> toValue((Cursor) real.get()));
    if (table == null) {
      return null;
    }
    Cursor cursor = new Rows(table.list("columns").toArray(new String[0]));
    for (Object row : table.list("rows")) {
      ((Rows) cursor).addRow((List<?>) row);
    }
    return cursor;
  }

  private static Struct toValue(Cursor real) {
    if (real == null) {
      return null;
    }
    try (Cursor cursor = real) {
      List<Object> rows = new ArrayList<>();
      while (cursor.moveToNext()) {
        List<Object> row = new ArrayList<>();
        for (int i = 0; i < cursor.getColumnCount(); i++) {
          row.add(cell(cursor, i));
        }
        rows.add(row);
      }
      Struct table = new Struct("Cursor").with("columns", Arrays.asList(cursor.getColumnNames()));
      return table.with("rows", rows);
    }
  }

  private static Object cell(Cursor cursor, int column) {
    switch (cursor.getType(column)) {
      case Cursor.FIELD_TYPE_INTEGER:
        return cursor.getLong(column);
      case Cursor.FIELD_TYPE_FLOAT:
        return cursor.getDouble(column);
      case Cursor.FIELD_TYPE_BLOB:
        return cursor.getBlob(column);
      default:
        return cursor.getString(column);
    }
  }

  /** Reads text that is no number as zero, as a cursor from another process does. */
  private static final class Rows extends MatrixCursor {
    Rows(String[] columns) {
      super(columns);
    }

    @Override
    public long getLong(int column) {
      try {
        return super.getLong(column);
      } catch (NumberFormatException text) {
        return 0;
      }
    }

    @Override
    public int getInt(int column) {
      return (int) getLong(column);
    }
  }

  public static String getType(ContentResolver resolver, Uri uri) {
    return isForeign(uri)
        ? (String) Answers.ask("type of " + uri, () -> resolver.getType(uri))
        : resolver.getType(uri);
  }

  /** The file that holds the content on replay, or null if it is to be read live. */
  private static File copyOf(ContentResolver resolver, Uri uri) {
    boolean isFile = uri != null && ContentResolver.SCHEME_FILE.equals(uri.getScheme());
    if (isFile && uri.getPath() != null) {
      File file = new File(uri.getPath());
      File readable = SharedFiles.readable(file);
      return readable == file ? null : readable;
    }
    return isForeign(uri) && Strand.observed() != null
        ? SharedFiles.copyOf(uri.toString(), () -> resolver.openInputStream(uri))
        : null;
  }

  public static InputStream openInputStream(ContentResolver resolver, Uri uri)
      throws FileNotFoundException {
    File copy = copyOf(resolver, uri);
    return copy != null ? new FileInputStream(copy) : resolver.openInputStream(uri);
  }

  public static ParcelFileDescriptor openFileDescriptor(
      ContentResolver resolver, Uri uri, String mode) throws FileNotFoundException {
    return openFileDescriptor(resolver, uri, mode, null);
  }

  public static ParcelFileDescriptor openFileDescriptor(
      ContentResolver resolver, Uri uri, String mode, CancellationSignal cancel)
      throws FileNotFoundException {
    File file = standIn(resolver, uri, mode);
    return file == null
        ? resolver.openFileDescriptor(uri, mode, cancel)
        : ParcelFileDescriptor.open(file, ParcelFileDescriptor.parseMode(mode));
  }

  public static AssetFileDescriptor openAssetFileDescriptor(
      ContentResolver resolver, Uri uri, String mode) throws FileNotFoundException {
    return openAssetFileDescriptor(resolver, uri, mode, null);
  }

  public static AssetFileDescriptor openAssetFileDescriptor(
      ContentResolver resolver, Uri uri, String mode, CancellationSignal cancel)
      throws FileNotFoundException {
    File file = standIn(resolver, uri, mode);
    return file == null
        ? resolver.openAssetFileDescriptor(uri, mode, cancel)
        : new AssetFileDescriptor(
            ParcelFileDescriptor.open(file, ParcelFileDescriptor.parseMode(mode)),
            0,
            file.length());
  }

  private static File standIn(ContentResolver resolver, Uri uri, String mode) {
    if (mode.equals("r")) {
      return copyOf(resolver, uri);
    }
    if (uri != null && ContentResolver.SCHEME_FILE.equals(uri.getScheme())) {
      File file = new File(String.valueOf(uri.getPath()));
      return Overlay.covers(file) ? Overlay.toChange(file) : null;
    }
    return isForeign(uri) && !mayWrite() ? SharedFiles.scratch() : null;
  }

  public static OutputStream openOutputStream(ContentResolver resolver, Uri uri)
      throws FileNotFoundException {
    return openOutputStream(resolver, uri, "w");
  }

  public static OutputStream openOutputStream(ContentResolver resolver, Uri uri, String mode)
      throws FileNotFoundException {
    File file = standIn(resolver, uri, "w");
    return file != null
        ? new FileOutputStream(file, mode.contains("a"))
        : resolver.openOutputStream(uri, mode);
  }

  private static boolean mayWrite() {
    return Reach.APPS.isGranted() && !Session.mode.followsValues();
  }

  private static Object write(String question, Answers.Source real, Object nothing) {
    Answers.Source withheld = () -> nothing;
    return Answers.ask(question, mayWrite() ? real : withheld, withheld);
  }

  public static Uri insert(ContentResolver resolver, Uri uri, ContentValues values) {
    return isForeign(uri)
        ? inserted(uri, () -> resolver.insert(uri, values))
        : resolver.insert(uri, values);
  }

  public static Uri insert(ContentResolver resolver, Uri uri, ContentValues values, Bundle extras) {
    return isForeign(uri)
        ? inserted(uri, () -> resolver.insert(uri, values, extras))
        : resolver.insert(uri, values, extras);
  }

  private static Uri inserted(Uri uri, Answers.Source insert) {
    Answers.Source real = () -> java.util.Objects.toString(insert.get(), null);
    return IntentForm.uri((String) write("insert into " + uri, real, null));
  }

  public static int bulkInsert(ContentResolver resolver, Uri uri, ContentValues[] values) {
    return isForeign(uri)
        ? count("insert all into " + uri, () -> resolver.bulkInsert(uri, values))
        : resolver.bulkInsert(uri, values);
  }

  public static int update(
      ContentResolver resolver, Uri uri, ContentValues values, String where, String[] args) {
    return isForeign(uri)
        ? count("update " + uri, () -> resolver.update(uri, values, where, args))
        : resolver.update(uri, values, where, args);
  }

  public static int delete(ContentResolver resolver, Uri uri, String where, String[] args) {
    return isForeign(uri)
        ? count("delete from " + uri, () -> resolver.delete(uri, where, args))
        : resolver.delete(uri, where, args);
  }

  public static int update(ContentResolver resolver, Uri uri, ContentValues values, Bundle extras) {
    return isForeign(uri)
        ? count("update " + uri, () -> resolver.update(uri, values, extras))
        : resolver.update(uri, values, extras);
  }

  public static int delete(ContentResolver resolver, Uri uri, Bundle extras) {
    return isForeign(uri)
        ? count("delete from " + uri, () -> resolver.delete(uri, extras))
        : resolver.delete(uri, extras);
  }

  public static ContentProviderResult[] applyBatch(
      ContentResolver resolver, String authority, ArrayList<ContentProviderOperation> batch)
      throws RemoteException, OperationApplicationException {
    if (!isForeign(Uri.parse("content://" + authority))) {
      return resolver.applyBatch(authority, batch);
    }
    Answers.Source real = () -> Forms.toValue(resolver.applyBatch(authority, batch));
    Object results = write("apply a batch to " + authority, real, null);
    return results == null
        ? new ContentProviderResult[0]
        : (ContentProviderResult[]) Forms.toObject(results);
  }

  private static int count(String question, Answers.Source real) {
    return ((Number) write(question, real, 0)).intValue();
  }
}
