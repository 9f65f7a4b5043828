/** Has a constructor that R8 can inline. */
final class Wrapper implements Shape {
  final double total;

  Wrapper(int a, long b, float c, double d) {
    total = a + b + c + d;
  }

  @Override
  public int small(int value) {
    return value + (int) total;
  }
}
