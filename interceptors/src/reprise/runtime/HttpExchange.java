package reprise.runtime;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.CookieHandler;
import java.net.HttpURLConnection;
import java.net.MalformedURLException;
import java.net.ProtocolException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The one request of an HttpURLConnection, for its plain and its TLS form alike.
 *
 * <p>The cut is above redirects, retries and the cache: what is recorded is the request as the app
 * made it, and the response that the app was given.
 */
final class HttpExchange {
  private static final String PEER = "http";

  /** The platform's connection. A replay never connects it. */
  final HttpURLConnection real;

  /** The connection that the app holds, which keeps its settings. */
  private final HttpURLConnection front;

  /** Kept here, since the platform hides some of them from a reader. */
  private final Map<String, List<String>> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private volatile Line line;
  private boolean prepared;
  private OutputStream realOutput;
  private InputStream realInput;
  private OutputStream output;
  private InputStream input;
  private Struct response;
  private IOException failure;

  HttpExchange(HttpURLConnection front, HttpURLConnection real) {
    this.front = front;
    this.real = real;
  }

  void setProperty(String key, String value, boolean replaces) {
    if (prepared) {
      throw new IllegalStateException("Cannot set request property after connection is made");
    }
    if (replaces) {
      real.setRequestProperty(key, value);
      properties.remove(key);
    } else {
      real.addRequestProperty(key, value);
    }
    if (value != null) {
      add(properties, key, value);
    }
  }

  private static void add(Map<String, List<String>> headers, String key, String value) {
    if (!headers.containsKey(key)) {
      headers.put(key, new ArrayList<>());
    }
    headers.get(key).add(value);
  }

  String property(String key) {
    List<String> values = key == null ? null : properties.get(key);
    return values == null ? null : values.get(values.size() - 1);
  }

  Map<String, List<String>> properties() {
    return Collections.unmodifiableMap(properties);
  }

  /** Hands the settings to the real connection, and logs the head of the request. */
  private void prepare() throws IOException {
    if (prepared) {
      return;
    }
    prepared = true;
    real.setDoInput(front.getDoInput());
    real.setDoOutput(front.getDoOutput());
    real.setUseCaches(front.getUseCaches());
    real.setConnectTimeout(front.getConnectTimeout());
    real.setReadTimeout(front.getReadTimeout());
    real.setInstanceFollowRedirects(front.getInstanceFollowRedirects());
    String method = front.getRequestMethod();
    method = method.equals("GET") && front.getDoOutput() ? "POST" : method;
    StringBuilder head = new StringBuilder(method + " " + real.getURL());
    line = new Line(PEER, Requests.withoutQuery(head.toString()), true);
    if (front.getIfModifiedSince() != 0) {
      real.setIfModifiedSince(front.getIfModifiedSince());
      head.append("\r\nIf-Modified-Since: ").append(front.getIfModifiedSince());
    }
    for (Map.Entry<String, List<String>> header : properties.entrySet()) {
      for (String value : header.getValue()) {
        head.append("\r\n").append(header.getKey()).append(": ").append(value);
      }
    }
    line.declare(head.append("\r\n\r\n").toString().getBytes(StandardCharsets.UTF_8));
  }

  void connect() throws IOException {
    if (!prepared) {
      prepare();
      Answers.await(question("connect"), Line.online(Answers.of(real::connect)), Answers.NOTHING);
    }
  }

  String question(String verb) {
    return verb + " " + Requests.withoutQuery(front.getURL().toString());
  }

  OutputStream output() throws IOException {
    if (!front.getDoOutput()) {
      throw new ProtocolException("method does not support a request body");
    }
    if (output == null) {
      prepare();
      Answers.Source open = Answers.of(() -> realOutput = real.getOutputStream());
      Answers.await(question("upload to"), Line.online(open), Answers.NOTHING);
      output = new BufferedOutputStream(new Upload(), 16 << 10);
    }
    return output;
  }

