package dev.holdfast.lock.examples.demo;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuditTest {
  private final List<String> rows =
      IntStream.rangeClosed(1, 100)
          .mapToObj(ticket -> ticket + ",w" + ticket % 2)
          .collect(toCollection(ArrayList::new));
  private final Audit audit = new Audit(rows);

  @Test
  void passesEachTicketSoldOnce() {
    assertThat(audit.passed()).isTrue();
    assertThat(audit.sales()).isEqualTo("The ledger has 100 rows: w0 sold 50, w1 sold 50.");
  }

  @Test
  void failsATicketSoldTwice() {
    rows.add("7,w0");
    assertFails("Sold more than once: 7. Never sold: none.");
  }

  @Test
  void failsATicketNeverSold() {
    rows.remove(99);
    assertFails("Sold more than once: none. Never sold: 100.");
  }

  @Test
  void failsMistakesThatKeepTheCount() {
    rows.set(7, "7,w0");
    assertFails("Sold more than once: 7. Never sold: 8.");
  }

  @Test
  void failsAnEmptyLedger() {
    rows.clear();
    assertFails("Never sold: 1, 2, 3, 4, 5 and 95 more.");
  }

  private void assertFails(String reason) {
    assertThat(audit.passed()).isFalse();
    assertThat(audit.verdict()).startsWith("FAILED").endsWith(reason);
  }
}
