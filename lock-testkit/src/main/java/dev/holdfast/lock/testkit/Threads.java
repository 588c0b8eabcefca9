package dev.holdfast.lock.testkit;

final class Threads {
  private Threads() {}

  static Thread startDaemon(String name, Runnable work) {
    Thread thread = new Thread(work, "testkit-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
