package dev.holdfast.lock.examples;

import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockFactory;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * Opens the store in both ways that name no backend. The classpath and {@code lock.url} or {@code
 * LOCK_URL} decide, so the same jar runs on a laptop with no server and in production.
 */
public final class WhichStore {
  private WhichStore() {}

  /** Takes lock names, and says of each whether it could be taken. */
  public static void main(String[] names) {
    try (LockFactory locks = LockFactory.load()) {
      tryEach("LockFactory.load()", locks, names);
    } catch (LockException e) {
      System.out.println("LockFactory.load() failed: " + e);
    }

    try (LockFactory locks = ServiceLoader.load(LockFactory.class).findFirst().orElseThrow()) {
      tryEach("ServiceLoader", locks, names);
    } catch (ServiceConfigurationError e) {
      System.out.println("ServiceLoader failed: " + e.getCause());
    }
  }

  private static void tryEach(String way, LockFactory locks, String[] names) {
    System.out.println(way + " gave " + locks);
    for (String name : names) {
      Lock lock = locks.get(name);
      if (lock.tryLock()) {
        lock.unlock();
        System.out.println(name + " is free");
      } else {
        System.out.println(name + " is held");
      }
    }
  }
}
