import android.location.GnssStatus;
import android.location.Location;
import android.location.LocationListener;
import android.location.LocationManager;
import com.google.android.gms.location.FusedLocationProviderClient;
import com.google.android.gms.location.LocationCallback;
import java.util.List;

[Location]
[downcall] Location LocationManager.getLastKnownLocation(String);
[downcall] boolean LocationManager.isProviderEnabled(String);
[downcall] boolean LocationManager.isLocationEnabled();
[downcall] boolean LocationManager.hasProvider(String);
[downcall] String LocationManager.getBestProvider(...);
[downcall] List LocationManager.getProviders(...);
[downcall] List LocationManager.getAllProviders();

# The hooks take the overloads with an executor or a pending intent.
[hook LocationRequests] void LocationManager.requestLocationUpdates(...);
[hook LocationRequests] void LocationManager.requestSingleUpdate(...);
[hook LocationRequests] void LocationManager.getCurrentLocation(...);
[hook LocationRequests] void LocationManager.removeUpdates(...);
[downcall] void LocationManager.requestLocationUpdates(...);
[downcall] void LocationManager.requestSingleUpdate(...);
[downcall] void LocationManager.requestFlush(String, LocationListener, int);

[upcall] void LocationListener.onLocationChanged(Location);
[upcall] void LocationListener.onLocationChanged(List);
[upcall] void LocationListener.onFlushComplete(int);
[upcall] void LocationListener.onProviderEnabled(String);
[upcall] void LocationListener.onProviderDisabled(String);
[upcall] void LocationListener.onStatusChanged(String, int, android.os.Bundle);

# Satellites.
[downcall] boolean LocationManager.registerGnssStatusCallback(GnssStatus.Callback);
[downcall] boolean LocationManager.registerGnssStatusCallback(GnssStatus.Callback, android.os.Handler);
[downcall] void LocationManager.unregisterGnssStatusCallback(GnssStatus.Callback);
[upcall] void GnssStatus.Callback.onStarted();
[upcall] void GnssStatus.Callback.onStopped();
[upcall] void GnssStatus.Callback.onFirstFix(int);
[upcall] void GnssStatus.Callback.onSatelliteStatusChanged(GnssStatus);
[downcall] boolean LocationManager.addGpsStatusListener(android.location.GpsStatus.Listener);
[downcall] void LocationManager.removeGpsStatusListener(android.location.GpsStatus.Listener);
[upcall] void android.location.GpsStatus.Listener.onGpsStatusChanged(int);

# Addresses.
[downcall] static boolean android.location.Geocoder.isPresent();
[downcall] List android.location.Geocoder.getFromLocation(...);
[downcall] List android.location.Geocoder.getFromLocationName(...);

# The fused provider of Play services, where R8 has left its names.
[downcall] * FusedLocationProviderClient.getLastLocation(...);
[downcall] * FusedLocationProviderClient.getCurrentLocation(...);
[downcall] * FusedLocationProviderClient.getLocationAvailability();
[downcall] * FusedLocationProviderClient.requestLocationUpdates(com.google.android.gms.location.LocationRequest, LocationCallback, android.os.Looper);
[downcall] * FusedLocationProviderClient.removeLocationUpdates(LocationCallback);
[upcall] void LocationCallback.onLocationResult(...);
[upcall] void LocationCallback.onLocationAvailability(...);
