package reprise.simulator.link;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * Builds the image for one API level: {@code Linker API ANDROID_ALL_JAR IMAGE_DIRECTORY}.
 *
 * <p>Its {@code overlay.jar} holds the framework classes that {@link Patch} changed, and goes
 * before Android's jar on the class path. Doing this once, ahead of time, leaves nothing to do at
 * launch.
 */
public final class Linker {
  private Linker() {}

  public static void main(String[] arguments) throws IOException, URISyntaxException {
    Path image = Files.createDirectories(Path.of(arguments[2]));
    URI own = Linker.class.getProtectionDomain().getCodeSource().getLocation().toURI();
    try (ZipFile android = new ZipFile(arguments[1]);
        ZipFile simulator = new ZipFile(new File(own))) {
      boolean old = Integer.parseInt(arguments[0]) < NativeClasses.FIRST_API_WITH_LIBRARY;
      ShadowedClasses shadowed = old ? new ShadowedClasses(android) : null;
      overlay(android, new Bindings(simulator), shadowed, image.resolve("overlay.jar"));
      SystemFiles.extract(android, image);
    }
  }

  private static void overlay(
      ZipFile android, Bindings bindings, ShadowedClasses shadowed, Path jar) throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      out.setLevel(Deflater.BEST_SPEED);
      for (ZipEntry entry : Collections.list(android.entries())) {
        if (runsInApps(entry.getName())) {
          ClassReader reader = new ClassReader(android.getInputStream(entry).readAllBytes());
          ClassNode type = new ClassNode();
          reader.accept(type, ClassReader.SKIP_CODE);
          if (ForwarderClass.wanted(type)) {
            out.putNextEntry(new ZipEntry(type.name + Forwarder.SUFFIX + ".class"));
            out.write(ForwarderClass.write(type));
          }
          boolean shadow = shadowed != null && shadowed.include(type);
          if (shadow || Patch.needed(reader, type, bindings)) {
            byte[] patched = Patch.apply(reader, bindings, shadow);
            out.putNextEntry(new ZipEntry(entry.getName()));
            out.write(shadow ? shadowed.instrument(patched) : patched);
          }
        }
      }
    }
  }

  private static boolean runsInApps(String name) {
    return name.endsWith(".class")
        && !name.startsWith("com/android/server/")
        && !name.startsWith("java/");
  }
}
