package reprise.simulator.kernel;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.Map;
import java.util.Set;

/**
 * The agent that makes the JDK call this package where Android's would call Linux.
 *
 * <p>The patched classes are made at set-up and redefined here. Patching {@code java.base} from the
 * command line would be simpler, but turns off class data sharing.
 */
public final class Kernel {
  private static Instrumentation instrumentation;

  private Kernel() {}

  /** Runs before {@code main}. */
  public static void premain(String arguments, Instrumentation granted)
      throws IOException, ClassNotFoundException, UnmodifiableClassException {
    instrumentation = granted;
    ClassDefinition[] patched;
    try (FileInputStream file = new FileInputStream(System.getProperty("reprise.patches"))) {
      DataInputStream in = new DataInputStream(new BufferedInputStream(file));
      patched = new ClassDefinition[in.readInt()];
      for (int i = 0; i < patched.length; i++) {
        Class<?> original = Class.forName(in.readUTF());
        patched[i] = new ClassDefinition(original, in.readNBytes(in.readInt()));
      }
    }
    // Loading a class uses the patched methods, so what they call must be there first.
    Mounts.host("/");
    Life.check();
    Set<Module> kernel = Set.of(Kernel.class.getModule());
    granted.redefineModule(
        Object.class.getModule(), kernel, Map.of(), Map.of(), Set.of(), Map.of());
    granted.redefineClasses(patched);
  }

  /**
   * The JVM's account of a null pointer, less the variables' slots, which differ between builds.
   */
  public static String withoutSlots(String message) {
    return message == null ? null : message.replaceAll("<local\\d+>", "<local>");
  }

  /** Every class that this loader has defined, or found through another. */
  public static Class<?>[] classesSeenBy(ClassLoader loader) {
    return instrumentation.getInitiatedClasses(loader);
  }
}
