package reprise.simulator.control;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import reprise.simulator.kernel.Life;

/** The device's log: the latest megabyte of what the app and the system have said. */
public final class Logcat {
  /** The priorities of {@code android.util.Log} that the simulator uses itself. */
  public static final int INFO = 4;

  public static final int WARN = 5;
  public static final int ERROR = 6;

  private static final String LETTERS = "??VDIWEF";
  private static final int CAPACITY = 1 << 20;
  private static final int LONGEST_ENTRY = 64 << 10;
  private static final Deque<String> LINES = new ArrayDeque<>();
  private static int size;

  private Logcat() {}

  /** Adds an entry, as one line for each of the message's. */
  public static void add(int priority, String tag, String message) {
    if (Life.isDead()) {
      return;
    }
    String text = String.valueOf(message);
    String prefix = LETTERS.charAt(priority & 7) + "/" + tag + ": ";
    synchronized (LINES) {
      for (String line : text.substring(0, Math.min(text.length(), LONGEST_ENTRY)).split("\n")) {
        LINES.addLast(prefix + line + "\n");
        size += LINES.getLast().length();
      }
      while (size > CAPACITY) {
        size -= LINES.removeFirst().length();
      }
    }
  }

  /** A stream whose lines become entries, as {@code System.out} does on a phone. */
  static PrintStream stream(int priority, String tag) {
    ByteArrayOutputStream line =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(int next) {
            if (next != '\n') {
              super.write(next);
            }
            if (next == '\n' || count >= LONGEST_ENTRY) {
              add(priority, tag, toString(StandardCharsets.UTF_8));
              reset();
            }
          }

          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            for (int i = 0; i < length; i++) {
              write(bytes[offset + i]);
            }
          }
        };
    return new PrintStream(line, true, StandardCharsets.UTF_8);
  }

  static String text() {
    synchronized (LINES) {
      return String.join("", LINES);
    }
  }

  static void clear() {
    synchronized (LINES) {
      LINES.clear();
      size = 0;
    }
  }
}
