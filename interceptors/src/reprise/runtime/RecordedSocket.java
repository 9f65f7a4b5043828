package reprise.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;

/**
 * What the app gets for a plain socket. {@link Connection} does the work.
 *
 * <p>It is itself the real socket, since the platform's TLS may reach inside it for the descriptor.
 */
public final class RecordedSocket extends Socket {
  final Connection connection = new Connection("tcp", this);

  public RecordedSocket() {}

  public RecordedSocket(Proxy proxy) {
    super(proxy);
  }

  public RecordedSocket(String host, int port) throws IOException {
    this(host, port, null, 0);
  }

  public RecordedSocket(InetAddress address, int port) throws IOException {
    this(address, port, null, 0);
  }

  public RecordedSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    Sockets.connect(this, Sockets.getByName(host), port, local, localPort);
  }

  public RecordedSocket(InetAddress address, int port, InetAddress local, int localPort)
      throws IOException {
    Sockets.connect(this, address, port, local, localPort);
  }

  @Override
  public void connect(SocketAddress to) throws IOException {
    connect(to, 0);
  }

  @Override
  public void connect(SocketAddress to, int timeout) throws IOException {
    connection.connect(to, () -> super.connect(to, timeout));
  }

  @Override
  public void bind(SocketAddress local) throws IOException {
    connection.set("bind", () -> super.bind(local));
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return connection.input(() -> super.getInputStream());
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return connection.output(() -> super.getOutputStream());
  }

  @Override
  public void shutdownInput() throws IOException {
    connection.set("shutdownInput", () -> super.shutdownInput());
    connection.inputShut = true;
  }

  @Override
  public void shutdownOutput() throws IOException {
    connection.set("shutdownOutput", () -> super.shutdownOutput());
    connection.outputShut = true;
  }

  @Override
  public boolean isInputShutdown() {
    return connection.inputShut;
  }

  @Override
  public boolean isOutputShutdown() {
    return connection.outputShut;
  }

  @Override
  public boolean isConnected() {
    return connection.isConnected();
  }

  @Override
  public boolean isClosed() {
    return connection.isClosed();
  }

  @Override
  public InetAddress getInetAddress() {
    return connection.address("address", () -> super.getInetAddress());
  }

  @Override
  public InetAddress getLocalAddress() {
    return connection.address("local address", () -> super.getLocalAddress());
  }

  @Override
  public int getPort() {
    return connection.port;
  }

  @Override
  public int getLocalPort() {
    return connection.number("local port", () -> super.getLocalPort());
  }

  @Override
  public SocketAddress getLocalSocketAddress() {
    return isConnected() ? new InetSocketAddress(getLocalAddress(), getLocalPort()) : null;
  }

  @Override
  public void setSoTimeout(int millis) throws SocketException {
    connection.setTimeout(millis, () -> super.setSoTimeout(millis));
  }

  @Override
  public int getSoTimeout() {
    return connection.timeout;
  }

  @Override
  public void setSoLinger(boolean on, int seconds) throws SocketException {
    connection.set("linger", () -> super.setSoLinger(on, seconds));
  }

  @Override
  public int getSoLinger() throws SocketException {
    return connection.number("linger", () -> super.getSoLinger());
  }

  @Override
  public void setTcpNoDelay(boolean on) throws SocketException {
    connection.set("TcpNoDelay", () -> super.setTcpNoDelay(on));
  }

  @Override
  public boolean getTcpNoDelay() throws SocketException {
    return connection.number("TcpNoDelay", () -> super.getTcpNoDelay() ? 1 : 0) == 1;
  }

  @Override
  public void setKeepAlive(boolean on) throws SocketException {
    connection.set("KeepAlive", () -> super.setKeepAlive(on));
  }

  @Override
  public boolean getKeepAlive() throws SocketException {
    return connection.number("KeepAlive", () -> super.getKeepAlive() ? 1 : 0) == 1;
  }

  @Override
  public void setReuseAddress(boolean on) throws SocketException {
    connection.set("ReuseAddress", () -> super.setReuseAddress(on));
  }

  @Override
  public boolean getReuseAddress() throws SocketException {
    return connection.number("ReuseAddress", () -> super.getReuseAddress() ? 1 : 0) == 1;
  }

  @Override
  public void setSendBufferSize(int value) throws SocketException {
    connection.set("SendBufferSize", () -> super.setSendBufferSize(value));
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return connection.number("SendBufferSize", () -> super.getSendBufferSize());
  }

  @Override
  public void setReceiveBufferSize(int value) throws SocketException {
    connection.set("ReceiveBufferSize", () -> super.setReceiveBufferSize(value));
  }

  @Override
  public int getReceiveBufferSize() throws SocketException {
    return connection.number("ReceiveBufferSize", () -> super.getReceiveBufferSize());
  }

  @Override
  public void setTrafficClass(int value) throws SocketException {
    connection.set("TrafficClass", () -> super.setTrafficClass(value));
  }

  @Override
  public int getTrafficClass() throws SocketException {
    return connection.number("TrafficClass", () -> super.getTrafficClass());
  }

  @Override
  public String toString() {
    return connection.toString();
  }

  @Override
  public void close() {
    connection.close(() -> super.close());
  }
}
