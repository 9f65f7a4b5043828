package reprise.runtime;

import android.content.res.Resources;
import android.os.Build;
import android.util.DisplayMetrics;
import java.io.File;
import java.io.IOException;
import java.util.Locale;
import java.util.TimeZone;

/**
 * Writes the records of a run.
 *
 * <p>The class's monitor makes the order of records the order of events: the schedule is simply the
 * order in which its records were appended.
 */
final class Log {
  private static final Encoder ENCODER = new Encoder();
  private static LogFile file;
  private static long appended;
  private static boolean full;

  /** How many of each have started, for the host to show. */
  static volatile int tasks;

  static volatile int inputs;

  private Log() {}

  static synchronized void open(File path) throws IOException {
    file = new LogFile(path);
    DisplayMetrics display = Resources.getSystem().getDisplayMetrics();
    ENCODER.reset(Tag.DEVICE).text(Build.FINGERPRINT).i32(Build.VERSION.SDK_INT);
    int narrow = Math.min(display.widthPixels, display.heightPixels);
    int wide = Math.max(display.widthPixels, display.heightPixels);
    boolean isTall = Screen.isTallWhenUpright();
    ENCODER.i32(isTall ? narrow : wide).i32(isTall ? wide : narrow).i32(display.densityDpi);
    append(ENCODER.text(Locale.getDefault().toLanguageTag()).text(TimeZone.getDefault().getID()));
  }

  static synchronized void limit(int megabytes) {
    if (megabytes > 0) {
      file.limit = Math.min(file.limit, (long) megabytes << 20);
    }
  }

  static synchronized void file(String path, byte[] chunk, int length) {
    append(ENCODER.reset(Tag.FILE).text(path).bytes(chunk, length));
  }

  /** Returns the record's position in the log, as {@link #end} and {@link #resume} do. */
  static synchronized long start(Task task, Name looper, long cause, Object payload) {
    PathLog.started(task);
    tasks++;
    inputs += task.kind == Kind.INPUT || task.kind == Kind.EXTERNAL ? 1 : 0;
    declare(task.name);
    if (looper != null) {
      declare(looper);
    }
    ENCODER.reset(Tag.START).i64(task.id).u8(task.kind.ordinal()).i64(task.name.id);
    ENCODER.i64(looper == null ? 0 : looper.id).i64(cause).i64(task.time);
    return append(ENCODER.value(payload));
  }

  static synchronized long end(Task task, int how) {
    tasks -= how == Schedule.CARRIER ? 1 : 0;
    return append(ENCODER.reset(Tag.END).i64(task.id).u8(how));
  }

  /** A pause or a mark. */
  static synchronized long point(int tag, Task task) {
    return append(ENCODER.reset(tag).i64(task.id));
  }

  static synchronized long resume(Task task, int outcome, long result) {
    return append(ENCODER.reset(Tag.RESUME).i64(task.id).i64(task.time).u8(outcome).i64(result));
  }

  static synchronized void pin(Task task, int point, int site, int visit) {
    append(ENCODER.reset(Tag.PIN).i64(task.id).u8(point).i32(site).i32(visit));
  }

  static synchronized void edge(long task, int operation, long after, int afterOperation) {
    append(ENCODER.reset(Tag.EDGE).i64(task).i32(operation).i64(after).i32(afterOperation));
  }

  static synchronized void value(Task task, int site, int ordinal, long value) {
    append(valueHeader(task, site, ordinal).integer(value));
  }

  static synchronized void value(Task task, int site, int ordinal, Object value) {
    append(valueHeader(task, site, ordinal).value(value));
  }

  static synchronized void checkpoint(Task task, boolean last, String... parts) {
    ENCODER.reset(Tag.CHECKPOINT).i64(task.id).u8(last ? 1 : 0);
    for (String part : parts) {
      ENCODER.text(part);
    }
    append(ENCODER);
  }

  static synchronized void crash(long task, String thread, Object throwables) {
    append(ENCODER.reset(Tag.CRASH).i64(task).text(thread).value(throwables));
  }

  static synchronized void deviation(Deviation kind, long task, String detail) {
    append(ENCODER.reset(Tag.DEVIATION).u8(kind.ordinal()).i64(task).text(detail));
  }

  static synchronized void finish() {
    append(ENCODER.reset(Tag.FINISH));
  }

  /** Later records are dropped. */
  static synchronized void close() {
    file = null;
  }

  /** Tasks outside the schedule have no start, so their first value declares their name. */
  private static Encoder valueHeader(Task task, int site, int ordinal) {
    PathLog.recorded(task, site, ordinal);
    declare(task.name);
    return ENCODER.reset(Tag.VALUE).i64(task.id).i32(site).i32(ordinal);
  }

  private static void declare(Name name) {
    if (!name.declared) {
      name.declared = true;
      ENCODER.reset(Tag.NAME).i64(name.id).i64(name.creator).i32(name.site).i32(name.ordinal);
      append(ENCODER.text(name.text));
    }
  }

  private static long append(Encoder record) {
    if (Sightings.on && file != null) {
      Sightings.repeat(record.buffer);
    }
    if (file != null && full) {
      file.appendIfRoom(record.buffer.array(), record.buffer.position());
    } else if (file != null) {
      try {
        file.append(record.buffer.array(), record.buffer.position());
      } catch (IOException noRoom) {
        full = true;
        deviation(Deviation.CUT_SHORT, 0, String.valueOf(noRoom.getMessage()));
        Schedule.cut();
        Session.abandon("the recording stopped: " + noRoom.getMessage());
      }
    }
    return ++appended;
  }
}
