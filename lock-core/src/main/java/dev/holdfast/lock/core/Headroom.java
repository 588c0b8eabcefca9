package dev.holdfast.lock.core;

/**
 * Makes a runaway recursion overflow its stack before a call to the store. Halfway through one, the
 * error would break queues and connections that all threads share.
 */
final class Headroom {
  /**
   * About 12 KB once compiled. The arguments widen each frame, since calls are what costs time. The
   * property is for the model checker, which takes a deep recursion for a hang.
   */
  private static final int FRAMES = Integer.getInteger("holdfast.test.headroom", 384);

  private Headroom() {}

  static void require() {
    long unused = descend(FRAMES, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  private static long descend(
      int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
    return frames == 0 ? a : descend(frames - 1, b, c, d, e, f, g, h, a) + 1;
  }
}
