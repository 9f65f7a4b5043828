package reprise.runtime;

import android.util.SparseIntArray;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An object that a downcall has registered for upcalls.
 *
 * <p>Removals are counted, and each upcall records the count. A callback that was already on its
 * way when its listener was removed, the cause of many crashes, is therefore replayed, while one
 * that a fixed build has removed in time is not. A topic is one of several things that a listener
 * may hear of, such as a sensor's type; zero is all of them.
 */
final class Listener {
  /** By the object that listeners were registered on: how often it has dropped them all. */
  private static final IdentityTable<AtomicInteger> DROPS = new IdentityTable<>();

  final Name name;

  /** On replay only, where nothing else keeps the listener and its source alive. */
  private Object[] kept;

  private WeakReference<Object> source = new WeakReference<>(null);
  private AtomicInteger drops = new AtomicInteger();
  private final SparseIntArray removals = new SparseIntArray();
  private final SparseIntArray undone = new SparseIntArray();
  private final Map<String, Method> methods = new HashMap<>();

  Listener(Name name) {
    this.name = name;
  }

  synchronized void attach(Object object, Object to) {
    source = new WeakReference<>(to);
    drops = to == null ? drops : DROPS.putIfAbsent(to, new AtomicInteger());
    kept = Session.mode.followsValues() ? new Object[] {object, to} : null;
    resume(0);
  }

  synchronized Object object() {
    return kept[0];
  }

  /** The receiver of the downcall that last registered it, or null. */
  synchronized Object source() {
    return source.get();
  }

  synchronized void resume(int topic) {
    undone.put(topic, undone.get(topic) + removals(topic));
  }

  synchronized void remove(int topic) {
    removals.put(topic, removals.get(topic) + 1);
  }

  static void removeAllFrom(Object source) {
    AtomicInteger count = source == null ? null : DROPS.get(source);
    if (count != null) {
      count.incrementAndGet();
    }
  }

  /** How often it has been removed since it was last registered for this topic. */
  synchronized int removals(int topic) {
    int own = removals.get(0) + (topic == 0 ? 0 : removals.get(topic));
    return own + drops.get() - undone.get(topic);
  }

  /** The method that an upcall names, or null if this build's listener has none. */
  synchronized Method method(String signature) {
    if (!methods.containsKey(signature)) {
      methods.put(signature, find(object().getClass(), signature));
    }
    return methods.get(signature);
  }

  private static Method find(Class<?> owner, String signature) {
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      for (Method method : declaredBy(type)) {
        if (names(signature, method)) {
          method.setAccessible(true);
          return method;
        }
      }
    }
    for (Method method : owner.getMethods()) {
      if (names(signature, method)) {
        return method;
      }
    }
    return null;
  }

  /** Listing a class's methods fails on older Android if one names a class that it lacks. */
  private static Method[] declaredBy(Class<?> type) {
    try {
      return type.getDeclaredMethods();
    } catch (LinkageError newer) {
      Method[] inherited = {};
      for (Class<?> face : type.getInterfaces()) {
        Method[] more = face.getMethods();
        inherited = java.util.Arrays.copyOf(inherited, inherited.length + more.length);
        System.arraycopy(more, 0, inherited, inherited.length - more.length, more.length);
      }
      return inherited;
    }
  }

  private static boolean names(String signature, Method method) {
    return signature.startsWith(method.getName()) && signature.startsWith(signature(method));
  }

  /** Its name and parameters. An array class's name spells its element as a descriptor does. */
  static String signature(Method method) {
    StringBuilder text = new StringBuilder(method.getName()).append('(');
    for (Class<?> parameter : method.getParameterTypes()) {
      String array = Array.newInstance(parameter, 0).getClass().getName();
      text.append(array.substring(1).replace('.', '/'));
    }
    return text.append(')').toString();
  }
}
