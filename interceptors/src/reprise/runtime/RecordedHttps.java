package reprise.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.URL;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

/**
 * What the app gets for an https URL. It must have this superclass, so it repeats {@link
 * RecordedHttp}.
 */
final class RecordedHttps extends HttpsURLConnection {
  private final HttpExchange exchange;
  private final HttpsURLConnection secure;

  RecordedHttps(HttpsURLConnection real) {
    super(real.getURL());
    exchange = new HttpExchange(this, real);
    secure = real;
  }

  @Override
  public void setSSLSocketFactory(SSLSocketFactory factory) {
    super.setSSLSocketFactory(factory);
    secure.setSSLSocketFactory(factory);
  }

  @Override
  public void setHostnameVerifier(HostnameVerifier verifier) {
    super.setHostnameVerifier(verifier);
    secure.setHostnameVerifier(verifier);
  }

  @Override
  public String getCipherSuite() {
    return (String) Answers.ask(exchange.question("cipher of"), secure::getCipherSuite);
  }

  @Override
  public Certificate[] getLocalCertificates() {
    return Certificates.toChain(
        Answers.ask(
            exchange.question("own certificates for"),
            () -> Certificates.toValue(secure.getLocalCertificates())));
  }

  @Override
  public Certificate[] getServerCertificates() {
    return Certificates.toChain(
        Answers.ask(
            exchange.question("certificates of"),
            () -> Certificates.toValue(secure.getServerCertificates())));
  }

  @Override
  public void setRequestMethod(String name) throws ProtocolException {
    exchange.real.setRequestMethod(name);
    method = name;
  }

  @Override
  public void setRequestProperty(String key, String value) {
    exchange.setProperty(key, value, true);
  }

  @Override
  public void addRequestProperty(String key, String value) {
    exchange.setProperty(key, value, false);
  }

  @Override
  public String getRequestProperty(String key) {
    return exchange.property(key);
  }

  @Override
  public Map<String, List<String>> getRequestProperties() {
    return exchange.properties();
  }

  @Override
  public void setFixedLengthStreamingMode(int length) {
    exchange.real.setFixedLengthStreamingMode(length);
  }

  @Override
  public void setFixedLengthStreamingMode(long length) {
    exchange.real.setFixedLengthStreamingMode(length);
  }

  @Override
  public void setChunkedStreamingMode(int length) {
    exchange.real.setChunkedStreamingMode(length);
  }

  @Override
  public void connect() throws IOException {
    exchange.connect();
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return exchange.output();
  }

  @Override
  public int getResponseCode() throws IOException {
    return exchange.code();
  }

  @Override
  public String getResponseMessage() throws IOException {
    return exchange.message();
  }

  @Override
  public URL getURL() {
    return exchange.url();
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return exchange.input();
  }

  @Override
  public InputStream getErrorStream() {
    return exchange.errors();
  }

  @Override
  public String getHeaderFieldKey(int index) {
    return exchange.key(index);
  }

  @Override
  public String getHeaderField(int index) {
    return exchange.header(index);
  }

  @Override
  public String getHeaderField(String key) {
    return exchange.header(key);
  }

  @Override
  public Map<String, List<String>> getHeaderFields() {
    return exchange.headers();
  }

  @Override
  public boolean usingProxy() {
    return (Boolean) Answers.ask(exchange.question("proxy for"), exchange.real::usingProxy);
  }

  @Override
  public void disconnect() {
    exchange.disconnect();
  }
}
