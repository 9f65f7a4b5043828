package reprise.runtime;

import android.content.Intent;
import android.text.SpannableString;
import android.text.SpannableStringBuilder;
import android.text.SpannedString;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * The events of the path probes, from all threads in one order.
 *
 * <p>A log is of a whole run, and goes to a file, or of one call, and stays in memory. A call that
 * passes its limits is ended by an error from its next probe, and from every one after that, so no
 * handler can keep it going.
 */
final class PathLog {
  static final int FELL = 3;
  static final int JUMPED = 4;
  static final int BACK = 5;
  static final int CAUGHT = 6;
  static final int INT = 7;
  static final int LONG = 8;

  private static final int THREAD = 1;
  private static final int ENTER = 2;
  private static final int OBJECT = 9;
  private static final int DESCRIBE = 10;
  private static final int TASK = 11;
  private static final int VALUE = 12;
  private static final int CUT = 13;

  private static final int DEEPEST_CALL = 1000;
  private static final int LONGEST_CONTENT = 1024;
  private static final int STEPS_OF_A_RUN = 20_000_000;
  private static final int CHUNK = 32 << 10;

  /** Null while nothing is logged. */
  static volatile PathLog current;

  /** Why the call was ended, or null. */
  String exceeded;

  private final Encoder events = new Encoder();
  private final IdentityTable<Integer> numbers = new IdentityTable<>();
  private final Map<Class<?>, Integer> classes = new HashMap<>();
  private final ThreadLocal<Walker> walkers = new ThreadLocal<>();

  /** For a whole run. */
  private final LogFile file;

  /** For one call. */
  private final Thread caller;

  private int steps;
  private int objects;
  private int threads;
  private Walker last;

  /** One thread. */
  private static final class Walker {
    final Thread thread = Thread.currentThread();
    int number;
    int depth;
  }

  /** Ends a call that has passed a limit. */
  private static final class Exceeded extends Error {
    private static final long serialVersionUID = 1;
  }

  private PathLog(LogFile file, Thread caller, int steps) {
    this.file = file;
    this.caller = caller;
    this.steps = steps;
  }

  /** Logs the whole run, if this build has path probes. */
  static void open() throws IOException {
    File path = ProbeFiles.of("paths");
    if (path != null) {
      current = new PathLog(new LogFile(path), null, STEPS_OF_A_RUN);
    }
  }

  /** Logs a call that this thread is about to make, and from then on only such calls. */
  static PathLog ofCall(int steps) {
    PathLog log = new PathLog(null, Thread.currentThread(), steps);
    current = log;
    return log;
  }

  /** Ends the log of a call, and returns it. */
  synchronized byte[] take() {
    current = null;
    return Arrays.copyOf(events.buffer.array(), events.buffer.position());
  }

  /** The run has ended. */
  static void close() {
    PathLog log = current;
    if (log != null && log.file != null) {
      current = null;
      log.flush();
    }
  }

  static void started(Task task) {
    PathLog log = current;
    if (log != null && log.file != null) {
      log.mark(TASK, task, 0, 0);
    }
  }

  static void recorded(Task task, int site, int ordinal) {
    PathLog log = current;
    if (log != null && log.file != null) {
      log.mark(VALUE, task, site, ordinal);
    }
  }

  synchronized int enter(int method) {
    Walker walker = walker();
    if (++walker.depth > DEEPEST_CALL && walker.thread == caller && exceeded == null) {
      exceeded = "recursion";
    }
    if (step()) {
      events.u8(ENTER).i32(method).i32(walker.depth);
    }
    return walker.depth;
  }

  synchronized void leave(int depth) {
    walker().depth = Math.max(depth - 1, 0);
  }

  synchronized void regain(int tag, int depth, int address) {
    if (step()) {
      last.depth = depth;
      events.u8(tag).i32(depth);
      if (tag == CAUGHT) {
        events.i32(address);
      }
    }
  }

  synchronized void note(int tag, long value) {
    if (step()) {
      events.u8(tag);
      if (tag == INT) {
        events.i32((int) value);
      } else if (tag == LONG) {
        events.i64(value);
      }
    }
  }

  synchronized void object(Object object) {
    // An editor's text changes unseen, so it is described every time.
    boolean isEditable = object instanceof SpannableStringBuilder;
    Integer number = object == null ? Integer.valueOf(0) : numbers.get(object);
    String text = number == null || isEditable ? text(object) : null;
    if (!step()) {
      return;
    }
    if (number == null) {
      number = ++objects;
      numbers.put(object, number);
      describe(number, object, text);
    } else if (isEditable) {
      describe(number, object, text);
    }
    events.u8(OBJECT).i32(number);
  }

  private synchronized void mark(int tag, Task task, int site, int ordinal) {
    if (step()) {
      events.u8(tag).i64(task.id);
      if (tag == VALUE) {
        events.i32(site).i32(ordinal);
      } else {
        flush();
      }
    }
  }

  private static String text(Object object) {
    boolean isText =
        object instanceof String
            || object instanceof SpannableStringBuilder
            || object instanceof SpannableString
            || object instanceof SpannedString;
    return isText
        ? object.toString()
        : object instanceof Intent ? ((Intent) object).getAction() : null;
  }

  private void describe(int number, Object object, String text) {
    Class<?> type = object.getClass();
    Integer known = classes.get(type);
    events.u8(DESCRIBE).i32(number).i32(known == null ? classes.size() : known);
    if (known == null) {
      classes.put(type, classes.size());
      units(type.getName());
    }
    int length = type.isArray() ? Array.getLength(object) : -1;
    events.i32(length);
    if (text != null && text.length() <= LONGEST_CONTENT) {
      units(text);
    } else if (length >= 0 && length <= LONGEST_CONTENT && type.getComponentType().isPrimitive()) {
      events.i32(length);
      for (int i = 0; i < length; i++) {
        events.i64(Paths.bits(object, i));
      }
    } else {
      events.i32(-1);
    }
  }

  private void units(String text) {
    events.i32(text.length());
    for (int i = 0; i < text.length(); i++) {
      events.u8(text.charAt(i)).u8(text.charAt(i) >> 8);
    }
  }

  private Walker walker() {
    Walker walker = last != null && last.thread == Thread.currentThread() ? last : walkers.get();
    if (walker == null) {
      walker = new Walker();
      walker.number = ++threads;
      walkers.set(walker);
    }
    return walker;
  }

  /** Whether there is room for an event of this thread's. */
  private boolean step() {
    if (exceeded == null && --steps < 0) {
      exceeded = "steps";
      if (file != null) {
        events.u8(CUT);
        close();
      }
    }
    if (exceeded != null) {
      if (Thread.currentThread() == caller) {
        throw new Exceeded();
      }
      return false;
    }
    if (file != null && events.buffer.position() > CHUNK) {
      flush();
    }
    Walker walker = walker();
    if (walker != last) {
      last = walker;
      events.u8(THREAD).i32(walker.number);
    }
    return true;
  }

  private synchronized void flush() {
    try {
      if (events.buffer.position() > 0) {
        file.append(events.buffer.array(), events.buffer.position());
      }
    } catch (IOException noRoom) {
      file.appendIfRoom(new byte[] {CUT}, 1);
      exceeded = "steps";
      current = null;
    }
    events.buffer.clear();
  }
}
