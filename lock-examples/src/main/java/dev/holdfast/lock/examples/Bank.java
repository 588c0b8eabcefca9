package dev.holdfast.lock.examples;

import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Transfers between accounts, which keep the total and never deadlock. Accounts open with 100. */
public final class Bank {
  private static final long OPENING_BALANCE = 100;

  private final LockFactory locks;
  private final Table balances;

  /** Keeps "account=balance" rows in this table, where an account's last row counts. */
  public Bank(LockFactory locks, Table balances) {
    this.locks = locks;
    this.balances = balances;
  }

  /**
   * Moves money, or returns false if there is too little.
   *
   * @throws LockTimeoutException if either account stayed busy for 30 seconds
   */
  public boolean transfer(String from, String to, long amount) throws InterruptedException {
    if (amount <= 0 || from.equals(to)) {
      throw new IllegalArgumentException("A transfer needs a positive amount and two accounts");
    }
    // Takes both or neither, so A to B beside B to A cannot deadlock.
    Lock both = locks.all(List.of("account:" + from, "account:" + to));
    return both.withLock(
        Duration.ofSeconds(30),
        lease -> {
          long left = balance(from) - amount;
          if (left < 0) {
            return false;
          }
          balances.insert(from + "=" + left, to + "=" + (balance(to) + amount));
          return true;
        });
  }

  private long balance(String account) {
    return balances.rows().stream()
        .filter(row -> row.startsWith(account + "=") && row.lastIndexOf('=') == account.length())
        .reduce((older, newer) -> newer)
        .map(row -> Long.parseLong(row.substring(account.length() + 1)))
        .orElse(OPENING_BALANCE);
  }

  /** Takes the balances' file, two accounts and an amount. */
  public static void main(String[] args) throws InterruptedException {
    if (args.length != 4) {
      throw new IllegalArgumentException("Usage: Bank BALANCES_FILE FROM TO AMOUNT");
    }
    try (LockFactory locks = LockFactory.load()) {
      Bank bank = new Bank(locks, new Table(Path.of(args[0])));
      boolean moved = bank.transfer(args[1], args[2], Long.parseLong(args[3]));
      System.out.println(moved ? "Transferred" : "Too little money");
    }
  }
}
