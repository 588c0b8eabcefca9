package dev.holdfast.lock.examples.demo;

import static dev.holdfast.lock.examples.TicketWindow.TICKETS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** The check of a ledger, whose rows are "ticket,window". */
record Audit(List<String> rows) {
  private static final int MOST_LISTED = 5;

  boolean passed() {
    return rows.size() == TICKETS && ticketsSold(times -> times != 1).isEmpty();
  }

  String sales() {
    return countByColumn(1).entrySet().stream()
        .map(window -> window.getKey() + " sold " + window.getValue())
        .collect(joining(", ", "The ledger has " + rows.size() + " rows: ", "."));
  }

  String verdict() {
    return passed()
        ? "OK: each of the " + TICKETS + " tickets was sold exactly once."
        : "FAILED. Sold more than once: %s. Never sold: %s."
            .formatted(
                list(ticketsSold(times -> times > 1)), list(ticketsSold(times -> times == 0)));
  }

  private List<String> ticketsSold(LongPredicate times) {
    Map<String, Long> sales = countByColumn(0);
    return IntStream.rangeClosed(1, TICKETS)
        .mapToObj(String::valueOf)
        .filter(ticket -> times.test(sales.getOrDefault(ticket, 0L)))
        .toList();
  }

  private Map<String, Long> countByColumn(int column) {
    return rows.stream()
        .collect(groupingBy(row -> row.split(",", 2)[column], TreeMap::new, counting()));
  }

  private static String list(List<String> tickets) {
    if (tickets.size() <= MOST_LISTED) {
      return tickets.isEmpty() ? "none" : String.join(", ", tickets);
    }
    return "%s and %d more"
        .formatted(
            String.join(", ", tickets.subList(0, MOST_LISTED)), tickets.size() - MOST_LISTED);
  }
}
