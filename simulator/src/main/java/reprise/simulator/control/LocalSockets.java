package reprise.simulator.control;

import android.net.Credentials;
import android.net.LocalSocketAddress;
import java.io.FileDescriptor;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketOptions;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;
import reprise.simulator.process.AppProcess;

/**
 * Android's local stream sockets, kept in memory: the confined JVM may open no real one.
 *
 * <p>The app can reach its own sockets, and the host can reach the app's.
 */
@Replaces("android.net.LocalSocketImpl")
public final class LocalSockets {
  private static final int BUFFER_BYTES = 212_992;

  /** Guards both maps and every backlog. */
  private static final Object LOCK = new Object();

  private static final Map<Object, Socket> SOCKETS = new WeakHashMap<>();
  private static final Map<String, Socket> LISTENING = new HashMap<>();

  /** Where a socket's writes go. */
  interface Peer {
    void send(byte[] bytes) throws IOException;

    void end();
  }

  private static final class Socket {
    final Deque<Socket> backlog = new ArrayDeque<>();
    Pipe input = new Pipe();
    Peer peer;
    int peerUid;
    String name;
    boolean closed;

    void close() {
      synchronized (LOCK) {
        closed = true;
        LISTENING.remove(name, this);
        backlog.forEach(Socket::close);
        LOCK.notifyAll();
      }
      input.end();
      if (peer != null) {
        peer.end();
      }
    }
  }

  private LocalSockets() {}

  /** Forgets the sockets of a process that has died. */
  static void forget() {
    synchronized (LOCK) {
      SOCKETS.clear();
      LISTENING.clear();
      LOCK.notifyAll();
    }
  }

  /** Queues a connection for the app to accept, waiting this long for it to listen. */
  static boolean offer(String name, Pipe toApp, Peer fromApp, int uid, long millis) {
    Socket accepted = new Socket();
    accepted.input = toApp;
    accepted.peer = fromApp;
    accepted.peerUid = uid;
    synchronized (LOCK) {
      if (millis > 0) {
        await(LOCK, millis, () -> LISTENING.containsKey(name) || AppProcess.current() == null);
      }
      Socket server = LISTENING.get(name);
      LOCK.notifyAll();
      return server != null && server.backlog.add(accepted);
    }
  }

  /** Waits on a held monitor, for ever if {@code millis} is 0. Like Linux, ignores interrupts. */
  static boolean await(Object monitor, long millis, BooleanSupplier done) {
    long deadline = System.nanoTime() / 1_000_000 + (millis == 0 ? Long.MAX_VALUE / 2 : millis);
    boolean interrupted = false;
    for (long left;
        !done.getAsBoolean() && (left = deadline - System.nanoTime() / 1_000_000) > 0; ) {
      try {
        monitor.wait(left);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return done.getAsBoolean();
  }

  public static void create(Object self) {
    adopt(self, new Socket());
  }

  public static void bind(Object self, LocalSocketAddress address) throws IOException {
    synchronized (LOCK) {
      Socket socket = of(self);
      if (LISTENING.putIfAbsent(address.getName(), socket) != null) {
        throw new IOException("Address already in use");
      }
      socket.name = address.getName();
      LOCK.notifyAll();
    }
  }

  @Replaces("android.net.LocalSocket")
  public static void checkConnected(Object self) {
    Members.set(self, "isConnected", true);
    Members.set(self, "isBound", true);
    Members.set(self, "implCreated", true);
  }

  public static void listen(Object self) throws IOException {
    of(self);
  }

  public static void accept(Object self, Object accepted) throws IOException {
    synchronized (LOCK) {
      Socket server = of(self);
      await(LOCK, 0, () -> server.closed || !server.backlog.isEmpty());
      if (server.closed) {
        throw new IOException("socket closed");
      }
      adopt(accepted, server.backlog.remove());
    }
  }

  public static void connect(Object self, LocalSocketAddress address) throws IOException {
    Socket client = of(self);
    Pipe toServer = new Pipe();
    client.peerUid = android.os.Process.myUid();
    if (!offer(address.getName(), toServer, client.input, client.peerUid, 0)) {
      throw new IOException("Connection refused");
    }
    client.peer = toServer;
  }

  public static InputStream getInputStream(Object self) throws IOException {
    Socket socket = of(self);
    return new FilterInputStream(socket.input) {
      @Override
      public void close() {
        socket.close();
      }
    };
  }

  public static OutputStream getOutputStream(Object self) throws IOException {
    Socket socket = of(self);
    return new OutputStream() {
      @Override
      public void write(int one) throws IOException {
        write(new byte[] {(byte) one});
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (socket.closed || socket.peer == null) {
          throw new IOException("socket closed");
        }
        if (length > 0) {
          socket.peer.send(Arrays.copyOfRange(bytes, offset, offset + length));
        }
      }

      @Override
      public void close() {
        socket.close();
      }
    };
  }

  public static void shutdownInput(Object self) throws IOException {
    of(self).input.end();
  }

  public static void shutdownOutput(Object self) throws IOException {
    Peer peer = of(self).peer;
    if (peer != null) {
      peer.end();
    }
  }

  public static Object getOption(Object self, int option) throws IOException {
    return option == SocketOptions.SO_TIMEOUT ? of(self).input.timeoutMillis : BUFFER_BYTES;
  }

  public static void setOption(Object self, int option, Object value) throws IOException {
    if (option == SocketOptions.SO_TIMEOUT) {
      of(self).input.timeoutMillis = (Integer) value;
    }
  }

  public static Credentials getPeerCredentials(Object self) throws IOException {
    int uid = of(self).peerUid;
    return new Credentials(0, uid, uid);
  }

  public static void close(Object self) {
    Socket socket;
    synchronized (LOCK) {
      socket = SOCKETS.remove(self);
    }
    if (socket != null) {
      socket.close();
    }
  }

  private static void adopt(Object self, Socket socket) {
    Members.set(self, "fd", new FileDescriptor());
    synchronized (LOCK) {
      SOCKETS.put(self, socket);
    }
  }

  private static Socket of(Object self) throws IOException {
    synchronized (LOCK) {
      Socket socket = SOCKETS.get(self);
      if (socket == null) {
        throw new IOException("socket not created");
      }
      return socket;
    }
  }
}
