package reprise.simulator.process;

import android.os.AsyncTask;
import android.util.LongSparseArray;
import android.util.Singleton;
import android.util.SparseArray;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import reprise.simulator.kernel.Kernel;
import reprise.simulator.link.Members;

/**
 * Gives the framework's static fields the values that a new process would find.
 *
 * <p>Loading the framework afresh would cost most of a cold start, and its native code can be bound
 * only once. A list of fields would be wrong on the next API level, so they are found by rule:
 * singletons, flags and counters go back to their first values, and registries are emptied.
 */
final class FrameworkState {
  private static final String[] FRAMEWORK = {
    "android.", "com.android.internal.", "dalvik.system.RuntimeHooks"
  };

  /** Packages whose statics are only caches, which are worth keeping, or belong to native code. */
  private static final String[] CACHES = {
    "android.content.res.",
    "android.database.CursorWindow",
    "android.graphics.",
    "android.icu.",
    "android.system.",
    "android.text.",
    "android.util.",
    "com.android.internal.util."
  };

  /** Pools that the system's threads use meanwhile, and tables that other classes fill once. */
  private static final Set<String> KEPT =
      Set.of(
          "android.app.SystemServiceRegistry",
          "android.os.Message",
          "android.os.Parcel",
          "android.view.KeyEvent",
          "android.view.MotionEvent");

  /** State that no rule finds. */
  private static final Map<String, Consumer<Class<?>>> SPECIAL =
      Map.of(
          "android.app.SystemServiceRegistry",
          FrameworkState::forgetServices,
          "android.graphics.HardwareRenderer$ProcessInitializer",
          type -> Statics.renew(Members.get(type, "sInstance")),
          "android.os.AsyncTask",
          type -> restoreAsyncTask(),
          "com.android.internal.util.ArrayUtils",
          type -> Arrays.fill(Members.<Object[]>get(type, "sCache"), null));

  /** What booting the framework left in each field, which takes the place of its first value. */
  private final Map<Field, Object> booted = new HashMap<>();

  private final Map<Class<?>, List<Runnable>> resets = new HashMap<>();

  FrameworkState() {
    for (Class<?> type : statefulClasses()) {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) {
          Object value = read(field);
          if (!Modifier.isFinal(field.getModifiers()) || isFilled(value)) {
            booted.put(field, value);
          }
        }
      }
    }
  }

  void restore() {
    for (Class<?> type : statefulClasses()) {
      resets.computeIfAbsent(type, this::plan).forEach(Runnable::run);
    }
  }

  private static List<Class<?>> statefulClasses() {
    List<Class<?>> found = new ArrayList<>();
    for (Class<?> type : Kernel.classesSeenBy(FrameworkState.class.getClassLoader())) {
      if ((followsRules(type) || SPECIAL.containsKey(type.getName()))
          && Statics.isInitialised(type)) {
        found.add(type);
      }
    }
    return found;
  }

  private static boolean followsRules(Class<?> type) {
    String name = type.getName();
    return AppLoader.startsWithAny(name, FRAMEWORK)
        && (!AppLoader.startsWithAny(name, CACHES) || name.startsWith("android.text.method."))
        && !KEPT.contains(name)
        && !isShadowed(type)
        && !type.isInterface()
        && !type.isHidden();
  }

  /** These belong to native code too, and their initialisers are not where we would look. */
  private static boolean isShadowed(Class<?> type) {
    return Arrays.stream(type.getInterfaces())
        .anyMatch(each -> each.getName().endsWith(".ShadowedObject"));
  }

  private List<Runnable> plan(Class<?> type) {
    List<Runnable> plan = new ArrayList<>();
    if (SPECIAL.containsKey(type.getName())) {
      plan.add(() -> SPECIAL.get(type.getName()).accept(type));
    }
    if (!followsRules(type)) {
      return plan;
    }
    Initialiser.of(type)
        .forEach(
            (name, start) -> {
              Field field = field(type, name);
              boolean variable = !Modifier.isFinal(field.getModifiers());
              if (variable && booted.containsKey(field)) {
                Object value = booted.get(field);
                plan.add(() -> write(field, value));
              } else if (start instanceof Initialiser.Constant constant) {
                Object value = convert(constant.value(), field.getType());
                plan.add(() -> write(field, value));
              }
              if (start instanceof Initialiser.Pool) {
                plan.add(() -> Pools.renew(read(field)));
              } else if (start instanceof Initialiser.Fresh fresh && !isFilled(booted.get(field))) {
                plan.add(() -> empty(read(field), fresh.argument()));
              }
            });
    return plan;
  }

  private static boolean isFilled(Object value) {
    return (value instanceof Collection<?> collection && !collection.isEmpty())
        || (value instanceof Map<?, ?> map && !map.isEmpty())
        || (value instanceof SparseArray<?> array && array.size() > 0);
  }

  /** Empties the kinds of object that are registries, holders or counters. */
  private static void empty(Object value, Number first) {
    if (value instanceof Collection<?> collection) {
      collection.clear();
    } else if (value instanceof Map<?, ?> map) {
      map.clear();
    } else if (value instanceof SparseArray<?> array) {
      array.clear();
    } else if (value instanceof LongSparseArray<?> array) {
      array.clear();
    } else if (value instanceof Singleton<?>) {
      Members.set(value, "mInstance", null);
    } else if (value instanceof AtomicReference<?> reference) {
      reference.set(null);
    } else if (value instanceof AtomicInteger counter) {
      counter.set(first.intValue());
    } else if (value instanceof AtomicLong counter) {
      counter.set(first.longValue());
    } else if (value instanceof AtomicBoolean flag) {
      flag.set(first.intValue() != 0);
    }
  }

  private static void restoreAsyncTask() {
    Members.<AtomicInteger>get(Members.get(AsyncTask.class, "sThreadFactory"), "mCount").set(1);
    Statics.renew(AsyncTask.SERIAL_EXECUTOR);
    AsyncTask.setDefaultExecutor(AsyncTask.SERIAL_EXECUTOR);
  }

  /** Most services are cached by a context, but some by the process. */
  private static void forgetServices(Class<?> registry) {
    for (Object fetcher : Members.<Map<?, ?>>get(registry, "SYSTEM_SERVICE_FETCHERS").values()) {
      if (fetcher.getClass().getSuperclass().getSimpleName().startsWith("Static")) {
        Members.set(fetcher, "mCachedInstance", null);
      }
    }
  }

  /** Bytecode has only four kinds of number. */
  private static Object convert(Object constant, Class<?> type) {
    if (!type.isPrimitive() || constant == null) {
      return constant == null ? Members.zero(type) : constant;
    }
    Number number = (Number) constant;
    return switch (type.getName()) {
      case "boolean" -> number.intValue() != 0;
      case "char" -> (char) number.intValue();
      case "byte" -> number.byteValue();
      case "short" -> number.shortValue();
      default -> number;
    };
  }

  private static Field field(Class<?> type, String name) {
    try {
      return type.getDeclaredField(name);
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object read(Field field) {
    try {
      field.setAccessible(true);
      return field.get(null);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void write(Field field, Object value) {
    try {
      field.setAccessible(true);
      field.set(null, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
