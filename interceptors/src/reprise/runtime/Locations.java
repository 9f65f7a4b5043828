package reprise.runtime;

import android.location.Location;
import android.os.Build;
import android.os.Bundle;

/** The form of a location. A field that the fix lacks is left out. */
@SuppressWarnings("deprecation")
final class Locations {
  static final String TYPE = "Location";

  private Locations() {}

  static Struct toValue(Location fix, int depth) throws Forms.Unknown {
    Struct struct = new Struct(TYPE).with("provider", fix.getProvider());
    struct.with("latitude", fix.getLatitude()).with("longitude", fix.getLongitude());
    struct.with("time", fix.getTime()).with("elapsed", fix.getElapsedRealtimeNanos());
    put(struct, "altitude", fix.hasAltitude(), fix.getAltitude());
    put(struct, "speed", fix.hasSpeed(), fix.getSpeed());
    put(struct, "bearing", fix.hasBearing(), fix.getBearing());
    put(struct, "accuracy", fix.hasAccuracy(), fix.getAccuracy());
    if (Build.VERSION.SDK_INT >= 26) {
      put(struct, "verticalAccuracy", fix.hasVerticalAccuracy(), fix.getVerticalAccuracyMeters());
      put(struct, "speedAccuracy", fix.hasSpeedAccuracy(), fix.getSpeedAccuracyMetersPerSecond());
      put(struct, "bearingAccuracy", fix.hasBearingAccuracy(), fix.getBearingAccuracyDegrees());
    }
    if (Build.VERSION.SDK_INT >= 34) {
      put(
          struct,
          "seaAltitude",
          fix.hasMslAltitude(),
          fix.hasMslAltitude() ? fix.getMslAltitudeMeters() : 0);
    }
    if (fix.isFromMockProvider()) {
      struct.with("mock", true);
    }
    return fix.getExtras() == null
        ? struct
        : struct.with("extras", Forms.toValue(fix.getExtras(), depth));
  }

  private static void put(Struct struct, String key, boolean present, double value) {
    if (present) {
      struct.with(key, value);
    }
  }

  static Location toLocation(Struct struct) {
    Location fix = new Location(struct.text("provider"));
    fix.setLatitude(struct.number("latitude").doubleValue());
    fix.setLongitude(struct.number("longitude").doubleValue());
    fix.setTime(struct.number("time").longValue());
    fix.setElapsedRealtimeNanos(struct.number("elapsed").longValue());
    fix.setExtras((Bundle) Forms.toObject(struct.get("extras")));
    if (struct.get("altitude") != null) {
      fix.setAltitude(struct.number("altitude").doubleValue());
    }
    if (struct.get("speed") != null) {
      fix.setSpeed(struct.real("speed"));
    }
    if (struct.get("bearing") != null) {
      fix.setBearing(struct.real("bearing"));
    }
    if (struct.get("accuracy") != null) {
      fix.setAccuracy(struct.real("accuracy"));
    }
    if (Build.VERSION.SDK_INT >= 26) {
      if (struct.get("verticalAccuracy") != null) {
        fix.setVerticalAccuracyMeters(struct.real("verticalAccuracy"));
      }
      if (struct.get("speedAccuracy") != null) {
        fix.setSpeedAccuracyMetersPerSecond(struct.real("speedAccuracy"));
      }
      if (struct.get("bearingAccuracy") != null) {
        fix.setBearingAccuracyDegrees(struct.real("bearingAccuracy"));
      }
    }
    if (Build.VERSION.SDK_INT >= 34 && struct.get("seaAltitude") != null) {
      fix.setMslAltitudeMeters(struct.number("seaAltitude").doubleValue());
    }
    if (struct.get("mock") != null) {
      Hidden.markAsMock(fix);
    }
    return fix;
  }
}
