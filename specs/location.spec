import android.location.Location;
import android.location.LocationListener;
import android.location.LocationManager;

[Location]
[downcall] Location LocationManager.getLastKnownLocation(String);
[downcall] boolean LocationManager.isProviderEnabled(String);
[downcall] boolean LocationManager.isLocationEnabled();
[downcall] String LocationManager.getBestProvider(...);
[downcall] java.util.List LocationManager.getProviders(...);
[downcall] java.util.List LocationManager.getAllProviders();
[downcall] void LocationManager.requestLocationUpdates(...);
[downcall] void LocationManager.requestSingleUpdate(...);
[downcall] void LocationManager.removeUpdates(...);

[upcall] void LocationListener.onLocationChanged(Location);
[upcall] void LocationListener.onLocationChanged(java.util.List);
[upcall] void LocationListener.onProviderEnabled(String);
[upcall] void LocationListener.onProviderDisabled(String);
[upcall] void LocationListener.onStatusChanged(String, int, android.os.Bundle);
