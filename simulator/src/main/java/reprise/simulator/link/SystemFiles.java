package reprise.simulator.link;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Unpacks the resources, fonts, ICU data and native library that Android reads as plain files. */
final class SystemFiles {
  private SystemFiles() {}

  static void extract(ZipFile android, Path image) throws IOException, URISyntaxException {
    resources(android, image.resolve("framework-res.apk"));
    copy(android, "build.prop", image);
    copy(android, "usr/share/zoneinfo/", image.resolve("zoneinfo"));
    URL fonts = SystemFiles.class.getResource("/fonts/fonts.xml");
    URI jar = ((JarURLConnection) fonts.openConnection()).getJarFileURL().toURI();
    try (ZipFile compat = new ZipFile(new File(jar))) {
      copy(compat, "fonts/", image.resolve("fonts"));
      dropMissingFonts(image.resolve("fonts/fonts.xml"));
      ZipFile natives = android.getEntry("native/") == null ? compat : android;
      copy(natives, "icu/", image.resolve("icu"));
      if (copy(natives, "native/" + platform() + "/", image.resolve("lib")) == 0) {
        throw new IOException("Android's native library is not built for " + platform());
      }
    }
  }

  /** The list names fonts that are not shipped, and Android logs an error for each at boot. */
  private static void dropMissingFonts(Path list) throws IOException {
    String kept =
        Pattern.compile("(?s)<font [^>]*>\\s*([^<\\s]+).*?</font>")
            .matcher(Files.readString(list))
            .replaceAll(font -> Files.exists(list.resolveSibling(font.group(1))) ? "$0" : "");
    Files.writeString(list, kept.replaceAll("<family[^>]*>\\s*</family>", ""));
  }

  private static String platform() {
    String system = System.getProperty("os.name").startsWith("Mac") ? "mac" : "linux";
    return system + "/" + System.getProperty("os.arch").replace("amd64", "x86_64");
  }

  /** Stored rather than deflated, so that the resource table is mapped instead of inflated. */
  private static void resources(ZipFile android, Path apk) throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(apk)))) {
      store(android, android.getEntry("resources.arsc"), out);
      for (ZipEntry entry : Collections.list(android.entries())) {
        if (entry.getName().matches("AndroidManifest.xml|(res|assets)/.*[^/]")) {
          store(android, entry, out);
        }
      }
    }
  }

  private static void store(ZipFile from, ZipEntry entry, ZipOutputStream out) throws IOException {
    ZipEntry stored = new ZipEntry(entry.getName());
    stored.setMethod(ZipEntry.STORED);
    stored.setSize(entry.getSize());
    stored.setCrc(entry.getCrc());
    out.putNextEntry(stored);
    from.getInputStream(entry).transferTo(out);
  }

  private static int copy(ZipFile from, String prefix, Path directory) throws IOException {
    Files.createDirectories(directory);
    int count = 0;
    for (ZipEntry entry : Collections.list(from.entries())) {
      if (entry.getName().startsWith(prefix) && !entry.isDirectory()) {
        Path file = directory.resolve(Path.of(entry.getName()).getFileName());
        Files.copy(from.getInputStream(entry), file, StandardCopyOption.REPLACE_EXISTING);
        count++;
      }
    }
    return count;
  }
}
