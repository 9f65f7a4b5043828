import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Has the JVM parse and link every class of a jar, and prints how many it accepted. */
final class Link {
  public static void main(String[] arguments) throws Exception {
    int linked = 0;
    try (ZipFile jar = new ZipFile(arguments[0])) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        String name = entry.getName().replaceFirst("\\.class$", "").replace('/', '.');
        try {
          Class<?> loaded = Class.forName(name, false, ClassLoader.getSystemClassLoader());
          loaded.getDeclaredMethods();
          loaded.getEnclosingClass();
          linked++;
        } catch (NoClassDefFoundError e) {
          // Apps name optional libraries that they do not ship.
        }
      }
    }
    System.out.println(linked);
  }
}
