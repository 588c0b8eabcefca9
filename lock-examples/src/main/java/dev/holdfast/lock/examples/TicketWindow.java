package dev.holdfast.lock.examples;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import java.nio.file.Path;
import java.util.function.IntConsumer;

/** One of several windows that sell the same 100 tickets, each exactly once. */
public final class TicketWindow {
  /** How many tickets there are. They are numbered from one. */
  public static final int TICKETS = 100;

  private final LockFactory locks;
  private final Table ledger;
  private final String name;

  /** Makes a window that writes "ticket,name" in the ledger for each sale. */
  public TicketWindow(LockFactory locks, Table ledger, String name) {
    this.locks = locks;
    this.ledger = ledger;
    this.name = name;
  }

  /**
   * Takes payment for the next ticket and records the sale. Returns false once they are sold out.
   *
   * @throws LockLostException if the sale outlasted its three seconds
   */
  public boolean sellOne(IntConsumer payment) {
    locks.get("tickets").lock(3, SECONDS);
    try {
      int ticket = ledger.rows().size() + 1;
      if (ticket > TICKETS) {
        return false;
      }
      payment.accept(ticket);
      // After a slow payment, another window may have the lock. Then unlock() throws.
      if (locks.get("tickets").isHeldByCurrentThread()) {
        ledger.insert(ticket + "," + name);
      }
      return true;
    } finally {
      locks.get("tickets").unlock();
    }
  }

  /** Sells until no ticket is left. */
  public void sellAll(IntConsumer payment) {
    while (sellOne(payment)) {}
  }

  /** Takes the ledger's file and this window's name. */
  public static void main(String[] args) {
    if (args.length != 2) {
      throw new IllegalArgumentException("Usage: TicketWindow LEDGER_FILE WINDOW_NAME");
    }
    try (LockFactory locks = LockFactory.load()) {
      new TicketWindow(locks, new Table(Path.of(args[0])), args[1])
          .sellAll(ticket -> System.out.println("Selling ticket " + ticket));
    }
    System.out.println("Sold out");
  }
}
