package reprise.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.Arrays;

/**
 * One socket of the app, for its plain and its TLS form alike. Each method is given the real call.
 *
 * <p>A caller whose work is not being recorded, such as the platform's TLS over a plain socket,
 * reaches the real socket directly.
 */
final class Connection {
  volatile boolean inputShut;
  volatile boolean outputShut;
  volatile int timeout;
  volatile int port;

  private final String scheme;
  private final Socket front;
  private volatile String peer;
  private volatile Line line;
  private volatile boolean closed;
  private InputStream input;

  Connection(String scheme, Socket front) {
    this.scheme = scheme;
    this.front = front;
    peer = scheme;
  }

  void connect(SocketAddress to, Answers.Effect connect) throws IOException {
    if (!(to instanceof InetSocketAddress)) {
      throw new IllegalArgumentException("Unsupported address type");
    }
    InetSocketAddress address = (InetSocketAddress) to;
    String question = "connect " + name(address.getHostString(), address.getPort());
    Answers.Source refuse =
        () -> {
          throw new Conversation(question, question, false).refuse(0);
        };
    Answers.await(question, Line.online(Answers.of(connect)), refuse);
    open(address.getHostString(), address.getPort());
  }

  private String name(String host, int remotePort) {
    return scheme + "://" + host + ":" + remotePort;
  }

  void open(String host, int remotePort) {
    port = remotePort;
    peer = name(host, remotePort);
    line = new Line(peer, peer, false);
    line.timeout = timeout;
  }

  boolean isConnected() {
    return line != null;
  }

  /** Another thread may be closing it just now. */
  boolean isClosed() {
    return Values.outcome(Line.STATE_SITE, closed);
  }

  InputStream input(Answers.Source real) throws IOException {
    if (isDirect()) {
      return (InputStream) Answers.unrecorded(Line.online(real));
    }
    synchronized (this) {
      input = input != null ? input : line.input(real, front::close);
      return input;
    }
  }

  OutputStream output(Answers.Source real) throws IOException {
    if (isDirect()) {
      return (OutputStream) Answers.unrecorded(Line.online(real));
    }
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] from, int offset, int length) throws IOException {
        if (offset < 0 || length < 0 || length > from.length - offset) {
          throw new IndexOutOfBoundsException();
        }
        byte[] data = Arrays.copyOfRange(from, offset, offset + length);
        line.send(data, () -> ((OutputStream) real.get()).write(data));
      }

      @Override
      public void close() throws IOException {
        front.close();
      }
    };
  }

  private boolean isDirect() throws SocketException {
    if (isClosed() || !isConnected()) {
      throw new SocketException(isConnected() ? "Socket is closed" : "Socket is not connected");
    }
    return Strand.observed() == null;
  }

  /** Changes an option. Only its failure matters to a replay. */
  void set(String option, Answers.Effect change) {
    Answers.Source live = Reach.isOnline() ? Answers.of(change) : Answers.NOTHING;
    Answers.ask("set " + option + " of " + peer, live, Answers.NOTHING);
  }

  void setTimeout(int millis, Answers.Effect change) {
    set("timeout", change);
    timeout = millis;
    if (line != null) {
      line.timeout = millis;
    }
  }

  int number(String what, Answers.Source real) {
    Answers.Source none = () -> 0;
    Object answer = Answers.ask(what + " of " + peer, Reach.isOnline() ? real : none, none);
    return ((Number) answer).intValue();
  }

  InetAddress address(String what, Answers.Source real) {
    if (Strand.observed() == null && Reach.isOnline()) {
      return (InetAddress) Answers.unrecorded(real);
    }
    Answers.Source none = () -> Sockets.toValue(InetAddress.getLoopbackAddress());
    Answers.Source live = () -> Sockets.toValue((InetAddress) real.get());
    return Sockets.toAddress(
        Answers.ask(what + " of " + peer, Reach.isOnline() ? live : none, none));
  }

  void close(Answers.Effect real) {
    if (line != null) {
      line.close();
    }
    closeReal(real);
    closed = true;
  }

  /** A failure to close is kept from the app, so that there is nothing to replay. */
  static void closeReal(Answers.Effect real) {
    if (Reach.isOnline()) {
      Answers.attempt(new Struct("closed"), Answers.of(real));
    }
  }

  @Override
  public String toString() {
    return peer;
  }
}
