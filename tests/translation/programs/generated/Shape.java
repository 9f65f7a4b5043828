/** Gives generated programs interface calls of every kind. */
interface Shape {
  int small(int value);

  default double large(int a, long b, float c, double d) {
    return small(a) + b + c + d;
  }

  static int twice(int value) {
    return value * 2;
  }
}
