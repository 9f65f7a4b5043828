package reprise.runtime;

import android.os.SystemClock;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.json.JSONException;
import org.json.JSONObject;

/** Answers in one exchange all that a search asks after an input: rest, the screen, new code. */
final class Glances {
  /** How long an input may be on its way. One that falls outside every window never arrives. */
  private static final long ARRIVAL_MS = 100;

  /** Longer than a hang takes to be reported, and than a slow launch. */
  private static final long MAIN_THREAD_PATIENCE_MS = 60_000;

  private Glances() {}

  static JSONObject answer(JSONObject request)
      throws JSONException, InterruptedException, ExecutionException, TimeoutException {
    Haste.begin(0);
    long start = SystemClock.uptimeMillis();
    int awaited = request.getInt("inputs");
    while (Haste.inputs() < awaited && SystemClock.uptimeMillis() - start < ARRIVAL_MS) {
      Thread.sleep(1);
    }
    long quiet = request.getLong("quiet_ms");
    long horizon = Math.max(Haste.LEAP_MS, request.getLong("horizon_ms"));
    boolean holding = request.getBoolean("holding");
    long deadline = start + request.getLong("limit_ms");
    for (int look = 0; ; look++) {
      boolean first = look == 0;
      JSONObject reply =
          Control.onMain(
              () -> {
                if (!Session.running) {
                  return new JSONObject().put("closed", true);
                }
                if (first) {
                  Haste.expect(quiet, horizon, holding);
                }
                boolean settled = holding ? Haste.hasSettled() : Checkpoints.settle();
                return settled || SystemClock.uptimeMillis() >= deadline ? describe(settled) : null;
              },
              MAIN_THREAD_PATIENCE_MS);
      if (reply != null) {
        return reply;
      }
      // The first few looks each draw a frame or fetch timers, and have nothing to wait for.
      Thread.sleep(look < 4 ? 0 : Math.min(1 + look / 16, 10));
    }
  }

  private static JSONObject describe(boolean settled) throws JSONException {
    Haste.relax();
    JSONObject reply = Screen.describe().put("settled", settled);
    return reply.put("inputs", Haste.inputs()).put("blocks", Blocks.takeNew());
  }
}
