package reprise.runtime;

import android.os.Build;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.HandshakeCompletedEvent;
import javax.net.ssl.HandshakeCompletedListener;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;

/**
 * What the app gets for a TLS socket. The real one, with its keys and its randomness, stays inside.
 *
 * <p>No application protocol is negotiated, so clients speak HTTP/1.1, whose requests can be told
 * apart by content.
 */
final class RecordedTlsSocket extends SSLSocket {
  final Connection connection = new Connection("tls", this);

  private final List<HandshakeCompletedListener> listeners = new CopyOnWriteArrayList<>();

  /** Null on replay. */
  private SSLSocket real;

  /** The socket underneath, if closing this one closes it. */
  private final Socket owned;

  private SSLSession session;

  RecordedTlsSocket(Answers.Source create, Socket owned) {
    this.owned = owned;
    Answers.Source keep = Answers.of(() -> real = (SSLSocket) create.get());
    Answers.ask("create a TLS socket", Line.online(keep), Answers.NOTHING);
  }

  @Override
  public void startHandshake() throws IOException {
    Answers.Source shake =
        () -> {
          real.startHandshake();
          return RecordedTlsSession.describe(real.getSession());
        };
    Object result =
        Answers.await("handshake " + connection, Line.online(shake), Line.online(shake));
    session = new RecordedTlsSession((Struct) result);
    for (HandshakeCompletedListener listener : listeners) {
      listener.handshakeCompleted(new HandshakeCompletedEvent(this, session));
    }
  }

  /** As on the platform, a failed handshake gives a session that is not valid. */
  @Override
  public SSLSession getSession() {
    if (session == null) {
      Answers.Source get = Line.online(() -> RecordedTlsSession.describe(real.getSession()));
      Answers.Source none = RecordedTlsSession::failed;
      Object result = Answers.await("session " + connection, Reach.isOnline() ? get : none, none);
      session = new RecordedTlsSession((Struct) result);
    }
    return session;
  }

