package reprise.simulator.process;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import reprise.simulator.link.Members;

/** What resetting a class needs beyond reflection's ordinary uses. */
final class Statics {
  private static final Object UNSAFE =
      Members.call(Members.type("jdk.internal.misc.Unsafe"), "getUnsafe");
  private static final Method UNINITIALISED = uninitialised();

  private Statics() {}

  /** Whether the class's initialiser has run. Touching a field would run it. */
  static boolean isInitialised(Class<?> type) {
    try {
      return !(boolean) UNINITIALISED.invoke(UNSAFE, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Gives an object that a constant refers to the state of a new one of its class. */
  static void renew(Object stale) {
    overwrite(stale.getClass(), stale, Members.make(stale.getClass()));
  }

  /** Copies the fields that {@code type} declares. */
  static <T> void overwrite(Class<? extends T> type, T stale, T fresh) {
    try {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          field.set(stale, field.get(fresh));
        }
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Method uninitialised() {
    try {
      return UNSAFE.getClass().getMethod("shouldBeInitialized", Class.class);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
