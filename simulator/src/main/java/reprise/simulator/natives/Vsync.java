package reprise.simulator.natives;

import android.os.Build;
import android.view.DisplayEventReceiver;
import java.lang.ref.Reference;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/** The display's 60 Hz pulse, delivered to whoever asked for the next one. */
@Replaces("android.view.DisplayEventReceiver")
public final class Vsync {
  /** The time between two frames. */
  public static final long PERIOD_NANOS = 16_666_667;

  private static final Handles<Vsync> RECEIVERS = new Handles<>();
  private static volatile boolean jitter;

  private final Reference<?> receiver;
  private final AtomicBoolean requested = new AtomicBoolean();

  private Vsync(Reference<?> receiver) {
    this.receiver = receiver;
  }

  /** Makes pulses up to half a period late, and drops about one in five, as a busy phone does. */
  public static void jitter(Boolean on) {
    jitter = on;
  }

  public static long nativeInit(Object receiver) {
    return RECEIVERS.add(new Vsync((Reference<?>) receiver));
  }

  public static void nativeScheduleVsync(long handle) {
    Vsync vsync = RECEIVERS.get(handle);
    Object receiver = vsync.receiver.get();
    if (receiver == null || vsync.requested.getAndSet(true)) {
      return;
    }
    long time = (System.nanoTime() / PERIOD_NANOS + 1) * PERIOD_NANOS;
    if (jitter) {
      ThreadLocalRandom random = ThreadLocalRandom.current();
      time += random.nextLong(PERIOD_NANOS / 2);
      time += random.nextInt(5) == 0 ? PERIOD_NANOS * random.nextInt(1, 4) : 0;
    }
    long due = time;
    Poll.of(Members.get(receiver, "mMessageQueue")).postAt(due, () -> vsync.pulse(receiver, due));
  }

  public static Object nativeGetLatestVsyncEventData(long handle) {
    Object data = Members.make(DisplayEventReceiver.VsyncEventData.class);
    describe(data, System.nanoTime());
    return data;
  }

  private void pulse(Object target, long time) {
    requested.set(false);
    if (Build.VERSION.SDK_INT >= 34) {
      describe(Members.get(target, "mVsyncEventData"), time);
    }
    Members.call(target, "dispatchVsync", time);
  }

  private static void describe(Object data, long time) {
    Members.set(data, "frameInterval", PERIOD_NANOS);
    Members.set(data, "frameTimelinesLength", 1);
    Object timeline = Members.<Object[]>get(data, "frameTimelines")[0];
    Members.set(timeline, "vsyncId", time / PERIOD_NANOS);
    Members.set(timeline, "deadline", time + PERIOD_NANOS);
    Members.set(timeline, "expectedPresentationTime", time + 2 * PERIOD_NANOS);
  }
}
