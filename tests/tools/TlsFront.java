import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import javax.net.ssl.SSLServerSocketFactory;

/**
 * Puts TLS in front of a test's server on loopback, until standard input closes.
 *
 * <p>It takes that server's port, and prints its own. The javax.net.ssl properties name its key.
 */
final class TlsFront {
  public static void main(String[] arguments) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    ServerSocket front = SSLServerSocketFactory.getDefault().createServerSocket(0, 50, loopback);
    System.out.println(front.getLocalPort());
    start(
        () -> {
          while (true) {
            Socket client = front.accept();
            Socket server = new Socket(loopback, Integer.parseInt(arguments[0]));
            start(() -> copy(client, server));
            start(() -> copy(server, client));
          }
        });
    System.in.readAllBytes();
  }

  private static void copy(Socket from, Socket to) throws IOException {
    try (to) {
      from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void start(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException hungUp) {
                // The other direction has closed the socket.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
