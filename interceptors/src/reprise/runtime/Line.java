package reprise.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import java.util.Arrays;

/**
 * What passes over one socket, or in one HTTP exchange, above TLS.
 *
 * <p>Each write and each read is a pause in the schedule and a value. A strict run takes them as
 * they were recorded, and checks each write. Any other finds replies through a {@link
 * Conversation}. Neither sends anything.
 */
final class Line {
  static final int SITE = 1;

  /** For what is decided locally but by a race, and for naming lines. */
  static final int STATE_SITE = 3;

  static final String SENT = "sent";
  static final String RECEIVED = "received";

  private static final int CHUNK = 16 << 10;

  private final String peer;
  private final long id;
  private final Conversation conversation;

  /** What the checkpoint's list of requests calls it. */
  private final String label;

  /** Milliseconds that a read waits, or zero for no limit. */
  volatile int timeout;

  Line(String peer, String label, boolean carriesOneRequest) {
    this.peer = peer;
    this.label = label;
    Task task = Strand.observed();
    id = task == null ? 0 : Name.mix(task.id, task.nextOrdinal(STATE_SITE));
    conversation = new Conversation(peer, label, carriesOneRequest);
  }

  static SocketException offline() {
    return new SocketException("Network is unreachable");
  }

  /** The call if the run may use the network, or else the failure of a device that has none. */
  static Answers.Source online(Answers.Source live) {
    return () -> {
      if (!Reach.isOnline()) {
        throw offline();
      }
      return live.get();
    };
  }

  /** Notes bytes as part of the request, without writing them anywhere. */
  void declare(byte[] data) throws IOException {
    Task task = Strand.observed();
    if (task == null) {
      return;
    }
    int ordinal = task.nextOrdinal(SITE);
    if (isExact(task)) {
      Object recorded = Values.recorded(task, SITE, ordinal);
      if (!is(SENT, recorded) || !Arrays.equals(data, (byte[]) ((Struct) recorded).get("value"))) {
        throw conversation.refuse(task.id);
      }
    } else if (Session.mode.followsValues()) {
      conversation.say(data);
    }
    Requests.note(label, data);
    Struct sent = new Struct(SENT).with("line", id).with("peer", peer);
    Log.value(task, SITE, ordinal, sent.with("value", data));
  }

  void send(byte[] data, Answers.Effect write) throws IOException {
    declare(data);
    step("written", Answers.of(write), () -> new Struct("written"));
  }

  /** The next thing that the peer sent: bytes, the head of a response, or null at the end. */
  Object receive(Answers.Source read) throws IOException {
    return step(RECEIVED, read, () -> conversation.listen(timeout));
  }

  private Object step(String type, Answers.Source live, Answers.Source byContent) {
    Task task = Strand.observed();
    if (task == null) {
      return Answers.unrecorded(online(live));
    }
    int ordinal = task.nextOrdinal(SITE);
    Struct blank = new Struct(type).with("line", id).with("peer", peer);
    Answers.Source obtain =
        () -> {
          Object recorded = isExact(task) ? Values.recorded(task, SITE, ordinal) : null;
          if (is(type, recorded)) {
            return recorded;
          }
          if (isExact(task) || !Session.mode.followsValues()) {
            Answers.attempt(blank, online(live));
            boolean isOwnDoing = Answers.hasFailed(blank) && conversation.isClosed();
            return isOwnDoing ? blank.with(Conversation.CLOSED, true) : blank;
          }
          return Answers.attempt(blank, () -> Answers.result((Struct) byContent.get()));
        };
    Struct outcome = (Struct) Answers.blocking(obtain);
    Log.value(task, SITE, ordinal, outcome);
    return Answers.result(outcome);
  }

  private static boolean isExact(Task task) {
    return Session.isStrict() && task.kind != Kind.STRAY;
  }

  private static boolean is(String type, Object value) {
    return value instanceof Struct && ((Struct) value).type.equals(type);
  }

  void close() {
    conversation.close();
  }

  /** The peer's bytes, in the chunks in which they arrived. The source is the real stream. */
  InputStream input(Answers.Source source, Answers.Effect closing) {
    return new Input(source, closing);
  }

  private final class Input extends InputStream {
    private final Answers.Source source;
    private final Answers.Effect closing;
    private byte[] scratch;
    private byte[] chunk = new byte[0];
    private int position;

    Input(Answers.Source source, Answers.Effect closing) {
      this.source = source;
      this.closing = closing;
    }

    @Override
    public int read() throws IOException {
      return fill() ? chunk[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] to, int offset, int length) throws IOException {
      if (offset < 0 || length < 0 || length > to.length - offset) {
        throw new IndexOutOfBoundsException();
      }
      if (length == 0 || !fill()) {
        return length == 0 ? 0 : -1;
      }
      int count = Math.min(length, chunk.length - position);
      System.arraycopy(chunk, position, to, offset, count);
      position += count;
      return count;
    }

    private boolean fill() throws IOException {
      while (position == chunk.length) {
        byte[] next = (byte[]) receive(this::readChunk);
        if (next == null) {
          return false;
        }
        chunk = next;
        position = 0;
      }
      return true;
    }

    private byte[] readChunk() throws Exception {
      scratch = scratch == null ? new byte[CHUNK] : scratch;
      int length = ((InputStream) source.get()).read(scratch);
      return length < 0 ? null : Arrays.copyOf(scratch, length);
    }

    @Override
    public int available() throws IOException {
      if (position < chunk.length) {
        return chunk.length - position;
      }
      if (Session.mode.followsValues() && !Session.isStrict()) {
        return conversation.available();
      }
      Answers.Source live = online(() -> ((InputStream) source.get()).available());
      return ((Number) Answers.ask("available " + peer, live, () -> 0)).intValue();
    }

    @Override
    public void close() throws IOException {
      try {
        closing.run();
      } catch (Exception failure) {
        throw Hidden.<IOException>rethrow(failure);
      }
    }
  }
}
