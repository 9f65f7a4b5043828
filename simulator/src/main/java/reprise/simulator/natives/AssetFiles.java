package reprise.simulator.natives;

import android.app.ActivityThread;
import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import android.net.Uri;
import android.os.ParcelFileDescriptor;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import reprise.simulator.link.Replaces;

/**
 * Opens an asset as a descriptor, which the host's native library cannot, by unpacking it first.
 */
@Replaces("android.content.res.AssetManager")
public final class AssetFiles {
  private AssetFiles() {}

  public static AssetFileDescriptor openFd(AssetManager assets, String name) throws IOException {
    return openNonAssetFd(assets, 0, "assets/" + name);
  }

  public static AssetFileDescriptor openNonAssetFd(AssetManager assets, int cookie, String name)
      throws IOException {
    File folder = new File("/data/user/0/" + ActivityThread.currentPackageName(), "code_cache");
    File file = new File(folder, "asset-" + cookie + "-" + Uri.encode(name));
    synchronized (AssetFiles.class) {
      if (!file.exists()) {
        folder.mkdirs();
        try (InputStream in = assets.openNonAsset(cookie, name);
            OutputStream out = new FileOutputStream(file)) {
          in.transferTo(out);
        }
      }
    }
    return new AssetFileDescriptor(
        ParcelFileDescriptor.open(file, ParcelFileDescriptor.MODE_READ_ONLY), 0, file.length());
  }
}
