package everyday;

import android.os.Handler;
import android.os.HandlerThread;
import android.os.Message;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;

/** Uses what the built-in channels intercept, and prints only what no schedule can change. */
public final class Main {
  private static final AtomicIntegerFieldUpdater<Main> UPDATER =
      AtomicIntegerFieldUpdater.newUpdater(Main.class, "updated");
  private static volatile long stamp;
  private volatile int updated;
  private int guarded;
  private boolean isReady;

  private void threads() throws InterruptedException {
    AtomicInteger atomic = new AtomicInteger();
    Map<Integer, String> map = new ConcurrentHashMap<>();
    ReentrantLock lock = new ReentrantLock();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      int number = i;
      threads.add(
          new Thread(
              () -> {
                for (int round = 0; round < 500; round++) {
                  atomic.incrementAndGet();
                  UPDATER.addAndGet(this, 2);
                  lock.lock();
                  guarded += number;
                  lock.unlock();
                }
                map.put(number, "done");
              }));
      threads.get(i).start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    System.out.println(atomic.get() + " " + updated + " " + guarded + " " + new TreeMap<>(map));
  }

  private synchronized void monitors() throws InterruptedException {
    new Thread() {
      @Override
      public void run() {
        synchronized (Main.this) {
          isReady = true;
          Main.this.notifyAll();
        }
      }
    }.start();
    while (!isReady) {
      wait();
    }
    System.out.println("notified");
  }

  private static void pools() throws InterruptedException, ExecutionException {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    ArrayBlockingQueue<String> queue = new ArrayBlockingQueue<>(1);
    pool.execute(() -> queue.add("queued"));
    Future<Long> answer = pool.submit(() -> 6L * 7);
    Future<?> failure = pool.submit(() -> Integer.parseInt("no number"));
    System.out.println(queue.take() + " " + answer.get() + " " + queue.size());
    try {
      failure.get();
    } catch (ExecutionException e) {
      System.out.println(e.getCause());
    }
    pool.shutdown();
  }

  private static void loopers() throws InterruptedException {
    CountDownLatch done = new CountDownLatch(2);
    HandlerThread thread = new HandlerThread("looper");
    thread.start();
    Handler handler =
        new Handler(thread.getLooper()) {
          @Override
          public void handleMessage(Message message) {
            System.out.println("message " + message.what);
          }
        };
    handler.sendEmptyMessageDelayed(1, 60_000);
    handler.sendEmptyMessage(2);
    System.setProperty("pending", String.valueOf(handler.hasMessages(1)));
    handler.removeMessages(1);
    handler.post(done::countDown);
    Timer timer = new Timer();
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            done.countDown();
          }
        },
        5);
    done.await();
    timer.cancel();
    System.out.println(System.getProperty("pending") + " " + thread.quit());
  }

  private static void values() {
    Random random = new Random(42);
    byte[] bytes = new byte[2];
    random.nextBytes(bytes);
    System.out.println(random.nextInt(100) + " " + random.nextDouble() + " " + bytes[1]);
    stamp = System.currentTimeMillis();
    System.out.println((new Date().getTime() >= stamp) + " " + (System.nanoTime() != 0));
  }

  private static int draw(int bound) {
    Random random = new Random();
    return random.nextInt(bound);
  }

  /** Prints the stack of a failure inside an intercepted call, inside a wrapped callback. */
  private static void crash(int bound) {
    Runnable job =
        new Runnable() {
          @Override
          public void run() {
            stamp = draw(bound);
          }
        };
    try {
      new Thread(job).run();
    } catch (IllegalArgumentException e) {
      for (StackTraceElement frame : e.getStackTrace()) {
        System.out.println(frame);
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0) {
      crash(-arguments.length);
      return;
    }
    Main main = new Main();
    main.threads();
    main.monitors();
    pools();
    loopers();
    values();
  }
}
