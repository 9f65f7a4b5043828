package reprise.runtime;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Writes what the access probes see, in a file of the log's format.
 *
 * <p>It shares the log's monitor and repeats each entry of the schedule, so the host gets one order
 * of everything.
 */
final class Sightings {
  private static final int STEP = 0;
  private static final int ACCESS = 1;
  private static final int POST = 2;
  private static final int CAUSE = 3;
  private static final int OBJECT = 4;
  private static final int FULL = 5;
  private static final long MOST_BYTES = 256 << 20;

  /** Whether this build has access probes, and their file has room. */
  static volatile boolean on;

  private static final Encoder ENCODER = new Encoder();
  private static final IdentityTable<Seen> SEEN = new IdentityTable<>();
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static LogFile file;

  private Sightings() {}

  /** An object of the app's. Its fields are hints, and need no lock. */
  static final class Seen {
    final int id = COUNT.incrementAndGet();
    Task lastUser;

    /** Counts the writes that followed another task's use. */
    int version;

    boolean isDescribed;
    volatile boolean isRegistered;
  }

  static void open() throws IOException {
    File path = ProbeFiles.of("accesses");
    if (path != null) {
      file = new LogFile(path);
      file.limit = MOST_BYTES;
      on = true;
    }
  }

  static Seen of(Object object) {
    Seen seen = SEEN.get(object);
    return seen != null ? seen : SEEN.putIfAbsent(object, new Seen());
  }

  /** Null for an object that no probe has met. */
  static Seen known(Object object) {
    return SEEN.get(object);
  }

  static void alias(Object view, Object collection) {
    SEEN.put(view, of(collection));
  }

  /** With the log's monitor: a record that is being appended to the log. */
  static void repeat(ByteBuffer record) {
    int tag = record.get(0);
    if ((tag >= Tag.START && tag <= Tag.MARK) || tag == Tag.CRASH) {
      append(ENCODER.reset(STEP).i64(record.getLong(1)).u8(tag));
      Task task = Strand.current().task;
      if (task != null) {
        task.trail().epoch++;
      }
    }
  }

  static void describe(Seen seen, Object object) {
    seen.isDescribed = true;
    String type = object.getClass().getName();
    synchronized (Log.class) {
      append(ENCODER.reset(OBJECT).i64(seen.id).text(type));
    }
  }

  static void access(Task task, int probe, int visit, Seen object, int detail) {
    synchronized (Log.class) {
      append(ENCODER.reset(ACCESS).i64(task.id).i32(probe).i32(visit).i32(object.id).i32(detail));
    }
  }

  static void post(Task task, Name work, long queue, int sort, long delay, int point, int visit) {
    task.trail().epoch++;
    synchronized (Log.class) {
      ENCODER.reset(POST).i64(task.id).i64(work.id).i64(queue).u8(sort).i64(delay);
      append(ENCODER.u8(point).i32(point == Pins.POST ? work.site : 0).i32(visit));
    }
  }

  static void cause(Task task, int role, long subject, int visit) {
    task.trail().epoch++;
    synchronized (Log.class) {
      append(ENCODER.reset(CAUSE).i64(task.id).u8(role).i64(subject).i32(visit));
    }
  }

  private static void append(Encoder record) {
    try {
      if (on) {
        file.append(record.buffer.array(), record.buffer.position());
      }
    } catch (IOException noRoom) {
      on = false;
      record.reset(FULL).i64(0);
      file.appendIfRoom(record.buffer.array(), record.buffer.position());
    }
  }
}
