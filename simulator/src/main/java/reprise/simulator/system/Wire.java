package reprise.simulator.system;

import android.os.Parcel;
import android.os.Parcelable;
import reprise.simulator.link.Members;

/** Copies what crosses between app and system, as Binder does, so that they share no objects. */
final class Wire {
  private Wire() {}

  static <T extends Parcelable> T copy(T value) {
    if (value == null) {
      return null;
    }
    Parcel parcel = Parcel.obtain();
    try {
      value.writeToParcel(parcel, 0);
      parcel.setDataPosition(0);
      return Members.<Parcelable.Creator<T>>get(value.getClass(), "CREATOR")
          .createFromParcel(parcel);
    } finally {
      parcel.recycle();
    }
  }
}
