package reprise.simulator.natives;

import android.graphics.Bitmap;
import android.os.Build;
import android.os.Parcel;
import reprise.simulator.link.NativeClasses;
import reprise.simulator.link.Original;
import reprise.simulator.link.Replaces;

/** Writes bitmaps to parcels as plain pixels, since the host's native library has no parcels. */
public final class BitmapParcels {
  private BitmapParcels() {}

  @Replaces("android.graphics.Bitmap")
  public static void writeToParcel(Bitmap bitmap, Parcel parcel) {
    int width = bitmap.getWidth();
    int[] pixels = new int[width * bitmap.getHeight()];
    bitmap.getPixels(pixels, 0, width, 0, 0, width, bitmap.getHeight());
    parcel.writeInt(width);
    parcel.writeInt(bitmap.getDensity());
    parcel.writeIntArray(pixels);
  }

  /** Bitmap's anonymous {@code CREATOR}. On older levels its shadow does both halves. */
  @Replaces({"android.graphics.Bitmap$1", "android.graphics.Bitmap$2"})
  public static Bitmap createFromParcel(Object creator, Parcel parcel) {
    if (Build.VERSION.SDK_INT < NativeClasses.FIRST_API_WITH_LIBRARY) {
      return Original.call(creator, "createFromParcel", parcel);
    }
    int width = parcel.readInt();
    int density = parcel.readInt();
    int[] pixels = parcel.createIntArray();
    Bitmap bitmap =
        Bitmap.createBitmap(pixels, width, pixels.length / width, Bitmap.Config.ARGB_8888);
    bitmap.setDensity(density);
    return bitmap;
  }
}
