package reprise.runtime;

import android.app.PendingIntent;
import android.content.Intent;
import android.location.Location;
import android.location.LocationListener;
import android.location.LocationManager;
import android.location.LocationRequest;
import android.os.Bundle;
import android.os.CancellationSignal;
import android.os.Looper;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The requests for fixes that name an executor or a pending intent.
 *
 * <p>Either would take fixes to the app without an upcall, so the platform is given a {@link Relay}
 * instead. During a run, a pending intent therefore gets fixes only while the process lives.
 */
@SuppressWarnings("deprecation")
public final class LocationRequests {
  private static final IdentityTable<LocationListener> BY_LISTENER = new IdentityTable<>();
  private static final ConcurrentHashMap<PendingIntent, LocationListener> BY_INTENT =
      new ConcurrentHashMap<>();

  private LocationRequests() {}

  private interface Request<T> {
    void make(Executor executor, T listener);
  }

  private interface Subscription {
    void make(LocationListener listener, Looper looper);
  }

  public static void requestLocationUpdates(
      int site,
      LocationManager from,
      String provider,
      long time,
      float metres,
      Executor executor,
      LocationListener listener)
      throws Throwable {
    listen(
        site,
        from,
        executor,
        listener,
        (on, to) -> from.requestLocationUpdates(provider, time, metres, on, to));
  }

  public static void requestLocationUpdates(
      int site,
      LocationManager from,
      long time,
      float metres,
      android.location.Criteria criteria,
      Executor executor,
      LocationListener listener)
      throws Throwable {
    listen(
        site,
        from,
        executor,
        listener,
        (on, to) -> from.requestLocationUpdates(time, metres, criteria, on, to));
  }

  public static void requestLocationUpdates(
      int site,
      LocationManager from,
      String provider,
      LocationRequest request,
      Executor executor,
      LocationListener listener)
      throws Throwable {
    listen(
        site,
        from,
        executor,
        listener,
        (on, to) -> from.requestLocationUpdates(provider, request, on, to));
  }

  public static void getCurrentLocation(
      int site,
      LocationManager from,
      String provider,
      CancellationSignal signal,
      Executor executor,
      Consumer<Location> consumer)
      throws Throwable {
    once(site, executor, consumer, (on, to) -> from.getCurrentLocation(provider, signal, on, to));
  }

  public static void getCurrentLocation(
      int site,
      LocationManager from,
      String provider,
      LocationRequest request,
      CancellationSignal signal,
      Executor executor,
      Consumer<Location> consumer)
      throws Throwable {
    once(
        site,
        executor,
        consumer,
        (on, to) -> from.getCurrentLocation(provider, request, signal, on, to));
  }

  public static void requestLocationUpdates(
      int site,
      LocationManager from,
      String provider,
      long time,
      float metres,
      PendingIntent intent)
      throws Throwable {
    if (!send(
        site,
        from,
        intent,
        (to, on) -> from.requestLocationUpdates(provider, time, metres, to, on))) {
      from.requestLocationUpdates(provider, time, metres, intent);
    }
  }

  public static void requestLocationUpdates(
      int site,
      LocationManager from,
      long time,
      float metres,
      android.location.Criteria criteria,
      PendingIntent intent)
      throws Throwable {
    if (!send(
        site,
        from,
        intent,
        (to, on) -> from.requestLocationUpdates(time, metres, criteria, to, on))) {
      from.requestLocationUpdates(time, metres, criteria, intent);
    }
  }

  public static void requestLocationUpdates(
      int site,
      LocationManager from,
      String provider,
      LocationRequest request,
      PendingIntent intent)
      throws Throwable {
    if (!send(
        site,
        from,
        intent,
        (to, on) -> from.requestLocationUpdates(provider, request, Relay.DIRECT, to))) {
      from.requestLocationUpdates(provider, request, intent);
    }
  }

  public static void requestSingleUpdate(
      int site, LocationManager from, String provider, PendingIntent intent) throws Throwable {
    if (!send(site, from, intent, (to, on) -> from.requestSingleUpdate(provider, to, on))) {
      from.requestSingleUpdate(provider, intent);
    }
  }