  @Override
  public void addHandshakeCompletedListener(HandshakeCompletedListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeHandshakeCompletedListener(HandshakeCompletedListener listener) {
    listeners.remove(listener);
  }

  /** Everything is passed on, the check of the host's name above all, except the protocols. */
  @Override
  public void setSSLParameters(SSLParameters parameters) {
    String[] offered = Build.VERSION.SDK_INT >= 29 ? parameters.getApplicationProtocols() : null;
    if (offered != null) {
      parameters.setApplicationProtocols(new String[0]);
    }
    try {
      connection.set("parameters", () -> real.setSSLParameters(parameters));
    } finally {
      if (offered != null) {
        parameters.setApplicationProtocols(offered);
      }
    }
  }

  /** An app changes some and sets them all again, so the real ones must be the start. */
  @Override
  public SSLParameters getSSLParameters() {
    SSLParameters recorded = super.getSSLParameters();
    return real == null ? recorded : real.getSSLParameters();
  }

  @Override
  public String getApplicationProtocol() {
    return "";
  }

  @Override
  public void close() throws IOException {
    connection.close(() -> real.close());
    if (owned != null) {
      Answers.unrecorded(Answers.of(owned::close));
    }
  }

  private String[] names(String what, Answers.Source live) {
    Answers.Source listed = () -> Arrays.asList((String[]) live.get());
    Answers.Source none = () -> Arrays.asList(new String[0]);
    return ((List<?>) Answers.ask(what, listed, none)).toArray(new String[0]);
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return names("supported CipherSuites", () -> real.getSupportedCipherSuites());
  }

  @Override
  public String[] getEnabledCipherSuites() {
    return names("enabled CipherSuites", () -> real.getEnabledCipherSuites());
  }

  @Override
  public void setEnabledCipherSuites(String[] names) {
    connection.set("CipherSuites", () -> real.setEnabledCipherSuites(names));
  }

  @Override
  public String[] getSupportedProtocols() {
    return names("supported Protocols", () -> real.getSupportedProtocols());
  }

  @Override
  public String[] getEnabledProtocols() {
    return names("enabled Protocols", () -> real.getEnabledProtocols());
  }

  @Override
  public void setEnabledProtocols(String[] names) {
    connection.set("Protocols", () -> real.setEnabledProtocols(names));
  }

  @Override
  public void setUseClientMode(boolean on) {
    connection.set("UseClientMode", () -> real.setUseClientMode(on));
  }

  @Override
  public boolean getUseClientMode() {
    return connection.number("UseClientMode", () -> real.getUseClientMode() ? 1 : 0) == 1;
  }

  @Override
  public void setNeedClientAuth(boolean on) {
    connection.set("NeedClientAuth", () -> real.setNeedClientAuth(on));
  }

  @Override
  public boolean getNeedClientAuth() {
    return connection.number("NeedClientAuth", () -> real.getNeedClientAuth() ? 1 : 0) == 1;
  }

  @Override
  public void setWantClientAuth(boolean on) {
    connection.set("WantClientAuth", () -> real.setWantClientAuth(on));
  }

  @Override
  public boolean getWantClientAuth() {
    return connection.number("WantClientAuth", () -> real.getWantClientAuth() ? 1 : 0) == 1;
  }

  @Override
  public void setEnableSessionCreation(boolean on) {
    connection.set("EnableSessionCreation", () -> real.setEnableSessionCreation(on));
  }

  @Override
  public boolean getEnableSessionCreation() {
    return connection.number("EnableSessionCreation", () -> real.getEnableSessionCreation() ? 1 : 0)
        == 1;
  }

  @Override
  public void connect(SocketAddress to) throws IOException {
    connect(to, 0);
  }

  @Override
  public void connect(SocketAddress to, int timeout) throws IOException {
    connection.connect(to, () -> real.connect(to, timeout));
  }

  @Override
  public void bind(SocketAddress local) throws IOException {
    connection.set("bind", () -> real.bind(local));
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return connection.input(() -> real.getInputStream());
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return connection.output(() -> real.getOutputStream());
  }

  @Override
  public void shutdownInput() throws IOException {
    connection.set("shutdownInput", () -> real.shutdownInput());
    connection.inputShut = true;
  }

  @Override
  public void shutdownOutput() throws IOException {
    connection.set("shutdownOutput", () -> real.shutdownOutput());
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
    return connection.address("address", () -> real.getInetAddress());
  }

  @Override
  public InetAddress getLocalAddress() {
    return connection.address("local address", () -> real.getLocalAddress());
  }

  @Override
  public int getPort() {
    return connection.port;
  }

  @Override
  public int getLocalPort() {
    return connection.number("local port", () -> real.getLocalPort());
  }

  @Override
  public SocketAddress getLocalSocketAddress() {
    return isConnected() ? new InetSocketAddress(getLocalAddress(), getLocalPort()) : null;
  }

  @Override
  public void setSoTimeout(int millis) throws SocketException {
    connection.setTimeout(millis, () -> real.setSoTimeout(millis));
  }

  @Override
  public int getSoTimeout() {
    return connection.timeout;
  }

  @Override
  public void setSoLinger(boolean on, int seconds) throws SocketException {
    connection.set("linger", () -> real.setSoLinger(on, seconds));
  }

  @Override
  public int getSoLinger() throws SocketException {
    return connection.number("linger", () -> real.getSoLinger());
  }

  @Override
  public void setTcpNoDelay(boolean on) throws SocketException {
    connection.set("TcpNoDelay", () -> real.setTcpNoDelay(on));
  }

  @Override
  public boolean getTcpNoDelay() throws SocketException {
    return connection.number("TcpNoDelay", () -> real.getTcpNoDelay() ? 1 : 0) == 1;
  }

  @Override
  public void setKeepAlive(boolean on) throws SocketException {
    connection.set("KeepAlive", () -> real.setKeepAlive(on));
  }

  @Override
  public boolean getKeepAlive() throws SocketException {
    return connection.number("KeepAlive", () -> real.getKeepAlive() ? 1 : 0) == 1;
  }

  @Override
  public void setReuseAddress(boolean on) throws SocketException {
    connection.set("ReuseAddress", () -> real.setReuseAddress(on));
  }

  @Override
  public boolean getReuseAddress() throws SocketException {
    return connection.number("ReuseAddress", () -> real.getReuseAddress() ? 1 : 0) == 1;
  }

  @Override
  public void setSendBufferSize(int value) throws SocketException {
    connection.set("SendBufferSize", () -> real.setSendBufferSize(value));
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return connection.number("SendBufferSize", () -> real.getSendBufferSize());
  }

  @Override
  public void setReceiveBufferSize(int value) throws SocketException {
    connection.set("ReceiveBufferSize", () -> real.setReceiveBufferSize(value));
  }

  @Override
  public int getReceiveBufferSize() throws SocketException {
    return connection.number("ReceiveBufferSize", () -> real.getReceiveBufferSize());
  }

  @Override
  public void setTrafficClass(int value) throws SocketException {
    connection.set("TrafficClass", () -> real.setTrafficClass(value));
  }

  @Override
  public int getTrafficClass() throws SocketException {
    return connection.number("TrafficClass", () -> real.getTrafficClass());
  }

  @Override
  public String toString() {
    return connection.toString();
  }
}
