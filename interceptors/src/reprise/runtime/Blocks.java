package reprise.runtime;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.json.JSONArray;

/**
 * Notes which basic blocks have run, in a build with block probes.
 *
 * <p>Only a block's first run costs more than reading an array. It goes into a mapped file as well,
 * because the blocks that lead to a crash are the ones that the host cannot ask for.
 */
public final class Blocks {
  private static final int FIRST_SIZE = 4096;

  /** A thread that reads an outdated array or entry only takes the slow way. */
  private static boolean[] seen = new boolean[FIRST_SIZE];

  private static int[] order = new int[FIRST_SIZE];
  private static int count;
  private static int told;
  private static IntBuffer file = IntBuffer.allocate(0);

  private Blocks() {}

  public static void hit(int block) {
    boolean[] known = seen;
    if (block >= known.length || !known[block]) {
      first(block);
    }
  }

  private static synchronized void first(int block) {
    if (block >= seen.length) {
      seen = Arrays.copyOf(seen, 2 * block);
    }
    if (seen[block]) {
      return;
    }
    seen[block] = true;
    if (count == order.length) {
      order = Arrays.copyOf(order, 2 * count);
    }
    order[count++] = block;
    if (count > file.capacity()) {
      map();
    }
    while (file.hasRemaining() && file.position() < count) {
      file.put(order[file.position()] + 1);
    }
  }

  /** Fails before the run has begun and on an interrupted thread; the next block tries again. */
  private static void map() {
    File path = ProbeFiles.of("blocks");
    if (path == null) {
      return;
    }
    try (RandomAccessFile out = new RandomAccessFile(path, "rw")) {
      FileChannel channel = out.getChannel();
      file =
          channel
              .map(FileChannel.MapMode.READ_WRITE, 0, 4L * order.length)
              .order(ByteOrder.LITTLE_ENDIAN)
              .asIntBuffer();
    } catch (IOException failure) {
      android.util.Log.i("Reprise", "coverage is not written yet: " + failure);
    }
  }

  /** The blocks that have run for the first time since the last call. */
  static synchronized JSONArray takeNew() {
    JSONArray blocks = new JSONArray();
    while (told < count) {
      blocks.put(order[told++]);
    }
    return blocks;
  }
}