  public static void requestSingleUpdate(
      int site, LocationManager from, android.location.Criteria criteria, PendingIntent intent)
      throws Throwable {
    if (!send(site, from, intent, (to, on) -> from.requestSingleUpdate(criteria, to, on))) {
      from.requestSingleUpdate(criteria, intent);
    }
  }

  public static void removeUpdates(int site, LocationManager from, LocationListener listener)
      throws Throwable {
    LocationListener relay = listener == null ? null : BY_LISTENER.get(listener);
    if (relay != null) {
      BY_LISTENER.put(listener, null);
    }
    remove(site, from, listener, relay, () -> from.removeUpdates(listener));
  }

  public static void removeUpdates(int site, LocationManager from, PendingIntent intent)
      throws Throwable {
    LocationListener relay = intent == null ? null : BY_INTENT.remove(intent);
    remove(site, from, intent, relay, () -> from.removeUpdates(intent));
  }

  private static void remove(
      int site, LocationManager from, Object given, LocationListener relay, Runnable removal)
      throws Throwable {
    downcall(
        site,
        "Ull:V",
        new Object[] {from, given, relay},
        () -> {
          removal.run();
          if (relay != null) {
            from.removeUpdates(relay);
          }
        });
  }

  private static void listen(
      int site,
      LocationManager from,
      Executor executor,
      LocationListener listener,
      Request<LocationListener> request)
      throws Throwable {
    if (Strand.observed() == null || executor == null || listener == null) {
      request.make(executor, listener);
      return;
    }
    if (BY_LISTENER.get(listener) == null) {
      BY_LISTENER.put(listener, Relay.to(site, LocationListener.class, executor, listener));
    }
    LocationListener relay = BY_LISTENER.get(listener);
    downcall(site, "-l:V", new Object[] {from, relay}, () -> request.make(Relay.DIRECT, relay));
  }

  @SuppressWarnings("unchecked")
  private static void once(
      int site, Executor executor, Consumer<Location> consumer, Request<Consumer<Location>> request)
      throws Throwable {
    if (Strand.observed() == null || executor == null || consumer == null) {
      request.make(executor, consumer);
      return;
    }
    Consumer<Location> relay = Relay.to(site, Consumer.class, executor, consumer);
    downcall(site, "-l:V", new Object[] {null, relay}, () -> request.make(Relay.DIRECT, relay));
  }

  /** False if the call is not being recorded, and is to be made as it stands. */
  private static boolean send(
      int site, LocationManager from, PendingIntent intent, Subscription subscription)
      throws Throwable {
    if (Strand.observed() == null || intent == null) {
      return false;
    }
    BY_INTENT.putIfAbsent(
        intent, Relay.to(site, LocationListener.class, Relay.DIRECT, new Sender(intent)));
    LocationListener relay = BY_INTENT.get(intent);
    Runnable request = () -> subscription.make(relay, Looper.getMainLooper());
    downcall(site, "-l:V", new Object[] {from, relay}, request);
    return true;
  }

  private static void downcall(int site, String shape, Object[] args, Runnable real)
      throws Throwable {
    Downcall.make(site, shape, args, java.util.concurrent.Executors.callable(real));
  }

  /** Sends a pending intent with the extras that the platform would give it. */
  private static final class Sender implements LocationListener {
    private final PendingIntent intent;

    Sender(PendingIntent intent) {
      this.intent = intent;
    }

    @Override
    public void onLocationChanged(Location fix) {
      send(new Intent().putExtra(LocationManager.KEY_LOCATION_CHANGED, fix));
    }

    @Override
    public void onProviderEnabled(String provider) {
      send(new Intent().putExtra(LocationManager.KEY_PROVIDER_ENABLED, true));
    }

    @Override
    public void onProviderDisabled(String provider) {
      send(new Intent().putExtra(LocationManager.KEY_PROVIDER_ENABLED, false));
    }

    @Override
    public void onStatusChanged(String provider, int status, Bundle extras) {
      send(new Intent().putExtra(LocationManager.KEY_STATUS_CHANGED, status));
    }

    private void send(Intent extras) {
      try {
        intent.send(Hidden.application(), 0, extras);
      } catch (PendingIntent.CanceledException cancelled) {
        android.util.Log.d("Reprise", "a fix was for a pending intent that is cancelled");
      }
    }
  }
}
