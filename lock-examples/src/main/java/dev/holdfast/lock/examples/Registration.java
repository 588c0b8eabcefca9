package dev.holdfast.lock.examples;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import java.nio.file.Path;

/** Registers a user once, however many first logins race. */
public final class Registration {
  /** What a login found. {@code BUSY} means that another login is registering this user now. */
  public enum Outcome {
    REGISTERED,
    KNOWN,
    BUSY
  }

  private final LockFactory locks;
  private final Table users;

  /** Keeps a row for each user in this table. */
  public Registration(LockFactory locks, Table users) {
    this.locks = locks;
    this.users = users;
  }

  /**
   * For quick set-up work: waits a second for the lock, and keeps it for ten at most.
   *
   * @throws LockLostException if the work took longer
   */
  public Outcome register(String user, Runnable setUp) throws InterruptedException {
    if (users.rows().contains(user)) {
      return Outcome.KNOWN;
    }
    Lock lock = locks.get("register:" + user);
    return lock.tryLock(1, 10, SECONDS) ? registerAndUnlock(lock, user, setUp) : Outcome.BUSY;
  }

  /**
   * For set-up work of any length: does not wait, and renews the lease until the work ends.
   *
   * @throws LockLostException if this process stalled or was cut off for a whole lease
   */
  public Outcome registerSlowly(String user, Runnable setUp) {
    Lock lock = locks.get("register:" + user);
    return lock.tryLock() ? registerAndUnlock(lock, user, setUp) : Outcome.BUSY;
  }

  private Outcome registerAndUnlock(Lock lock, String user, Runnable setUp) {
    try {
      // Only this check counts: one made before the lock may be out of date by now.
      if (users.rows().contains(user)) {
        return Outcome.KNOWN;
      }
      setUp.run();
      // If the lease ended during the work, another login may have the lock. Then unlock() throws.
      if (lock.isHeldByCurrentThread()) {
        users.insert(user);
      }
      return Outcome.REGISTERED;
    } finally {
      lock.unlock();
    }
  }

  /** Takes the users' file and a user's name. */
  public static void main(String[] args) throws InterruptedException {
    if (args.length != 2) {
      throw new IllegalArgumentException("Usage: Registration USERS_FILE USER");
    }
    try (LockFactory locks = LockFactory.load()) {
      Registration registration = new Registration(locks, new Table(Path.of(args[0])));
      System.out.println(registration.register(args[1], () -> System.out.println("Welcome!")));
    }
  }
}
