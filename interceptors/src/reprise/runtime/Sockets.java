package reprise.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.URL;
import java.net.URLConnection;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import javax.net.SocketFactory;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

/**
 * Where the app reaches the network: names, sockets and URLs.
 *
 * <p>These are calls of the platform, which R8 cannot rename, so OkHttp and every other client
 * written in Java is covered without being known.
 */
public final class Sockets {
  private Sockets() {}

  public static URLConnection openConnection(URL url) throws IOException {
    return recorded(url.openConnection());
  }

  public static URLConnection openConnection(URL url, Proxy proxy) throws IOException {
    return recorded(url.openConnection(proxy));
  }

  public static URLConnection openConnection(android.net.Network network, URL url)
      throws IOException {
    return recorded(Reach.isOnline() ? network.openConnection(url) : url.openConnection());
  }

  public static InputStream openStream(URL url) throws IOException {
    return openConnection(url).getInputStream();
  }

  public static Object getContent(URL url) throws IOException {
    return openConnection(url).getContent();
  }

  private static URLConnection recorded(URLConnection real) {
    if (isLeftAlone(real) || !(real instanceof HttpURLConnection)) {
      return real;
    }
    return real instanceof HttpsURLConnection
        ? new RecordedHttps((HttpsURLConnection) real)
        : new RecordedHttp((HttpURLConnection) real);
  }

  /** The app's own factory or connection comes back here for the platform's. */
  private static boolean isLeftAlone(Object source) {
    return source.getClass().getClassLoader() == Sockets.class.getClassLoader()
        || (Strand.observed() == null && Reach.isOnline());
  }

  public static InetAddress getByName(String host) throws UnknownHostException {
    return getAllByName(host)[0];
  }

  public static InetAddress[] getAllByName(String host) throws UnknownHostException {
    boolean isLiteral = host == null || host.matches("(\\d+\\.){3}\\d+|.*:.*|");
    if (isLiteral || (Strand.observed() == null && Reach.isOnline())) {
      return InetAddress.getAllByName(host);
    }
    Answers.Source resolve =
        () -> {
          List<Object> found = new ArrayList<>();
          for (InetAddress address : InetAddress.getAllByName(host)) {
            found.add(toValue(address));
          }
          return found;
        };
    Answers.Source fail =
        () -> {
          if (Session.mode.followsValues()) {
            Session.deviate(Deviation.UNKNOWN_REQUEST, 0, "a lookup of " + host + " was not sent");
          }
          throw new UnknownHostException("Unable to resolve host \"" + host + '"');
        };
    List<?> found =
        (List<?>) Answers.await("resolve " + host, Reach.isOnline() ? resolve : fail, fail);
    InetAddress[] addresses = new InetAddress[found.size()];
    for (int i = 0; i < addresses.length; i++) {
      addresses[i] = toAddress(found.get(i));
    }
    return addresses;
  }

  /** Its name is taken from its text, since asking for it may start a reverse lookup. */
  static Struct toValue(InetAddress address) {
    if (address == null) {
      return null;
    }
    String name = address.toString().substring(0, address.toString().indexOf('/'));
    return new Struct("address").with("name", name).with("bytes", address.getAddress());
  }

  static InetAddress toAddress(Object value) {
    if (value == null) {
      return null;
    }
    String name = ((Struct) value).text("name");
    try {
      byte[] bytes = (byte[]) ((Struct) value).get("bytes");
      return InetAddress.getByAddress(name.isEmpty() ? null : name, bytes);
    } catch (UnknownHostException unfit) {
      throw new IllegalArgumentException("the plan holds a malformed address", unfit);
    }
  }

  public static Socket createSocket(SocketFactory factory) throws IOException {
    if (isLeftAlone(factory)) {
      return factory.createSocket();
    }
    return factory instanceof SSLSocketFactory
        ? new RecordedTlsSocket(factory::createSocket, null)
        : new RecordedSocket();
  }

  public static Socket createSocket(SocketFactory factory, String host, int port)
      throws IOException {
    return isLeftAlone(factory)
        ? factory.createSocket(host, port)
        : over(factory, new RecordedSocket(host, port), host);
  }

  public static Socket createSocket(SocketFactory factory, InetAddress address, int port)
      throws IOException {
    return isLeftAlone(factory)
        ? factory.createSocket(address, port)
        : over(factory, new RecordedSocket(address, port), nameOf(address));
  }

  public static Socket createSocket(
      SocketFactory factory, String host, int port, InetAddress local, int localPort)
      throws IOException {
    return isLeftAlone(factory)
        ? factory.createSocket(host, port, local, localPort)
        : over(factory, new RecordedSocket(host, port, local, localPort), host);
  }

  public static Socket createSocket(
      SocketFactory factory, InetAddress address, int port, InetAddress local, int localPort)
      throws IOException {
    return isLeftAlone(factory)
        ? factory.createSocket(address, port, local, localPort)
        : over(factory, new RecordedSocket(address, port, local, localPort), nameOf(address));
  }

  public static Socket createSocket(
      SSLSocketFactory factory, Socket plain, String host, int port, boolean closes)
      throws IOException {
    if (isLeftAlone(factory)) {
      return factory.createSocket(plain, host, port, closes);
    }
    RecordedTlsSocket socket =
        new RecordedTlsSocket(
            () -> factory.createSocket(plain, host, port, closes), closes ? plain : null);
    socket.connection.timeout = plain.getSoTimeout();
    socket.connection.open(host, port);
    return socket;
  }

  private static Socket over(SocketFactory factory, Socket plain, String host) throws IOException {
    return factory instanceof SSLSocketFactory
        ? createSocket((SSLSocketFactory) factory, plain, host, plain.getPort(), true)
        : plain;
  }

  private static String nameOf(InetAddress address) {
    return new InetSocketAddress(address, 0).getHostString();
  }

  /** What a connecting constructor does. */
  static void connect(Socket socket, InetAddress to, int port, InetAddress local, int localPort)
      throws IOException {
    try {
      if (local != null || localPort != 0) {
        socket.bind(new InetSocketAddress(local, localPort));
      }
      socket.connect(new InetSocketAddress(to, port));
    } catch (IOException failure) {
      socket.close();
      throw failure;
    }
  }

  // Datagrams and channels are not recorded, but they must not leave a replay either.

  public static void send(DatagramSocket socket, DatagramPacket packet) throws IOException {
    requireOnline("a datagram");
    socket.send(packet);
  }

  public static int send(DatagramChannel channel, java.nio.ByteBuffer data, SocketAddress to)
      throws IOException {
    requireOnline("a datagram");
    return channel.send(data, to);
  }

  public static SocketChannel open() throws IOException {
    requireOnline("a request on a SocketChannel");
    return SocketChannel.open();
  }

  public static SocketChannel open(SocketAddress to) throws IOException {
    requireOnline("a request on a SocketChannel");
    return SocketChannel.open(to);
  }

  private static void requireOnline(String what) throws IOException {
    if (!Reach.isOnline()) {
      if (Session.mode.followsValues()) {
        Session.deviate(
            Deviation.UNKNOWN_REQUEST, 0, what + " cannot be replayed, and was not sent");
      }
      throw Line.offline();
    }
  }
}
