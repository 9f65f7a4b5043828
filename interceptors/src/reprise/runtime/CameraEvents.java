package reprise.runtime;

import android.os.Handler;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The callbacks that one call of camera2 leads to, as upcalls.
 *
 * <p>Their arguments, such as a device or a result, have no form. So an upcall holds only an
 * event's name and a few details. A recording hands the app the platform's own arguments. A replay
 * makes the call too, since the app needs a real camera, but takes its events from the plan.
 */
abstract class CameraEvents<S> {
  /**
   * The platform often calls an executor from inside the app's own call, where no task can start.
   */
  static final Executor THREAD =
      Executors.newSingleThreadExecutor(work -> new Thread(work, "reprise-camera"));

  private static final long PATIENCE_SECONDS = 20;

  /** What the relay passes on. */
  public interface Event {
    void tell(String name, long serial, Object[] details);
  }

  private final int site;
  private final Event relay;
  private final Map<Long, Runnable> deliveries = new ConcurrentHashMap<>();
  private final AtomicLong serials = new AtomicLong();
  private final CountDownLatch arrival = new CountDownLatch(1);
  private volatile S subject;
  private volatile boolean isHeard;

  /** The executor is the app's, or {@link Relay#DIRECT} for callbacks that come on a looper. */
  CameraEvents(int site, Executor executor) {
    this.site = site;
    relay = Relay.to(site, Event.class, executor, (Event) this::deliver);
  }

  /** Calls the app for a recorded event. */
  abstract void repeat(String name, Object[] details);

  /** Whether the app hears the platform's events, rather than the plan's. */
  final boolean isHeard() {
    return isHeard;
  }

  /** The downcall. Its result is the recorded one if there is one, and then it is not made. */
  final Object register(String descriptor, Handler handler, Callable<?> real) throws Throwable {
    return Downcall.make(
        site,
        "-l-:" + descriptor,
        new Object[] {null, relay, handler},
        () -> {
          isHeard = true;
          return real.call();
        });
  }

  final void unregister(int at, Runnable real) throws Throwable {
    Downcall.make(at, "Ul:V", new Object[] {null, relay}, Executors.callable(real));
  }

  /** As {@link #register}, but a replay makes the call as well. */
  final Object make(String descriptor, Handler handler, Callable<?> real) throws Throwable {
    Object result = register(descriptor, handler, real);
    if (!isHeard) {
      try {
        Answers.unrecorded(real::call);
      } catch (Exception refused) {
        // The real camera may lag behind the recorded one. Only a lack of its subject matters.
        android.util.Log.w("Reprise", "the live camera refused a call", refused);
        arrival.countDown();
      }
    }
    return result;
  }

  /** Takes one of the platform's callbacks. */
  final void report(Runnable delivery, String name, Object... details) {
    if (isHeard) {
      long serial = serials.incrementAndGet();
      deliveries.put(serial, delivery);
      relay.tell(name, serial, details);
    }
  }

  /** As {@link #report}, for a callback that brings the device or session that the call made. */
  final void reportOn(S made, Runnable delivery, String name, Object... details) {
    subject = made;
    arrival.countDown();
    report(delivery, name, details);
  }

  /** The live device or session. Null, and a deviation, if the camera does not give one. */
  final S awaitSubject() {
    boolean interrupted = Thread.interrupted();
    try {
      arrival.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException forTheApp) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (subject == null) {
      Session.deviate(Deviation.WAIT_EXPIRED, 0, "this device's camera did not open as recorded");
    }
    return subject;
  }

  private void deliver(String name, long serial, Object[] details) {
    Runnable delivery = deliveries.remove(serial);
    if (delivery != null) {
      delivery.run();
    } else {
      repeat(name, details);
    }
  }
}
