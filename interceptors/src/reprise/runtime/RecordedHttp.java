package reprise.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.URL;
import java.util.List;
import java.util.Map;

/** What the app gets for an http URL. {@link HttpExchange} does the work. */
final class RecordedHttp extends HttpURLConnection {
  private final HttpExchange exchange;

  RecordedHttp(HttpURLConnection real) {
    super(real.getURL());
    exchange = new HttpExchange(this, real);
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
