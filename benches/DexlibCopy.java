import com.android.tools.smali.dexlib2.DexFileFactory;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedDexFile;
import com.android.tools.smali.dexlib2.iface.MultiDexContainer;
import com.android.tools.smali.dexlib2.writer.pool.DexPool;
import java.io.File;
import java.io.IOException;

/** Usage: DexlibCopy APK FOLDER. Reads each DEX file with dexlib2, and writes it back unchanged. */
public final class DexlibCopy {
  private DexlibCopy() {}

  /** Copies the files one after the other, as dexlib2's users do. */
  public static void main(String[] arguments) throws IOException {
    MultiDexContainer<? extends DexBackedDexFile> apk =
        DexFileFactory.loadDexContainer(new File(arguments[0]), null);
    for (String name : apk.getDexEntryNames()) {
      if (name.matches("classes\\d*\\.dex")) {
        DexPool.writeTo(new File(arguments[1], name).getPath(), apk.getEntry(name).getDexFile());
      }
    }
  }
}
