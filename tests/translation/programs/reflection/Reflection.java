import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** Prints what reflection and stack traces say about classes of every shape. */
final class Reflection {
  static final long BIG = 1L << 40;
  static final char LETTER = '\uffff';
  static final String TEXT = "a\0b";

  @Retention(RetentionPolicy.RUNTIME)
  @interface Note {
    String text() default "none";

    long[] numbers() default {1, -2};

    Class<?> type() default int[].class;

    Thread.State state() default Thread.State.NEW;

    Retention nested() default @Retention(RetentionPolicy.SOURCE);

    float ratio() default 0.5f;
  }

  @Note(text = "class", ratio = -3)
  private abstract static class Member<T extends Number> implements Iterator<T> {
    @Note(
        numbers = {},
        state = Thread.State.BLOCKED)
    List<? super T> field;

    @Note(type = void.class)
    abstract <U> U method(int plain, @Note(text = "parameter") List<U> list) throws IOException;

    @Override
    public void remove() {
      Iterator.super.remove();
    }
  }

  static final Object IN_INITIALISER = new Object() {};

  static void show(Object... values) {
    System.out.println(Arrays.deepToString(values));
  }

  static void show(Note it) {
    show(it.text(), it.numbers(), it.type(), it.state(), it.nested().value(), it.ratio());
  }

  public static void main(String[] arguments) throws ReflectiveOperationException {
    class Local {}
    Class<?>[] classes = {
      Member.class, Local.class, new Object() {}.getClass(), IN_INITIALISER.getClass()
    };
    for (Class<?> it : classes) {
      show(
          it.getSimpleName(),
          it.getDeclaringClass(),
          it.getEnclosingClass(),
          it.getEnclosingMethod());
      show(it.isAnonymousClass(), it.isLocalClass(), it.isMemberClass(), it.getGenericInterfaces());
    }
    show(Reflection.class.getDeclaredClasses().length, Member.class.getModifiers());
    for (String name : new String[] {"BIG", "LETTER", "TEXT"}) {
      show(Reflection.class.getDeclaredField(name).get(null).hashCode());
    }

    Method method = Member.class.getDeclaredMethod("method", int.class, List.class);
    show(method.getGenericParameterTypes(), method.getExceptionTypes());
    show(Member.class.getDeclaredField("field").getGenericType());
    show(Member.class.getAnnotation(Note.class));
    show(Member.class.getDeclaredField("field").getAnnotation(Note.class));
    show(method.getAnnotation(Note.class));
    show((Note) method.getParameterAnnotations()[1][0]);

    // Nothing else here shows that these two are interfaces.
    show(Comparator.naturalOrder() != null, Function.identity() != null);
    try {
      new Member<Long>() {
        @Override
        public boolean hasNext() {
          return false;
        }

        @Override
        public Long next() {
          return null;
        }

        @Override
        <U> U method(int plain, List<U> list) {
          return null;
        }
      }.remove();
    } catch (UnsupportedOperationException e) {
      show(e.getStackTrace()[1], e.getStackTrace()[2]);
    }
  }
}
