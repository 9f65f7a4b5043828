import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.URL;
import java.net.URLConnection;
import java.nio.channels.SocketChannel;
import javax.net.SocketFactory;

# The cut is above TLS, at calls of the platform, so it holds for any client and after R8.
[Network]
[hook Sockets] URLConnection URL.openConnection();
[hook Sockets] URLConnection URL.openConnection(java.net.Proxy);
[hook Sockets] URLConnection android.net.Network.openConnection(URL);
[hook Sockets] java.io.InputStream URL.openStream();
[hook Sockets] Object URL.getContent();

[hook Sockets] static InetAddress InetAddress.getByName(String);
[hook Sockets] static InetAddress[] InetAddress.getAllByName(String);

[instead RecordedSocket] Socket;
[hook Sockets] Socket SocketFactory.createSocket();
[hook Sockets] Socket SocketFactory.createSocket(String, int);
[hook Sockets] Socket SocketFactory.createSocket(InetAddress, int);
[hook Sockets] Socket SocketFactory.createSocket(String, int, InetAddress, int);
[hook Sockets] Socket SocketFactory.createSocket(InetAddress, int, InetAddress, int);
[hook Sockets] Socket javax.net.ssl.SSLSocketFactory.createSocket(Socket, String, int, boolean);

# Not recorded, only kept from leaving a replay.
[hook Sockets] void java.net.DatagramSocket.send(java.net.DatagramPacket);
[hook Sockets] int java.nio.channels.DatagramChannel.send(java.nio.ByteBuffer, SocketAddress);
[hook Sockets] static SocketChannel SocketChannel.open();
[hook Sockets] static SocketChannel SocketChannel.open(SocketAddress);
[downcall] [outward] long android.app.DownloadManager.enqueue(android.app.DownloadManager.Request);
