package shapes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Vector;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import sdk.Meter;

/** Reaches each shape of generated code once, on one thread. */
public final class Shapes {
  private volatile Shapes next;

  /** Must start the runtime before its own initialiser does anything. */
  public static class App extends Base {
    static final long STARTED = Long.parseLong("1");
  }

  /** Stands for an Application's superclass, which the ART oracle cannot construct. */
  public static class Base {}

  static final class Moment extends Date {
    private static final long serialVersionUID = 1;

    Moment() {
      super(3L);
    }
  }

  /** Only the device knows that a HandlerThread is a Thread, and a Runnable. */
  static final class Worker extends android.os.HandlerThread {
    Worker() {
      super("worker");
    }

    @Override
    public void run() {
      try {
        sleep(2);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  /** Has the name and types of Runnable's method without being one. */
  static final class Impostor implements Cloneable {
    public void run() {
      System.out.println("impostor ran");
    }
  }

  /** Inherits the method that makes it a Runnable. */
  static final class Heir extends Ancestor implements Runnable {}

  static class Ancestor {
    public void run() {
      throw new IllegalStateException("from run");
    }
  }

  static final class Gate extends ReentrantLock {
    private static final long serialVersionUID = 1;

    void close() {
      super.lock();
    }
  }

  static final class Turnstile extends ReentrantLock {
    private static final long serialVersionUID = 1;

    @Override
    public void lock() {
      super.lock();
    }
  }

  private static int measure(long wide, String text) {
    return (int) wide + text.length();
  }

  private static void downcalls() {
    Meter meter = new Meter();
    System.out.println("mixed " + meter.mix(true, 'A', (byte) 2, (short) 3, 4, 5L, 0.5f, 0.25));
    System.out.println("filled " + Meter.fill(new byte[1]));
    meter.watch(50, (value, unit) -> value + unit.length());
    try {
      Meter.fill(new byte[0]);
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println("threw as before");
    }
    try {
      ((Meter) null).watch(1, null);
    } catch (NullPointerException e) {
      System.out.println("null receiver");
    }
  }

  private static void callbacks() {
    new Worker().run();
    new Impostor().run();
    try {
      new Heir().run();
    } catch (IllegalStateException e) {
      System.out.println(e.getMessage());
    }
    System.out.println("measured " + measure(4L, "abc"));
    System.out.println("times " + new Moment().getTime() + new Date(Meter.state).getTime());
  }

  private static void calls() throws InterruptedException {
    new ReentrantLock().lock();
    new Gate().close();
    new Turnstile().lock();
    Thread.sleep(1);
    System.out.println(" trimmed ".trim());
    AtomicLong counter = new AtomicLong();
    System.out.println(counter.addAndGet(1L << 33) + " " + counter.toString());
    List<String> plain = new ArrayList<>();
    List<String> shared = new Vector<>();
    Collections.reverse(plain);
    System.out.println("sizes " + plain.size() + shared.size());
  }

  private synchronized boolean probes() {
    next = this;
    Meter.state++;
    return next.next == this;
  }

  public static void main(String[] arguments) throws InterruptedException {
    if (arguments.length > 0) {
      System.setProperty("replay", "");
    }
    System.out.println("started " + App.STARTED);
    System.out.println("probed " + new Shapes().probes());
    downcalls();
    callbacks();
    calls();
  }
}
