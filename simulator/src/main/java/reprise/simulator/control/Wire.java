package reprise.simulator.control;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.json.JSONException;
import org.json.JSONObject;
import reprise.simulator.process.AppProcess;

/**
 * The channel to the host: a line of JSON, then {@code size} bytes if it has that key.
 *
 * <p>It is standard input, in both directions, because the JVM and native code print to standard
 * output. A thread does nothing but read it, so the JVM halts as soon as the host is gone, whatever
 * else is stuck.
 */
final class Wire {
  private static final FileDescriptor CHANNEL = channel();
  private static final OutputStream OUT = new FileOutputStream(CHANNEL);
  private static final BlockingQueue<JSONObject> REQUESTS = new LinkedBlockingQueue<>();

  private Wire() {}

  /** Under a debugger, standard input is the debugger's port and the host names another. */
  private static FileDescriptor channel() {
    try {
      FileDescriptor descriptor = new FileDescriptor();
      Field number = FileDescriptor.class.getDeclaredField("fd");
      number.setAccessible(true);
      number.setInt(descriptor, Integer.getInteger("reprise.wire", 0));
      return descriptor;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  static void open() {
    AppProcess.system("wire", Wire::read);
  }

  /** Waits for the host's next request, which must get one reply. */
  static JSONObject nextRequest() throws InterruptedException {
    return REQUESTS.take();
  }

  /** An object with these keys and values, in turn. */
  static JSONObject object(Object... entries) {
    JSONObject object = new JSONObject();
    try {
      for (int i = 0; i < entries.length; i += 2) {
        object.put((String) entries[i], entries[i + 1]);
      }
    } catch (JSONException e) {
      throw new IllegalArgumentException(e);
    }
    return object;
  }

  static void send(JSONObject message) {
    send(message, new byte[0]);
  }

  /** Sends a message whose {@code size} is that of the payload. */
  static void send(JSONObject message, byte[] payload) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.writeBytes((message + "\n").getBytes(StandardCharsets.UTF_8));
    bytes.writeBytes(payload);
    try {
      synchronized (OUT) {
        bytes.writeTo(OUT);
      }
    } catch (IOException e) {
      // The host has gone, and the reading thread is about to halt the JVM.
    }
  }

  private static void read() {
    try (InputStream in = new BufferedInputStream(new FileInputStream(CHANNEL))) {
      while (true) {
        JSONObject message = new JSONObject(line(in));
        byte[] payload = in.readNBytes(message.optInt("size"));
        switch (message.getString("op")) {
          case "send" -> HostSockets.received(message.getLong("socket"), payload);
          case "close" -> HostSockets.closed(message.getLong("socket"));
          default -> REQUESTS.add(message);
        }
      }
    } catch (EOFException e) {
      Runtime.getRuntime().halt(0);
    } catch (IOException | JSONException e) {
      e.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static String line(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next; (next = in.read()) != '\n'; line.write(next)) {
      if (next < 0) {
        throw new EOFException();
      }
    }
    return line.toString(StandardCharsets.UTF_8);
  }
}
