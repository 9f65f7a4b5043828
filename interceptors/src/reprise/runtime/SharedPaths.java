package reprise.runtime;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import java.nio.file.CopyOption;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.util.List;
import java.util.Set;

/**
 * Shared storage through {@code java.nio.file}: reads are values, and changes go to the overlay.
 */
public final class SharedPaths {
  private SharedPaths() {}

  private static boolean isFile(Path path) {
    return Session.began && path != null && path.getFileSystem() == FileSystems.getDefault();
  }

  private static Path toChange(Path path) {
    boolean isCovered = isFile(path) && Overlay.covers(path.toFile());
    return isCovered ? Overlay.toChange(path.toFile()).toPath() : path;
  }

  private static Path toRead(Path path) throws IOException {
    if (!isFile(path) || !SharedFiles.isShared(path.toString())) {
      return path;
    }
    File file = path.toFile();
    if (!SharedFiles.exists(file)) {
      throw new NoSuchFileException(path.toString());
    }
    return SharedFiles.isFile(file) ? SharedFiles.readable(file).toPath() : path;
  }

  public static Path write(Path path, byte[] bytes, OpenOption... options) throws IOException {
    Files.write(toChange(path), bytes, options);
    return path;
  }

  public static Path write(Path path, Iterable<? extends CharSequence> lines, OpenOption... options)
      throws IOException {
    Files.write(toChange(path), lines, options);
    return path;
  }

  public static Path write(
      Path path, Iterable<? extends CharSequence> lines, Charset charset, OpenOption... options)
      throws IOException {
    Files.write(toChange(path), lines, charset, options);
    return path;
  }

  public static OutputStream newOutputStream(Path path, OpenOption... options) throws IOException {
    return Files.newOutputStream(toChange(path), options);
  }

  public static BufferedWriter newBufferedWriter(Path path, OpenOption... options)
      throws IOException {
    return Files.newBufferedWriter(toChange(path), options);
  }

  public static BufferedWriter newBufferedWriter(Path path, Charset charset, OpenOption... options)
      throws IOException {
    return Files.newBufferedWriter(toChange(path), charset, options);
  }

  public static SeekableByteChannel newByteChannel(Path path, OpenOption... options)
      throws IOException {
    return Files.newByteChannel(toChange(path), options);
  }

  public static SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    return Files.newByteChannel(toChange(path), options, attributes);
  }

  public static FileChannel open(Path path, OpenOption... options) throws IOException {
    return FileChannel.open(toChange(path), options);
  }

  public static FileChannel open(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    return FileChannel.open(toChange(path), options, attributes);
  }

  public static Path createFile(Path path, FileAttribute<?>... attributes) throws IOException {
    Files.createFile(toChange(path), attributes);
    return path;
  }

  public static Path createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
    Files.createDirectory(toChange(path), attributes);
    return path;
  }

  public static Path createDirectories(Path path, FileAttribute<?>... attributes)
      throws IOException {
    Path place = toChange(path);
    Path made = Files.createDirectories(place, attributes);
    return place == path ? made : path;
  }

  public static void delete(Path path) throws IOException {
    Files.delete(toChange(path));
  }

  public static boolean deleteIfExists(Path path) throws IOException {
    return Files.deleteIfExists(toChange(path));
  }

  public static Path move(Path from, Path path, CopyOption... options) throws IOException {
    Files.move(toChange(from), toChange(path), options);
    return path;
  }

  public static Path copy(Path from, Path path, CopyOption... options) throws IOException {
    Files.copy(toRead(from), toChange(path), options);
    return path;
  }

  public static long copy(InputStream in, Path path, CopyOption... options) throws IOException {
    return Files.copy(in, toChange(path), options);
  }

  public static long copy(Path path, OutputStream out) throws IOException {
    return Files.copy(toRead(path), out);
  }

  public static byte[] readAllBytes(Path path) throws IOException {
    return Files.readAllBytes(toRead(path));
  }

  public static List<String> readAllLines(Path path) throws IOException {
    return Files.readAllLines(toRead(path));
  }

  public static List<String> readAllLines(Path path, Charset charset) throws IOException {
    return Files.readAllLines(toRead(path), charset);
  }

  public static InputStream newInputStream(Path path, OpenOption... options) throws IOException {
    return Files.newInputStream(toRead(path), options);
  }

  public static BufferedReader newBufferedReader(Path path) throws IOException {
    return Files.newBufferedReader(toRead(path));
  }

  public static BufferedReader newBufferedReader(Path path, Charset charset) throws IOException {
    return Files.newBufferedReader(toRead(path), charset);
  }
}
