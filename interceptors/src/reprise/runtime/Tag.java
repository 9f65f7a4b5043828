package reprise.runtime;

/** The record tags of a log or a plan. The host's codec uses the same numbers. */
final class Tag {
  static final int DEVICE = 1;
  static final int FILE = 2;
  static final int NAME = 3;
  static final int START = 4;
  static final int END = 5;
  static final int PAUSE = 6;
  static final int RESUME = 7;
  static final int MARK = 8;
  static final int EDGE = 9;
  static final int VALUE = 10;
  static final int CHECKPOINT = 11;
  static final int CRASH = 12;
  static final int DEVIATION = 13;
  static final int FINISH = 14;
  static final int LAUNCH = 20;
  static final int ORPHAN = 21;
  static final int CONTINUE = 22;
  static final int PIN = 40;
  static final int HASTE = 50;

  private Tag() {}
}