  private final class Upload extends OutputStream {
    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] from, int offset, int length) throws IOException {
      byte[] data = Arrays.copyOfRange(from, offset, offset + length);
      line.send(data, () -> realOutput.write(data));
    }

    @Override
    public void close() throws IOException {
      if (response == null) {
        line.send(new byte[0], () -> realOutput.close());
      }
    }
  }

  private Struct response() throws IOException {
    if (response == null && failure == null) {
      try {
        prepare();
        if (output != null) {
          output.flush();
        }
        response = (Struct) line.receive(this::fetch);
        offerCookies();
      } catch (IOException failed) {
        failure = failed;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return response;
  }

  private Struct fetch() throws IOException {
    Struct head = new Struct("response").with("code", real.getResponseCode());
    head.with("message", real.getResponseMessage()).with("status", real.getHeaderField(null));
    List<Object> headers = new ArrayList<>();
    for (int i = 0; real.getHeaderField(i) != null; i++) {
      String key = real.getHeaderFieldKey(i);
      headers.add((key == null ? "" : key) + ": " + real.getHeaderField(i));
    }
    head.with("headers", headers).with("url", real.getURL().toString());
    try {
      realInput = real.getInputStream();
    } catch (IOException refused) {
      head.with("threw", Answers.describe(refused));
      realInput = real.getErrorStream();
    }
    return head.with("body", realInput != null);
  }

  /** The platform would have given them to the app's cookie store. */
  private void offerCookies() throws IOException {
    CookieHandler store = Session.mode.followsValues() ? CookieHandler.getDefault() : null;
    if (store != null) {
      Map<String, List<String>> headers = headers();
      try {
        java.net.URI uri = url().toURI();
        Answers.unrecorded(Answers.of(() -> store.put(uri, headers)));
      } catch (URISyntaxException unusual) {
        android.util.Log.i("Reprise", "cookies were not replayed: " + unusual.getReason());
      }
    }
  }

  int code() throws IOException {
    return response().integer("code");
  }

  String message() throws IOException {
    return response().text("message");
  }

  /** Where the last redirect led. */
  URL url() {
    try {
      return response == null ? real.getURL() : new URL(response.text("url"));
    } catch (MalformedURLException unfit) {
      return real.getURL();
    }
  }

  InputStream input() throws IOException {
    Answers.result(response());
    return body();
  }

  InputStream errors() {
    boolean has = response != null && Answers.hasFailed(response) && (Boolean) response.get("body");
    return has ? body() : null;
  }

  private InputStream body() {
    if (input == null) {
      input = line.input(() -> realInput, () -> release(() -> realInput.close()));
    }
    return input;
  }

  /** Each as "key: value", with no key for the status line. None if the request failed. */
  private List<?> fields() {
    try {
      return response().list("headers");
    } catch (IOException failed) {
      return Collections.emptyList();
    }
  }

  String key(int index) {
    String field = index >= 0 && index < fields().size() ? (String) fields().get(index) : ":";
    return field.startsWith(":") ? null : field.substring(0, field.indexOf(':'));
  }

  String header(int index) {
    String field = index >= 0 && index < fields().size() ? (String) fields().get(index) : null;
    return field == null ? null : field.substring(field.indexOf(':') + 2);
  }

  String header(String key) {
    List<String> values = headers().get(key);
    return values == null ? null : values.get(values.size() - 1);
  }

  Map<String, List<String>> headers() {
    Map<String, List<String>> headers =
        new TreeMap<>(
            (one, other) ->
                (one == null ? "" : one).compareToIgnoreCase(other == null ? "" : other));
    for (int i = 0; i < fields().size(); i++) {
      if (key(i) != null) {
        add(headers, key(i), header(i));
      }
    }
    if (response != null && response.get("status") != null) {
      add(headers, null, response.text("status"));
    }
    return Collections.unmodifiableMap(headers);
  }

  void disconnect() {
    release(real::disconnect);
  }

  private void release(Answers.Effect closing) {
    if (line != null) {
      line.close();
    }
    Connection.closeReal(closing);
  }
}
