package reprise.runtime;

import android.os.SystemClock;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;

/**
 * Plays the peer of one line, where the run need not use connections as the recording did.
 *
 * <p>What the app writes is gathered until it equals a recorded request. The replies to that
 * request then fall due, whichever connection they came on.
 */
final class Conversation {
  /** Marks a read that failed because the app closed the line, as a client's own timer does. */
  static final String CLOSED = "closed";

  private final String peer;
  private final String label;
  private final boolean carriesOneRequest;
  private final ArrayDeque<Struct> due = new ArrayDeque<>();

  /** Written and not yet matched, one character a byte. */
  private final StringBuilder said = new StringBuilder();

  private Thread speaker;
  private Turns.Turn last;
  private boolean closed;

  /** The last reply that the plan asked to come late. */
  private Struct delayed;

  Conversation(String peer, String label, boolean carriesOneRequest) {
    this.peer = peer;
    this.label = label;
    this.carriesOneRequest = carriesOneRequest;
  }

  synchronized void say(byte[] data) throws IOException {
    if (closed) {
      throw new SocketException("Socket closed");
    }
    said.append(new String(data, StandardCharsets.ISO_8859_1));
    speaker = Thread.currentThread();
    notifyAll();
  }

  /** The outcome of the next read. It waits while another thread may yet complete a request. */
  synchronized Struct listen(int timeout) throws IOException {
    long deadline = SystemClock.uptimeMillis() + timeout;
    while (true) {
      advance();
      while (!due.isEmpty() && due.peek().get(CLOSED) != null) {
        due.poll();
      }
      if (!due.isEmpty() && due.peek() != delayed && due.peek().get("delay") != null) {
        delayed = due.peek();
        pause(delayed.number("delay").longValue());
        continue;
      }
      if (hasData() || (!due.isEmpty() && said.length() == 0)) {
        // The end of a stream is there for every later read as well.
        return hasData() || Answers.hasFailed(due.peek()) ? due.poll() : due.peek();
      }
      if (closed) {
        throw new SocketException("Socket closed");
      }
      boolean isComplete = speaker == Thread.currentThread() || carriesOneRequest;
      if (said.length() > 0 && (isComplete || !Turns.begins(peer, said))) {
        throw refuseSaid();
      }
      if (carriesOneRequest) {
        throw new SocketException("the recording did not read this far");
      }
      long left = deadline - SystemClock.uptimeMillis();
      if (timeout > 0 && left <= 0) {
        throw new SocketTimeoutException("Read timed out");
      }
      pause(timeout > 0 ? left : 0);
    }
  }

  private void pause(long millis) throws IOException {
    boolean wasBusy = Strand.current().setBusy(false);
    try {
      wait(millis);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new java.io.InterruptedIOException();
    } finally {
      Strand.current().setBusy(wasBusy);
    }
  }

  private void advance() {
    while (!hasData() && (said.length() > 0 || last == null)) {
      Turns.Turn turn = Turns.take(peer, said, last, carriesOneRequest);
      if (turn == null) {
        return;
      }
      // What ended the last reply, such as an idle timeout, belongs to the recorded connection.
      due.clear();
      due.addAll(turn.replies);
      last = turn;
    }
  }

  private boolean hasData() {
    return !due.isEmpty() && due.peek().get("value") != null;
  }

  synchronized boolean isClosed() {
    return closed;
  }

  synchronized int available() {
    advance();
    Object next = hasData() ? due.peek().get("value") : null;
    return next instanceof byte[] ? ((byte[]) next).length : 0;
  }

  /** Also reports a request that the app sent without waiting for a reply. */
  synchronized void close() {
    while (said.length() > 0 && !Turns.begins(peer, said)) {
      if (Turns.take(peer, said, last, carriesOneRequest) == null) {
        refuseSaid();
      }
    }
    closed = true;
    notifyAll();
  }

  private IOException refuseSaid() {
    said.setLength(0);
    Task task = Strand.current().task;
    return refuse(task == null ? 0 : task.id);
  }

  /** Reports a request that the plan lacks, and returns what the app is to be told. */
  IOException refuse(long task) {
    Session.deviate(Deviation.UNKNOWN_REQUEST, task, label + " was not sent");
    return Line.offline();
  }
}
