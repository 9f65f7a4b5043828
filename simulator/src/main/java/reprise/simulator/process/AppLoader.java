package reprise.simulator.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.zip.ZipFile;

/**
 * The class loader of one life of the app, so that a restart resets the app's statics.
 *
 * <p>It shows the app what a phone's boot class path would, and nothing else that is in the JVM:
 * libraries probe for classes to learn where they run, and ship their own copies of ours.
 */
final class AppLoader extends ClassLoader {
  /** The JDK's packages that Android has too, and those that its reflection resolves through us. */
  private static final String[] JDK = {
    "java.",
    "javax.crypto.",
    "javax.net.",
    "javax.security.auth.",
    "javax.security.cert.",
    "javax.sql.",
    "javax.xml.",
    "jdk.internal.",
    "org.w3c.dom.",
    "org.xml.sax.",
    "sun."
  };

  /** The parts of those that Android lacks. */
  private static final String[] DESKTOP = {
    "java.applet.",
    "java.awt.",
    "java.lang.instrument.",
    "java.lang.management.",
    "java.net.http.",
    "java.rmi.",
    "javax.xml.crypto.",
    "javax.xml.stream."
  };

  /** The framework's jar also holds libraries that only the system's own apps can see. */
  private static final String[] FRAMEWORK = {
    "android.",
    "com.android.",
    "com.google.android.collect.",
    "com.google.android.gles_jni.",
    "com.google.android.mms.",
    "dalvik.",
    "javax.microedition.",
    "javax.sip.",
    "libcore.",
    "org.apache.commons.codec.",
    "org.apache.commons.logging.",
    "org.apache.harmony.",
    "org.apache.http.",
    "org.ccil.",
    "org.json.",
    "org.kxml2.",
    "org.xmlpull."
  };

  /** The parts of those in which an app's own copy wins. */
  private static final String[] BUNDLED = {
    "android.arch.", "android.databinding.", "android.support.", "com.android.", "org.apache."
  };

  private static final ZipFile FRAMEWORK_JAR = openFramework();

  static {
    registerAsParallelCapable();
  }

  private final AppCode code;

  AppLoader(AppCode code) {
    // A name would show in every stack trace.
    super(null);
    this.code = code;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> found = findLoadedClass(name);
      if (found != null) {
        return found;
      }
      ByteBuffer own = code.classFile(name);
      found = own != null && startsWithAny(name, BUNDLED) ? null : bootClass(name);
      if (found != null) {
        return found;
      }
      if (own == null || name.startsWith("java.")) {
        throw new ClassNotFoundException(name);
      }
      return defineClass(name, own, null);
    }
  }

  @Override
  public URL getResource(String name) {
    List<URL> found = code.resources(name);
    return found.isEmpty() ? null : found.get(0);
  }

  @Override
  public Enumeration<URL> getResources(String name) {
    return Collections.enumeration(code.resources(name));
  }

  private static Class<?> bootClass(String name) {
    boolean visible =
        startsWithAny(name, JDK)
            ? !startsWithAny(name, DESKTOP) || name.startsWith("java.awt.font.")
            : startsWithAny(name, FRAMEWORK)
                && (name.startsWith("org.apache.")
                    || FRAMEWORK_JAR.getEntry(name.replace('.', '/') + ".class") != null);
    try {
      return visible ? Class.forName(name, false, AppLoader.class.getClassLoader()) : null;
    } catch (ClassNotFoundException | SecurityException e) {
      // The framework's jar has some classes under java.*, which only the JDK may define.
      return null;
    }
  }

  static boolean startsWithAny(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static ZipFile openFramework() {
    try {
      return new ZipFile(System.getProperty("reprise.framework"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
