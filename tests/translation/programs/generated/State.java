/** The fields and methods that a generated program works with, named after their types. */
class State implements Shape {
  static final Object[] LOCKS = {new Object(), new Object(), State.class};
  private static final Shape[] SHAPES = {new State(), new Wrapper(1, 2, 3, 4), value -> value * 3};
  static long digest;

  static int intStatic;
  int intField;
  int[] intArray = new int[4];
  static long longStatic;
  long longField;
  long[] longArray = new long[4];
  static float floatStatic;
  float floatField;
  float[] floatArray = new float[4];
  static double doubleStatic;
  double doubleField;
  double[] doubleArray = new double[4];
  static byte byteStatic;
  byte byteField;
  byte[] byteArray = new byte[4];
  static char charStatic;
  char charField;
  char[] charArray = new char[4];
  static short shortStatic;
  short shortField;
  short[] shortArray = new short[4];
  static boolean booleanStatic;
  boolean booleanField;
  boolean[] booleanArray = new boolean[4];
  static Object ObjectStatic;
  Object ObjectField;
  Object[] ObjectArray = new Object[4];

  @Override
  public int small(int value) {
    return value ^ intField;
  }

  @Override
  public double large(int a, long b, float c, double d) {
    return Shape.super.large(a, b, c, d) + Shape.twice(a);
  }

  static Shape shape(int choice) {
    return SHAPES[(choice & 0xffff) % SHAPES.length];
  }

  static Object pick(int choice) {
    Object[] objects = {null, "text", SHAPES[0], new int[1], new long[2][3], new StringBuilder()};
    return objects[(choice & 0xffff) % objects.length];
  }

  /** An index that is now and then out of bounds. */
  static int index(int value, int length) {
    return value % 61 == 7 ? length : (value & 0xffff) % length;
  }

  static int nonZero(int value) {
    return value == 0 ? 3 : value;
  }

  static long nonZero(long value) {
    return value == 0 ? 3 : value;
  }

  static float nonZero(float value) {
    return value == 0 ? 3 : value;
  }

  static double nonZero(double value) {
    return value == 0 ? 3 : value;
  }

  static void mix(long value) {
    digest = digest * 1000003 + value + (digest >>> 40);
  }

  static void mix(double value) {
    mix(Double.doubleToLongBits(value));
  }

  static void mix(boolean value) {
    mix(value ? 1 : 2);
  }

  static void mix(Object value) {
    mix(
        value == null
            ? 0
            : value instanceof Shape
                ? 1
                : (value instanceof String ? value : value.getClass().getName()).hashCode());
  }

  void report(int method) {
    mix(intStatic);
    mix(intField);
    for (int element : intArray) {
      mix(element);
    }
    mix(longStatic);
    mix(longField);
    for (long element : longArray) {
      mix(element);
    }
    mix(floatStatic);
    mix(floatField);
    for (float element : floatArray) {
      mix(element);
    }
    mix(doubleStatic);
    mix(doubleField);
    for (double element : doubleArray) {
      mix(element);
    }
    mix(byteStatic);
    mix(byteField);
    for (byte element : byteArray) {
      mix(element);
    }
    mix(charStatic);
    mix(charField);
    for (char element : charArray) {
      mix(element);
    }
    mix(shortStatic);
    mix(shortField);
    for (short element : shortArray) {
      mix(element);
    }
    mix(booleanStatic);
    mix(booleanField);
    for (boolean element : booleanArray) {
      mix(element);
    }
    mix(ObjectStatic);
    mix(ObjectField);
    for (Object element : ObjectArray) {
      mix(element);
    }
    System.out.println(method + " " + digest);
    if (method == 0) {
      System.gc();
    }
  }
}
