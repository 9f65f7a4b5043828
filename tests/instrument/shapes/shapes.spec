# Every kind of line, for the tracing runtime.
import java.util.concurrent.locks.Lock;

[Sdk]
[downcall] double sdk.Meter.mix(boolean, char, byte, short, int, long, float, double);
[downcall] [live] static int Meter.fill([out] byte[] buffer);
[downcall] void sdk.Meter.watch(...);
[downcall] static String sdk.Meter.secret();
[upcall] long sdk.Meter.Listener.onReading(long value, String unit);

[Tasks]
[around Tracer.enter] void Runnable.run();
[around Tracer.enterWith] static int shapes.Shapes.measure(long, String);
[created Tracer.created] Runnable;
[created Tracer.created] java.util.Date(long);

[Calls]
[hook Tracer.missing] void android.future.Gate.lock();
[hook Tracer] void Lock.lock();
[hook Tracer] static void Thread.sleep(long);
[hook Tracer] String String.trim();
[ordered] * java.util.concurrent.atomic.AtomicLong.*(...);
[ordered first] static void java.util.Collections.reverse(java.util.List);
[ordered if Tracer.isShared] int java.util.List.size();
