package reprise.simulator.hardware;

import android.Manifest;
import android.app.PendingIntent;
import android.content.Intent;
import android.location.Criteria;
import android.location.ILocationListener;
import android.location.Location;
import android.location.LocationManager;
import android.location.LocationRequest;
import android.os.Build;
import android.os.IInterface;
import android.os.SystemClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import reprise.simulator.link.Members;
import reprise.simulator.system.Call;
import reprise.simulator.system.Phone;

/**
 * The location service, beneath the framework's own {@code LocationManager}.
 *
 * <p>There is no fix until the host gives one, and then every provider reports it. A request's
 * least distance and number of updates are kept to. Its interval is not: the host sets the pace.
 * The public methods, but for the first two, answer {@code ILocationManager}.
 */
public final class Locations {
  private static final List<String> PROVIDERS =
      Build.VERSION.SDK_INT >= 31
          ? List.of("passive", "network", "fused", "gps")
          : List.of("passive", "network", "gps");

  private static final class Subscription {
    Object key;
    String provider;
    Consumer<Location> receiver;
    float leastMetres;
    int updatesLeft;
    Location last;
  }

  private final Phone phone;
  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private volatile Location latest;

  /** Makes the service, for the phone to publish. */
  public Locations(Phone phone) {
    this.phone = phone;
  }

  /** Reports a fix, with its time set to now. */
  public void report(Location fix) {
    fix.setTime(System.currentTimeMillis());
    fix.setElapsedRealtimeNanos(SystemClock.elapsedRealtimeNanos());
    latest = fix;
    for (Subscription each : subscriptions) {
      if (each.last == null || each.last.distanceTo(fix) >= each.leastMetres) {
        deliver(each, fix);
      }
    }
  }

  /** Drops the listeners of a process that has died. Pending intents outlive it. */
  public void processDied() {
    subscriptions.removeIf(each -> !(each.key instanceof PendingIntent));
  }

  public void registerLocationListener(
      String provider, LocationRequest request, ILocationListener listener) {
    subscribe(
        listener.asBinder(),
        provider,
        request,
        fix -> Members.call(listener, "onLocationChanged", fix, new ArrayList<>(List.of(fix))));
  }

  public void registerLocationPendingIntent(
      String provider, LocationRequest request, PendingIntent intent) {
    subscribe(intent, provider, request, fix -> send(intent, fix));
  }

  /** Before API 31. */
  public void requestLocationUpdates(
      LocationRequest request, ILocationListener listener, PendingIntent intent) {
    String provider = Members.get(request, "mProvider");
    if (listener != null) {
      registerLocationListener(provider, request, listener);
    } else {
      registerLocationPendingIntent(provider, request, intent);
    }
  }

  public void getCurrentLocation(String provider, LocationRequest request, Call call) {
    IInterface callback =
        (IInterface) call.get(Members.type("android.location.ILocationCallback"), 0);
    Subscription once =
        subscribe(callback, provider, request, fix -> Members.call(callback, "onLocation", fix));
    once.updatesLeft = 1;
    if (latest != null) {
      deliver(once, latest);
    }
  }

  public void unregisterLocationListener(ILocationListener listener) {
    subscriptions.removeIf(each -> each.key == listener.asBinder());
  }

  public void unregisterLocationPendingIntent(PendingIntent intent) {
    subscriptions.removeIf(each -> each.key.equals(intent));
  }

  /** Before API 31. */
  public void removeUpdates(ILocationListener listener, PendingIntent intent) {
    if (listener != null) {
      unregisterLocationListener(listener);
    } else {
      unregisterLocationPendingIntent(intent);
    }
  }

  public Location getLastLocation(String name, LocationRequest oldRequest) {
    String provider = oldRequest == null ? name : Members.get(oldRequest, "mProvider");
    requirePermission(provider);
    return latest == null || !exists(provider) ? null : from(provider, latest);
  }

  public boolean hasProvider(String provider) {
    return PROVIDERS.contains(provider);
  }

  public boolean isProviderEnabled(String provider) {
    return hasProvider(provider);
  }

  public boolean isLocationEnabled() {
    return true;
  }

  public boolean providerMeetsCriteria() {
    return true;
  }

  public List<String> getAllProviders() {
    return new ArrayList<>(PROVIDERS);
  }

  public List<String> getProviders() {
    return hasPermission() ? getAllProviders() : new ArrayList<>();
  }

  public String getBestProvider() {
    return hasPermission() ? LocationManager.GPS_PROVIDER : null;
  }

  public Object getProviderProperties(String provider, Call call) {
    boolean gps = provider.equals(LocationManager.GPS_PROVIDER);
    int power = gps ? Criteria.POWER_HIGH : Criteria.POWER_LOW;
    int accuracy = gps ? Criteria.ACCURACY_FINE : Criteria.ACCURACY_COARSE;
    Object[] properties = {!gps, gps, false, false, true, true, true, power, accuracy};
    return hasProvider(provider) ? Members.make(call.type().returnType(), properties) : null;
  }

  public boolean registerGnssStatusCallback() {
    return true;
  }

  private Subscription subscribe(
      Object key, String provider, LocationRequest request, Consumer<Location> receiver) {
    requirePermission(provider);
    if (!exists(provider)) {
      throw new IllegalArgumentException("provider \"" + provider + "\" does not exist");
    }
    boolean old = Build.VERSION.SDK_INT < 31;
    Subscription added = new Subscription();
    added.key = key;
    added.provider = provider;
    added.receiver = receiver;
    added.updatesLeft = Members.<Integer>get(request, old ? "mNumUpdates" : "mMaxUpdates");
    added.leastMetres =
        Members.<Float>get(request, old ? "mSmallestDisplacement" : "mMinUpdateDistanceMeters");
    subscriptions.removeIf(each -> each.key.equals(key) && each.provider.equals(provider));
    subscriptions.add(added);
    return added;
  }

  private void deliver(Subscription subscription, Location fix) {
    subscription.last = fix;
    if (--subscription.updatesLeft <= 0) {
      subscriptions.remove(subscription);
    }
    Location copy = from(subscription.provider, fix);
    if (subscription.key instanceof PendingIntent) {
      subscription.receiver.accept(copy);
    } else {
      phone.binder(() -> subscription.receiver.accept(copy));
    }
  }

  private void send(PendingIntent intent, Location fix) {
    Intent fillIn = new Intent().putExtra(LocationManager.KEY_LOCATION_CHANGED, fix);
    if (!phone.send(intent, fillIn)) {
      unregisterLocationPendingIntent(intent);
    }
  }

  /** Requests by criteria go to the fused provider, even where it is not listed. */
  private boolean exists(String provider) {
    return hasProvider(provider) || "fused".equals(provider);
  }

  private boolean hasPermission() {
    return phone.granted(Manifest.permission.ACCESS_FINE_LOCATION)
        || phone.granted(Manifest.permission.ACCESS_COARSE_LOCATION);
  }

  private void requirePermission(String provider) {
    if (!hasPermission()) {
      throw new SecurityException(
          "\"" + provider + "\" location provider requires ACCESS_FINE_LOCATION permission.");
    }
  }

  private static Location from(String provider, Location fix) {
    Location copy = new Location(fix);
    copy.setProvider(provider.equals("passive") ? LocationManager.GPS_PROVIDER : provider);
    return copy;
  }
}
