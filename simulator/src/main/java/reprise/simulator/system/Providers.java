package reprise.simulator.system;

import android.app.ContentProviderHolder;
import android.content.ContentUris;
import android.content.IContentProvider;
import android.content.pm.ProviderInfo;
import android.database.Cursor;
import android.database.IContentObserver;
import android.database.MatrixCursor;
import android.net.Uri;
import android.os.Bundle;
import android.os.RemoteCallback;
import android.provider.BaseColumns;
import android.provider.Settings;
import java.io.FileNotFoundException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import reprise.simulator.link.Members;

/** Finds content providers, and tells observers of changes. The app's own are local to it. */
final class Providers {
  private record Observation(Uri uri, boolean descendants, IContentObserver observer) {}

  private static final Set<String> EMPTY =
      Set.of(
          "media",
          "contacts",
          "com.android.contacts",
          "call_log",
          "sms",
          "mms",
          "mms-sms",
          "telephony",
          "com.android.calendar",
          "downloads",
          "user_dictionary",
          "com.android.blockednumber",
          "browser");

  private final List<Observation> observations = new ArrayList<>();
  private final SettingsProvider settings = new SettingsProvider();
  private final Packages packages;
  private final Client client;

  Providers(Packages packages, Client client) {
    this.packages = packages;
    this.client = client;
  }

  void processDied() {
    observations.clear();
  }

  public ContentProviderHolder getContentProvider(Call call) {
    String authority = call.last(String.class, 0);
    ProviderInfo own = packages.resolveContentProvider(authority);
    if (own != null) {
      // A holder with no provider asks the app to create it.
      return new ContentProviderHolder(own);
    }
    Object provider =
        switch (authority) {
          case Settings.AUTHORITY -> settings;
          case PickedFiles.AUTHORITY -> new PickedFiles();
          default -> EMPTY.contains(authority) ? new EmptyProvider() : null;
        };
    if (provider == null) {
      return null;
    }
    ProviderInfo info = new ProviderInfo();
    info.authority = info.name = authority;
    info.packageName = OtherApps.PACKAGE;
    info.applicationInfo = OtherApps.application(OtherApps.PACKAGE);
    ContentProviderHolder holder = new ContentProviderHolder(info);
    holder.provider = Endpoint.of(IContentProvider.class, provider);
    holder.noReleaseNeeded = true;
    return holder;
  }

  public void registerContentObserver(Uri uri, boolean descendants, IContentObserver observer) {
    observations.add(new Observation(uri, descendants, observer));
  }

  public void unregisterContentObserver(IContentObserver observer) {
    observations.removeIf(observation -> observation.observer == observer);
  }

  public void notifyChange(Uri one, Uri[] several, IContentObserver origin, boolean toOrigin) {
    for (Uri uri : several == null ? new Uri[] {one} : several) {
      for (Observation each : observations) {
        boolean concerned = within(each.uri, uri) || (each.descendants && within(uri, each.uri));
        boolean self = each.observer == origin;
        if (concerned && (!self || toOrigin)) {
          client.send(() -> Members.call(each.observer, "onChange", self, uri));
        }
      }
    }
  }

  private static boolean within(Uri inner, Uri outer) {
    List<String> path = inner.getPathSegments();
    List<String> prefix = outer.getPathSegments();
    return Objects.equals(inner.getAuthority(), outer.getAuthority())
        && path.size() >= prefix.size()
        && path.subList(0, prefix.size()).equals(prefix);
  }

  /** A system provider with no rows, which accepts inserts and keeps none. */
  private static final class EmptyProvider {
    private final Map<String, Long> threads = new HashMap<>();
    private long lastId;

    public Cursor query(Uri uri, String[] projection) {
      if ("fs_id".equals(uri.getLastPathSegment())) {
        // Not a table: the media store answers with the id of the storage volume.
        MatrixCursor volume = new MatrixCursor(new String[] {"fsid"});
        volume.addRow(List.of(1));
        return volume;
      }
      if ("threadID".equals(uri.getLastPathSegment())) {
        // Nor is this: the message store answers with the recipients' thread, which it may create.
        MatrixCursor thread = new MatrixCursor(new String[] {BaseColumns._ID});
        thread.addRow(List.of(threads.computeIfAbsent(uri.getQuery(), recipients -> ++lastId)));
        return thread;
      }
      String[] columns = projection == null ? new String[] {BaseColumns._ID} : projection.clone();
      boolean counting =
          Arrays.stream(columns).anyMatch(column -> column.matches("(?i)count\\(.*"));
      Arrays.setAll(columns, i -> columns[i].replaceFirst("(?i).* AS |^\\w+\\.", ""));
      MatrixCursor cursor = new MatrixCursor(columns);
      if (counting) {
        cursor.addRow(Collections.nCopies(columns.length, 0));
      }
      return cursor;
    }

    public Uri insert(Uri uri) {
      return ContentUris.withAppendedId(uri, ++lastId);
    }

    public Bundle call() {
      return new Bundle();
    }

    public void getTypeAsync(RemoteCallback callback) {
      callback.sendResult(new Bundle());
    }

    public Object openTypedAssetFile(Uri uri) throws FileNotFoundException {
      throw new FileNotFoundException("No item at " + uri);
    }

    public Object openAssetFile(Uri uri) throws FileNotFoundException {
      return openTypedAssetFile(uri);
    }
  }
}
