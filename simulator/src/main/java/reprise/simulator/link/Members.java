package reprise.simulator.link;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reaches the framework's private members, and those whose signatures vary between API levels.
 *
 * <p>Arguments are matched by type rather than by position: each parameter takes the first unused
 * argument that fits, or else zero or null. Android adds parameters with most releases but rarely
 * reorders those of one type, so one call serves them all. A null argument fits any reference, in
 * its own position only; {@link #none} is a null that holds a place among those of its type.
 */
public final class Members {
  private record None(Class<?> type) {}

  private static final Map<Class<?>, Map<String, Object>> FOUND = new ConcurrentHashMap<>();

  private Members() {}

  /** A null of the given type. */
  public static Object none(Class<?> type) {
    return new None(type);
  }

  /** The value, or a null of the given type. */
  public static Object maybe(Class<?> type, Object value) {
    return value == null ? none(type) : value;
  }

  /** The framework class of that name. */
  public static Class<?> type(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      throw new Limit("this API level has no " + name);
    }
  }

  /** Reads a field of {@code target}, which is the class itself for a static field. */
  @SuppressWarnings("unchecked")
  public static <T> T get(Object target, String name) {
    try {
      return (T) field(target, name).get(target);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Writes a field of {@code target}, which is the class itself for a static field. */
  public static void set(Object target, String name, Object value) {
    try {
      field(target, name).set(target, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Calls the overload that uses most of the arguments. What it throws passes through as it is. */
  @SuppressWarnings("unchecked")
  public static <T> T call(Object target, String name, Object... arguments) {
    Method method = (Method) best(methods(target, name), arguments);
    try {
      return (T) method.invoke(target, fit(method.getParameterTypes(), arguments));
    } catch (ReflectiveOperationException e) {
      throw Members.<RuntimeException>rethrow(e);
    }
  }

  /** Calls the constructor that uses most of the arguments. */
  public static <T> T make(Class<T> type, Object... arguments) {
    Constructor<?> chosen = (Constructor<?>) best(type.getDeclaredConstructors(), arguments);
    try {
      chosen.setAccessible(true);
      return type.cast(chosen.newInstance(fit(chosen.getParameterTypes(), arguments)));
    } catch (ReflectiveOperationException e) {
      throw Members.<RuntimeException>rethrow(e);
    }
  }

  /** Zero, false or null. */
  public static Object zero(Class<?> type) {
    boolean primitive = type.isPrimitive() && type != void.class;
    return primitive ? Array.get(Array.newInstance(type, 1), 0) : null;
  }

  /** Throws what a reflective call threw, checked or not. */
  @SuppressWarnings("unchecked")
  public static <T extends Throwable> T rethrow(Throwable failure) throws T {
    throw (T) (failure instanceof InvocationTargetException ? failure.getCause() : failure);
  }

  private static Executable best(Executable[] overloads, Object[] arguments) {
    if (overloads.length == 1) {
      return overloads[0];
    }
    Executable best = null;
    int bestScore = Integer.MIN_VALUE;
    for (Executable overload : overloads) {
      int score = 0;
      for (int source : sources(overload.getParameterTypes(), arguments)) {
        score += source < 0 ? -1 : 100;
      }
      if (score > bestScore) {
        best = overload;
        bestScore = score;
      }
    }
    return best;
  }

  private static Object[] fit(Class<?>[] types, Object[] arguments) {
    int[] sources = sources(types, arguments);
    Object[] fitted = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      Object value = sources[i] < 0 ? zero(types[i]) : arguments[sources[i]];
      fitted[i] = value instanceof None ? null : value;
    }
    return fitted;
  }

  /** For each parameter, the index of its argument, or -1. */
  private static int[] sources(Class<?>[] types, Object[] arguments) {
    int[] sources = new int[types.length];
    long used = 0;
    for (int i = 0; i < types.length; i++) {
      sources[i] = -1;
      for (int j = 0; j < arguments.length && sources[i] < 0; j++) {
        boolean fits =
            arguments[j] == null ? i == j && !types[i].isPrimitive() : fits(types[i], arguments[j]);
        if (fits && (used & 1L << j) == 0) {
          sources[i] = j;
          used |= 1L << j;
        }
      }
    }
    return sources;
  }

  private static boolean fits(Class<?> type, Object argument) {
    Class<?> actual = argument instanceof None none ? none.type : argument.getClass();
    return type.isPrimitive()
        ? MethodType.methodType(type).wrap().returnType() == actual
        : type.isAssignableFrom(actual);
  }

  private static Field field(Object target, String name) {
    Class<?> start = classOf(target);
    Map<String, Object> known = FOUND.computeIfAbsent(start, type -> new ConcurrentHashMap<>());
    if (known.get(name) instanceof Field field) {
      return field;
    }
    for (Class<?> type = start; type != null; type = type.getSuperclass()) {
      try {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        known.put(name, field);
        return field;
      } catch (NoSuchFieldException e) {
        // It may be inherited.
      }
    }
    throw new Limit("this API level has no " + start.getName() + "." + name);
  }

  private static Method[] methods(Object target, String name) {
    Class<?> start = classOf(target);
    Map<String, Object> known = FOUND.computeIfAbsent(start, type -> new ConcurrentHashMap<>());
    if (known.get(name) instanceof Method[] methods) {
      return methods;
    }
    List<Method> found = new ArrayList<>();
    for (Class<?> type = start; type != null && found.isEmpty(); type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name) && !method.isBridge()) {
          method.setAccessible(true);
          found.add(method);
        }
      }
    }
    if (found.isEmpty()) {
      throw new Limit("this API level has no " + start.getName() + "." + name + "()");
    }
    Method[] methods = found.toArray(new Method[0]);
    known.put(name, methods);
    return methods;
  }

  private static Class<?> classOf(Object target) {
    return target instanceof Class<?> type ? type : target.getClass();
  }
}
