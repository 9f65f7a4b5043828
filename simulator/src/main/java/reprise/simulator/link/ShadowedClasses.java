package reprise.simulator.link;

import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.robolectric.internal.bytecode.ClassDetails;
import org.robolectric.internal.bytecode.ClassInstrumentor;
import org.robolectric.internal.bytecode.ClassNodeProvider;
import org.robolectric.internal.bytecode.InstrumentationConfiguration;

/**
 * Hands the native layer of an API level below 35 to Robolectric's shadows.
 *
 * <p>Those levels come with no native library of their own. The shadows adapt their graphics and
 * SQLite to a later one, and read resources in Java. No other class is shadowed.
 */
final class ShadowedClasses extends ClassNodeProvider {
  private static final Pattern ALSO =
      Pattern.compile(
          "android/view/(RenderNode|RenderNodeAnimator|DisplayListCanvas|RecordingCanvas)"
              + "|android/text/(MeasuredParagraph|StaticLayout|Hyphenator)"
              + "|android/content/res/AssetManager\\$AssetInputStream|dalvik/system/VMRuntime"
              + "|libcore/icu/(ICU|LocaleData)"
              + "|com/android/internal/view/animation/NativeInterpolatorFactoryHelper");

  private final ClassInstrumentor instrumentor = new ClassInstrumentor();
  private final InstrumentationConfiguration configuration =
      InstrumentationConfiguration.newBuilder().build();
  private final ZipFile android;

  ShadowedClasses(ZipFile android) {
    this.android = android;
  }

  boolean include(ClassNode type) {
    boolean hasNatives =
        type.methods.stream().anyMatch(method -> (method.access & Opcodes.ACC_NATIVE) != 0);
    boolean replaced = type.name.equals("libcore/util/NativeAllocationRegistry");
    return hasNatives && !replaced && NativeClasses.inLibrary(type.name)
        || ALSO.matcher(type.name).matches();
  }

  byte[] instrument(byte[] classFile) {
    return instrumentor.instrument(new ClassDetails(classFile), configuration, this);
  }

  @Override
  protected byte[] getClassBytes(String name) throws ClassNotFoundException {
    String file = name.replace('.', '/') + ".class";
    ZipEntry entry = android.getEntry(file);
    try (InputStream in =
        entry == null
            ? ClassLoader.getSystemResourceAsStream(file)
            : android.getInputStream(entry)) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
