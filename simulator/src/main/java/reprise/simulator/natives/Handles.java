package reprise.simulator.natives;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** Stands in for native pointers: gives each Java object a number that the framework can hold. */
final class Handles<T> {
  private final AtomicLong last = new AtomicLong();
  private final Map<Long, T> objects = new ConcurrentHashMap<>();

  long add(T object) {
    long handle = last.incrementAndGet();
    objects.put(handle, object);
    return handle;
  }

  T get(long handle) {
    return objects.get(handle);
  }

  void removeIf(Predicate<T> unwanted) {
    objects.values().removeIf(unwanted);
  }

  T remove(long handle) {
    return objects.remove(handle);
  }
}
