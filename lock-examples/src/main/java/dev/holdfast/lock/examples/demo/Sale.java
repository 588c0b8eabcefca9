package dev.holdfast.lock.examples.demo;

import static dev.holdfast.lock.examples.TicketWindow.TICKETS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.examples.Table;
import dev.holdfast.lock.examples.TicketWindow;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.locks.LockSupport;

/** Four windows sell into one ledger, while the faults happen. */
final class Sale {
  private static final List<String> WINDOWS =
      List.of("window 1", "window 2", "window 3", "window 4");
  private static final int FATAL_TICKET = 60;

  private interface Seller<W> {
    void sellAll(W window) throws InterruptedException;
  }

  private final String url;
  private final Table ledger;
  private final Map<Integer, Runnable> faultsToCome;
  private boolean killed;
  private boolean recovered;
  private long killedAt;

  Sale(Venue venue, Table ledger) {
    this.url = venue.url();
    this.ledger = ledger;
    this.faultsToCome = new ConcurrentHashMap<>(venue.faults());
  }

  void fromThreads() throws InterruptedException, ExecutionException {
    System.out.printf("Selling %d tickets from four threads.%n", TICKETS);
    try (LockFactory locks = LockFactory.open(url)) {
      sideBySide(WINDOWS, name -> new TicketWindow(locks, ledger, name).sellAll(this::pay));
    }
  }

  void fromJvms() throws InterruptedException, ExecutionException {
    System.out.printf("Selling %d tickets from four JVMs.%n", TICKETS);
    List<WindowProcess> windows =
        WINDOWS.stream().map(name -> new WindowProcess(name, url, ledger)).toList();
    sideBySide(windows, WindowProcess::awaitReady);
    sideBySide(
        windows,
        window ->
            window.sellAll(
                ticket -> {
                  killOneHolder(window, ticket);
                  pay(ticket);
                }));
  }

  private void pay(int ticket) {
    Runnable fault = faultsToCome.remove(ticket);
    if (fault != null) {
      fault.run();
    }
    // Long enough that windows with no common lock are sure to collide.
    LockSupport.parkNanos(MILLISECONDS.toNanos(10));
  }

  private synchronized void killOneHolder(WindowProcess holder, int ticket) {
    if (!killed && ticket >= FATAL_TICKET) {
      holder.kill();
      killed = true;
      killedAt = System.nanoTime();
      System.out.printf(
          "Killed %s (process %d) while it held the lock for ticket %d.%n",
          holder.name, holder.pid(), ticket);
    } else if (killed && !recovered) {
      recovered = true;
      System.out.printf(
          Locale.ROOT,
          "%.1f s later, %s has the lock and sells ticket %d.%n",
          (System.nanoTime() - killedAt) / 1e9,
          holder.name,
          ticket);
    }
  }

  private static <W> void sideBySide(List<W> windows, Seller<W> seller)
      throws InterruptedException, ExecutionException {
    CompletionService<W> sellers =
        new ExecutorCompletionService<>(task -> new Thread(task).start());
    for (W window : windows) {
      Callable<W> work =
          () -> {
            seller.sellAll(window);
            return window;
          };
      var unused = sellers.submit(work);
    }
    for (int left = windows.size(); left > 0; left--) {
      sellers.take().get();
    }
  }
}
