package reprise.simulator.control;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import reprise.simulator.hardware.Locations;
import reprise.simulator.hardware.Microphone;
import reprise.simulator.hardware.Scene;
import reprise.simulator.hardware.Sensors;
import reprise.simulator.natives.Poll;
import reprise.simulator.process.AppCode;
import reprise.simulator.process.AppProcess;
import reprise.simulator.process.Death;
import reprise.simulator.system.Phone;

/** The simulator's entry point: boots the framework, and then does what the host asks, in turn. */
public final class Control implements AppProcess.Observer {
  private final JSONObject profile;
  private volatile Phone phone;
  private volatile Locations locations;

  private record Reply(JSONObject fields, byte[] payload) {
    static Reply of(Object... entries) {
      return new Reply(Wire.object(entries), new byte[0]);
    }

    static Reply bytes(byte[] payload) {
      return new Reply(Wire.object("size", payload.length), payload);
    }
  }

  private Control(JSONObject profile) {
    this.profile = profile;
  }

  /** Takes its settings from system properties. Ends only by halting. */
  public static void main(String[] arguments) {
    Thread.currentThread().setName("control");
    try {
      Wire.open();
      JSONObject profile = new JSONObject(System.getProperty("reprise.profile"));
      Locale.setDefault(Locale.forLanguageTag(profile.getString("locale")));
      Phone.boot();
      new Control(profile).serve();
    } catch (InterruptedException | JSONException | RuntimeException | Error e) {
      e.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private void serve() throws InterruptedException {
    System.setOut(Logcat.stream(Logcat.INFO, "System.out"));
    System.setErr(Logcat.stream(Logcat.WARN, "System.err"));
    AppProcess.prepare(this);
    while (true) {
      JSONObject request = Wire.nextRequest();
      Reply reply;
      try {
        reply = answer(request);
      } catch (IOException | JSONException | RuntimeException | Error e) {
        e.printStackTrace();
        boolean refusal =
            e instanceof IllegalArgumentException || e instanceof IllegalStateException;
        reply = Reply.of("error", refusal && e.getMessage() != null ? e.getMessage() : "" + e);
      }
      Wire.send(reply.fields, reply.payload);
    }
  }

  private Reply answer(JSONObject request) throws IOException, JSONException {
    String op = request.getString("op");
    AppProcess.awaitBurial();
    switch (op) {
      case "install" -> install(request.getJSONArray("apks"), request.getString("classes"));
      case "launch" ->
          phone.launch(
              request.isNull("instrumentation") ? null : request.getString("instrumentation"));
      case "kill" -> {
        return Reply.of("doubt", AppProcess.kill());
      }
      case "forceStop" -> phone.forceStop();
      case "connect" -> {
        String name = request.getString("name");
        long socket = request.getLong("socket");
        return Reply.of("connected", HostSockets.connect(name, socket, request.getLong("ms")));
      }
      case "screenshot" -> {
        return Reply.bytes(phone.screenshot());
      }
      case "foreground" -> {
        return Reply.of("package", phone.foreground());
      }
      case "logcat" -> {
        return Reply.bytes(Logcat.text().getBytes(StandardCharsets.UTF_8));
      }
      default -> Actions.perform(op, request, phone, locations);
    }
    return Reply.of();
  }

  /** Each installation gets a new phone, so that nothing of the system's carries over either. */
  private void install(JSONArray paths, String classes) throws IOException, JSONException {
    List<Path> apks = new ArrayList<>();
    for (int i = 0; i < paths.length(); i++) {
      apks.add(Path.of(paths.getString(i)));
    }
    if (phone != null) {
      phone.shutDown();
    }
    Logcat.clear();
    Sensors.forgetReadings();
    Microphone.forgetSound();
    Scene.show(List.of(), 0);
    AppProcess.install(new AppCode(apks, Path.of(classes)));
    phone = new Phone(profile.getInt("width"), profile.getInt("height"), profile.getInt("dpi"));
    locations = new Locations(phone);
    phone.install(apks);
    phone.publish("location", locations);
    phone.setJitter(Boolean.getBoolean("reprise.jitter"));
  }

  @Override
  public void started() {
    Wire.send(Wire.object("event", "started"));
  }

  @Override
  public void died(Death death) {
    Wire.send(Wire.object("event", "died", "how", death.kind().name(), "detail", death.detail()));
  }

  @Override
  public void buried() {
    LocalSockets.forget();
    Poll.forgetDead();
    Sensors.forgetListeners();
    Microphone.forgetRecorders();
    locations.processDied();
    phone.processDied();
  }
}
