package reprise.runtime;

import android.net.LocalServerSocket;
import android.net.LocalSocket;
import android.os.SystemClock;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * Answers the host over a local socket, one JSON object a line.
 *
 * <p>Any app can reach an abstract socket, and any process on the computer can reach the port that
 * adb forwards to it. So a client must have adb's uid and give the launch's token.
 */
final class Control {
  private static final int ROOT_UID = 0;
  private static final int SHELL_UID = 2000;
  private static final long POLL_MS = 15;
  private static final long MAIN_THREAD_PATIENCE_MS = 30_000;
  private static final long LAST_SETTLE_MS = 2000;

  private static final Name EXTERNAL = Name.described("device action");
  private static final Object END = new Object();

  /** The device actions and stops whose turn has come, and then the end. */
  private static final BlockingQueue<Object> EVENTS = new LinkedBlockingQueue<>();

  private static volatile boolean deviceReady = true;

  /** The host asks again once it has done what it was last handed. */
  private static volatile Object handedOver;

  private static final AtomicInteger HOSTS = new AtomicInteger();

  private Control() {}

  /** Whether a client that gave the token is connected. */
  static boolean hasHost() {
    return HOSTS.get() > 0;
  }

  static void listen(String name, String token) throws IOException {
    LocalServerSocket server = new LocalServerSocket(name);
    Session.daemon(
        "control",
        () -> {
          while (true) {
            LocalSocket client;
            try {
              client = server.accept();
            } catch (IOException closed) {
              return;
            }
            Session.daemon("client", () -> serve(client, token));
          }
        });
  }

  private static void serve(LocalSocket client, String token) {
    boolean trusted = false;
    try (LocalSocket socket = client) {
      int uid = socket.getPeerCredentials().getUid();
      if (uid != SHELL_UID && uid != ROOT_UID) {
        return;
      }
      BufferedReader in =
          new BufferedReader(
              new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
      for (String line; (line = in.readLine()) != null; ) {
        JSONObject request = new JSONObject(line);
        if (!trusted) {
          if (!MessageDigest.isEqual(utf8(request.optString("token")), utf8(token))) {
            return;
          }
          trusted = true;
          HOSTS.incrementAndGet();
        }
        socket.getOutputStream().write(utf8(answer(request) + "\n"));
      }
    } catch (IOException | JSONException | InterruptedException gone) {
      android.util.Log.i("Reprise", "the host's connection ended: " + gone);
    } finally {
      if (trusted) {
        HOSTS.decrementAndGet();
      }
    }
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static JSONObject answer(JSONObject request) throws JSONException, InterruptedException {
    JSONObject reply = new JSONObject();
    try {
      switch (request.getString("op")) {
        case "hello":
          return reply.put("ok", true);
        case "screen":
          return onMain(Screen::describe, MAIN_THREAD_PATIENCE_MS);
        case "settle":
          return reply.put("settled", settle(request.getLong("ms")));
        case "glance":
          return Glances.answer(request);
        case "external":
          String action = request.getString("action");
          return reply.put("ok", onMain(() -> noteExternal(null, action), MAIN_THREAD_PATIENCE_MS));
        case "counts":
          // Asking the main thread is how the host learns that it hangs.
          reply.put("recording", onMain(() -> Session.running, MAIN_THREAD_PATIENCE_MS));
          return new JSONObject()
              .put("counts", reply.put("inputs", Log.inputs).put("tasks", Log.tasks));
        case "type":
          String text = request.getString("text");
          return reply.put("ok", onMain(() -> Injection.type(text), MAIN_THREAD_PATIENCE_MS));
        case "touch":
          Injection.touch(request.getJSONObject("touch"));
          return reply.put("ok", true);
        case "finish":
          finish();
          return reply.put("ok", true);
        case "record_call":
          Calls.record(request.getString("method"), request.getString("inputs"));
          return reply.put("ok", true);
        case "probe_call":
          Callable<JSONObject> call =
              () -> Calls.probe(request.getString("inputs"), request.getInt("steps"));
          return reply.put("call", onMain(call, MAIN_THREAD_PATIENCE_MS));
        case "follow":
          return follow(request.optLong("ms"));
        default:
          return reply.put("error", "unknown request");
      }
    } catch (TimeoutException stuck) {
      return reply.put("error", "the app's main thread does not respond");
    } catch (ExecutionException failure) {
      return reply.put("error", android.util.Log.getStackTraceString(failure.getCause()));
    }
  }

  private static boolean settle(long millis) throws InterruptedException, ExecutionException {
    long deadline = SystemClock.uptimeMillis() + millis;
    Rest.expectInput();
    try {
      for (long left = millis; left > 0; left = deadline - SystemClock.uptimeMillis()) {
        if (onMain(Checkpoints::settle, left)) {
          return true;
        }
        Thread.sleep(Math.min(POLL_MS, left));
      }
    } catch (TimeoutException busy) {
      return false;
    }
    return false;
  }

  private static void finish() throws InterruptedException, ExecutionException, TimeoutException {
    settle(LAST_SETTLE_MS);
    onMain(
        () -> {
          Checkpoints.takeLast();
          Session.finish();
          return null;
        },
        MAIN_THREAD_PATIENCE_MS);
  }

  private static JSONObject follow(long millis) throws JSONException, InterruptedException {
    if (handedOver instanceof Long) {
      Stops.release();
    } else if (handedOver != null) {
      deviceReady = true;
    }
    Object event = millis == 0 ? EVENTS.take() : EVENTS.poll(millis, TimeUnit.MILLISECONDS);
    handedOver = event;
    if (event == null) {
      return new JSONObject().put("waiting", true);
    }
    if (event == END) {
      EVENTS.add(END);
      return new JSONObject().put("finished", true);
    }
    return new JSONObject().put(event instanceof Long ? "stopped" : "external", event);
  }

  static <T> T onMain(Callable<T> work, long millis)
      throws InterruptedException, ExecutionException, TimeoutException {
    FutureTask<T> task = new FutureTask<>(work);
    Loop.main.tick(task, 0);
    try {
      return task.get(millis, TimeUnit.MILLISECONDS);
    } finally {
      task.cancel(false);
    }
  }

  private static boolean noteExternal(Step step, Object action) {
    Schedule.begin(Loop.main.strand, Kind.EXTERNAL, EXTERNAL, step, action);
    if (step != null) {
      deviceReady = false;
      EVENTS.add(action);
    }
    Schedule.end(Loop.main.strand);
    return true;
  }

  /** Has the host repeat something that only the device can do. False if it is still busy. */
  static boolean replayExternal(Step step) {
    return deviceReady && noteExternal(step, step.payload);
  }

  /** Inputs wait for the host to finish a device action. Messages, which it may need, do not. */
  static boolean isDeviceReady() {
    return deviceReady;
  }

  static void announceStop(long task) {
    EVENTS.add(task);
  }

  static void announceEnd() {
    EVENTS.add(END);
  }
}
