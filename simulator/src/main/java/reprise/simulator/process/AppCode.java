package reprise.simulator.process;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The installed app's translated classes and Java resources, which all its lives share.
 *
 * <p>Resources bypass the JDK's {@code jar:} handler, which would verify the APK's signature first.
 */
public final class AppCode implements Closeable {
  private final Map<String, ByteBuffer> classes = new HashMap<>();
  private final List<ZipFile> apks = new ArrayList<>();

  /** Opens the APKs, and the file of classes that the host made from them. */
  public AppCode(List<Path> apkFiles, Path classFile) throws IOException {
    try (FileChannel channel = FileChannel.open(classFile)) {
      ByteBuffer file = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
      for (int left = file.getInt(); left > 0; left--) {
        byte[] name = new byte[file.getInt()];
        int size = file.get(name).getInt();
        classes.put(
            new String(name, StandardCharsets.UTF_8).replace('/', '.'),
            file.slice(file.position(), size));
        file.position(file.position() + size);
      }
    }
    for (Path apk : apkFiles) {
      apks.add(new ZipFile(apk.toFile()));
    }
  }

  /** The class file with this binary name, or null. */
  ByteBuffer classFile(String name) {
    ByteBuffer bytes = classes.get(name);
    return bytes == null ? null : bytes.duplicate();
  }

  /** The resource of this name in each APK that has it. */
  List<URL> resources(String name) {
    List<URL> found = new ArrayList<>();
    for (ZipFile apk : apks) {
      ZipEntry entry = apk.getEntry(name);
      if (entry != null) {
        found.add(url(apk, entry));
      }
    }
    return found;
  }

  /** Whether the app ships native code, which the simulator cannot load. */
  boolean hasNativeLibraries() {
    return apks.stream().flatMap(ZipFile::stream).anyMatch(it -> it.getName().endsWith(".so"));
  }

  @Override
  public void close() throws IOException {
    for (ZipFile apk : apks) {
      apk.close();
    }
  }

  @SuppressWarnings("deprecation") // The replacement needs Java 20.
  private static URL url(ZipFile apk, ZipEntry entry) {
    String path = "file:" + apk.getName() + "!/" + entry.getName();
    URLStreamHandler handler =
        new URLStreamHandler() {
          @Override
          protected URLConnection openConnection(URL url) throws IOException {
            if (!url.getFile().equals(path)) {
              return new URL(url.toString()).openConnection();
            }
            return new URLConnection(url) {
              @Override
              public void connect() {}

              @Override
              public long getContentLengthLong() {
                return entry.getSize();
              }

              @Override
              public InputStream getInputStream() throws IOException {
                return apk.getInputStream(entry);
              }
            };
          }
        };
    try {
      return new URL("jar", "", -1, path, handler);
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
