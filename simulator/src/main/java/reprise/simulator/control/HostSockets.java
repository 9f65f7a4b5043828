package reprise.simulator.control;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reprise.simulator.kernel.Life;

/** The host's connections to the app's local sockets, as {@code adb forward} would make them. */
final class HostSockets {
  private static final int SHELL_UID = 2000;
  private static final Map<Long, Pipe> TO_APP = new ConcurrentHashMap<>();

  private record Host(long socket) implements LocalSockets.Peer {
    @Override
    public void send(byte[] bytes) throws IOException {
      Life.check();
      if (!TO_APP.containsKey(socket)) {
        throw new IOException("Broken pipe");
      }
      Wire.send(Wire.object("event", "data", "socket", socket, "size", bytes.length), bytes);
    }

    @Override
    public void end() {
      // A dead process's sockets close when the host hears of the death, and no sooner.
      if (!Life.isDead()) {
        Wire.send(Wire.object("event", "closed", "socket", socket));
      }
    }
  }

  private HostSockets() {}

  /** Connects once the app listens. False if it dies first, or takes longer than this. */
  static boolean connect(String name, long socket, long millis) {
    Pipe toApp = new Pipe();
    TO_APP.put(socket, toApp);
    return LocalSockets.offer(name, toApp, new Host(socket), SHELL_UID, millis);
  }

  static void received(long socket, byte[] bytes) {
    Pipe toApp = TO_APP.get(socket);
    try {
      if (toApp != null && bytes.length > 0) {
        toApp.send(bytes);
      }
    } catch (IOException e) {
      // The app has stopped reading, and the bytes are lost as they would be on a phone.
    }
  }

  static void closed(long socket) {
    Pipe toApp = TO_APP.remove(socket);
    if (toApp != null) {
      toApp.end();
    }
  }
}
