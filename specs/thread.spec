import android.os.AsyncTask;
import java.util.Date;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

[Thread]
# Work is named where it is created.
[created Names.created] Runnable;
[created Names.created] Callable;
[created Names.created] Thread;
[created Names.created] android.os.HandlerThread;
[created Names.created] TimerTask;
[created Names.created] AsyncTask;
[created Names.created] android.content.AsyncTaskLoader;
[created Names.created] android.widget.Filter;

# Where a thread's body or a job begins.
[around Jobs.enter] void Runnable.run();
[around Jobs.enter] Object Callable.call();
[around Jobs.enter] Object AsyncTask.doInBackground(Object[]);
[around Jobs.enter] Object android.content.AsyncTaskLoader.loadInBackground();
[around Jobs.enter] void android.app.IntentService.onHandleIntent(android.content.Intent);
[around Jobs.enter] * android.widget.Filter.performFiltering(CharSequence);
[around Jobs.enter] * android.content.ContentProvider.query(...);

[hook Jobs] void Thread.start();
[hook Jobs] long Thread.getId();
[hook Waits] static void Thread.sleep(long);
[hook Waits] static void Thread.sleep(long, int);
[hook Waits] void TimeUnit.sleep(long);
[hook Waits.sleepUninterruptibly] static void android.os.SystemClock.sleep(long);
[hook Waits] void Thread.join();
[hook Waits] void Thread.join(long);
[hook Waits] void Thread.interrupt();
[hook Waits] static void LockSupport.park();
[hook Waits] static void LockSupport.park(Object);
[hook Waits] static void LockSupport.parkNanos(long);
[hook Waits] static void LockSupport.parkNanos(Object, long);
[downcall] [live] static boolean Thread.interrupted();
[downcall] boolean Thread.isInterrupted();
[downcall] boolean Thread.isAlive();
[downcall] * Thread.getState();
[downcall] int Runtime.availableProcessors();
[hook Crashes] static * Thread.getDefaultUncaughtExceptionHandler();
[hook Crashes] static void Thread.setDefaultUncaughtExceptionHandler(Thread.UncaughtExceptionHandler);

[Executor]
[hook Pools] void Executor.execute(Runnable);
[hook Pools] Future ExecutorService.submit(Runnable);
[hook Pools] Future ExecutorService.submit(Runnable, Object);
[hook Pools] Future ExecutorService.submit(Callable);
[hook Pools] java.util.List ExecutorService.invokeAll(java.util.Collection);
[hook Pools] void ExecutorService.shutdown();
[hook Pools] java.util.List ExecutorService.shutdownNow();
[hook Pools] boolean ExecutorService.awaitTermination(long, TimeUnit);
[downcall] boolean ExecutorService.isTerminated();
[hook Pools] Object Future.get();
[hook Pools] Object Future.get(long, TimeUnit);
[hook Pools] boolean Future.cancel(boolean);
[hook Pools] boolean Future.isDone();
[hook Pools] boolean Future.isCancelled();
[hook Completions] Future CompletionService.submit(Callable);
[hook Completions] Future CompletionService.submit(Runnable, Object);
[hook Completions] Future CompletionService.take();
[hook Completions] Future CompletionService.poll();
[hook Completions] Future CompletionService.poll(long, TimeUnit);

[hook Pools] AsyncTask AsyncTask.execute(Object[]);
[hook Pools] AsyncTask AsyncTask.executeOnExecutor(Executor, Object[]);
[hook Pools] Object AsyncTask.get();
[hook Pools] Object AsyncTask.get(long, TimeUnit);
[hook Pools] boolean AsyncTask.cancel(boolean);
[hook Pools] boolean AsyncTask.isCancelled();

[hook Timers] void Timer.schedule(TimerTask, long);
[hook Timers] void Timer.schedule(TimerTask, long, long);
[hook Timers] void Timer.schedule(TimerTask, Date);
[hook Timers] void Timer.schedule(TimerTask, Date, long);
[hook Timers] void Timer.scheduleAtFixedRate(TimerTask, long, long);
[hook Timers] void Timer.scheduleAtFixedRate(TimerTask, Date, long);
[hook Timers] void Timer.cancel();
[hook Timers] boolean TimerTask.cancel();
[downcall] long TimerTask.scheduledExecutionTime();
[hook Timers] ScheduledFuture ScheduledExecutorService.schedule(Runnable, long, TimeUnit);
[hook Timers] ScheduledFuture ScheduledExecutorService.schedule(Callable, long, TimeUnit);
[hook Timers] ScheduledFuture ScheduledExecutorService.scheduleAtFixedRate(Runnable, long, long, TimeUnit);
[hook Timers] ScheduledFuture ScheduledExecutorService.scheduleWithFixedDelay(Runnable, long, long, TimeUnit);
[downcall] long ScheduledFuture.getDelay(TimeUnit);
