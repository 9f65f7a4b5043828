package reprise.simulator.control;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/** Bytes on their way to one end of a local socket. */
final class Pipe extends InputStream implements LocalSockets.Peer {
  private final Deque<ByteBuffer> chunks = new ArrayDeque<>();
  private boolean ended;

  /** How long a read waits, or 0 for ever. */
  volatile int timeoutMillis;

  @Override
  public synchronized void send(byte[] bytes) throws IOException {
    if (ended) {
      throw new IOException("Broken pipe");
    }
    chunks.add(ByteBuffer.wrap(bytes));
    notifyAll();
  }

  @Override
  public synchronized void end() {
    ended = true;
    notifyAll();
  }

  @Override
  public synchronized int available() {
    return chunks.stream().mapToInt(ByteBuffer::remaining).sum();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public synchronized int read(byte[] into, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, into.length);
    if (length == 0) {
      return 0;
    }
    if (!LocalSockets.await(this, timeoutMillis, () -> ended || !chunks.isEmpty())) {
      throw new IOException("Try again");
    }
    ByteBuffer first = chunks.peek();
    if (first == null) {
      return -1;
    }
    int count = Math.min(length, first.remaining());
    if (!first.get(into, offset, count).hasRemaining()) {
      chunks.remove();
    }
    return count;
  }
}
