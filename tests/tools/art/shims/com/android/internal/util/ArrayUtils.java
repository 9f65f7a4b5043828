package com.android.internal.util;

import java.lang.reflect.Array;

/** Host stand-in with only what SparseArray needs. */
public final class ArrayUtils {
  public static int[] newUnpaddedIntArray(int n) {
    return new int[n];
  }

  public static long[] newUnpaddedLongArray(int n) {
    return new long[n];
  }

  public static float[] newUnpaddedFloatArray(int n) {
    return new float[n];
  }

  public static boolean[] newUnpaddedBooleanArray(int n) {
    return new boolean[n];
  }

  public static Object[] newUnpaddedObjectArray(int n) {
    return new Object[n];
  }

  @SuppressWarnings("unchecked")
  public static <T> T[] newUnpaddedArray(Class<T> type, int n) {
    return (T[]) Array.newInstance(type, n);
  }
}
