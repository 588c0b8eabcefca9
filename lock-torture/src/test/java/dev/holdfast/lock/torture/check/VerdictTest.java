package dev.holdfast.lock.torture.check;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each rule, on a history that just keeps it and on one that just breaks it. Times are in ms. */
class VerdictTest {
  private static final long LEASE = 1_000;

  private final List<Event> events =
      new ArrayList<>(List.of(new Event(0, "run", Kind.START, "", "test", nanos(LEASE))));

  @Test
  void exclusiveHoldsMayFollowButNotOverlap() {
    hold("a", Kind.EXCLUSIVE, 10, 20);
    hold("b", Kind.EXCLUSIVE, 21, 30);
    assertThat(violated()).isEmpty();
    hold("c", Kind.EXCLUSIVE, 29, 40);
    assertThat(violated()).containsExactly(Rule.EXCLUSION);
  }

  @Test
  void readersShareWithReadersAlone() {
    hold("a", Kind.READ, 10, 50);
    hold("b", Kind.READ, 20, 30);
    assertThat(violated()).isEmpty();
    hold("c", Kind.EXCLUSIVE, 40, 60);
    hold("d", Kind.READ, 55, 70);
    assertThat(violated()).containsExactly(Rule.EXCLUSION, Rule.EXCLUSION);
  }

  @Test
  void aThirdHolderOfTwoPermitsIsCaught() {
    hold("a", Kind.PERMIT, 10, 50);
    hold("b", Kind.PERMIT, 20, 30);
    hold("c", Kind.PERMIT, 31, 60);
    assertThat(violated()).isEmpty();
    hold("d", Kind.PERMIT, 40, 45);
    assertThat(violated()).containsExactly(Rule.PERMITS);
  }

  @Test
  void forgettingExcusesAnOverlapOnlyOnThatNameAtThatTime() {
    add(5_000, "store", Kind.FORGOT_HOLDS, "x", nanos(100));
    add(9_000, "store", Kind.FORGOT_HOLDS, "other", nanos(9_000));
    hold("a", Kind.EXCLUSIVE, 4_800, 5_500);
    hold("b", Kind.EXCLUSIVE, 5_100, 5_200);
    assertThat(verdict().findings()).hasSize(1);
    assertThat(violated()).isEmpty();

    hold("before", Kind.EXCLUSIVE, 4_810, 4_820);
    hold("after", Kind.EXCLUSIVE, 5_600, 5_700);
    hold("afterToo", Kind.EXCLUSIVE, 5_650, 5_660);
    assertThat(violated()).containsExactly(Rule.EXCLUSION, Rule.EXCLUSION);
  }

  @Test
  void aForgottenHolderMustBeToldWithinALease() {
    add(5_000, "store", Kind.FORGOT_HOLDS, "x", nanos(100));
    hold("a", Kind.EXCLUSIVE, 4_800, 5_001 + LEASE);
    hold("b", Kind.EXCLUSIVE, 5_100, 9_000);
    assertThat(violated()).containsExactly(Rule.EXCLUSION);
  }

  @Test
  void tokensMustRiseEvenWhereTheStoreForgot() {
    add(100, "store", Kind.FORGOT_HOLDS, "x", nanos(100));
    holdWithToken("a", 10, 7);
    holdWithToken("b", 20, 9);
    assertThat(violated()).isEmpty();
    holdWithToken("lower", 30, 8);
    holdWithToken("same", 40, 9);
    assertThat(violated()).containsExactly(Rule.TOKENS, Rule.TOKENS);
  }

  @Test
  void aLostUpdateIsAViolationWithTokensAndAFigureWithout() {
    long time = 0;
    for (long value : List.of(1, 2, 3, 2, 3)) {
      add(++time, "a", Kind.PLAIN_WRITE, "x", value);
    }
    assertThat(verdict().lostUpdates(Kind.PLAIN_WRITE)).isEqualTo(2);
    add(10, "a", Kind.FENCED_WRITE, "x", 1);
    assertThat(violated()).isEmpty();
    add(11, "b", Kind.FENCED_WRITE, "x", 1);
    assertThat(violated()).containsExactly(Rule.UPDATES);
    assertThat(verdict().lostUpdates(Kind.FENCED_WRITE)).isOne();
  }

  @Test
  void aTickRunsOnceAndInOrderUnlessItsMarkerWasErasedInBetween() {
    tick("a", 10, 5);
    tick("b", 20, 7);
    tick("older", 30, 6);
    tick("again", 40, 7);
    add(5, "store", Kind.FORGOT_TICKS, "x", nanos(1));
    assertThat(violated()).containsExactly(Rule.TICKS, Rule.TICKS);
    add(35, "store", Kind.FORGOT_TICKS, "x", nanos(1));
    assertThat(violated()).containsExactly(Rule.TICKS);
  }

  @Test
  void aLateCallIsExcusedOnlyByAsLongAStallOfItsOwnJvm() {
    add(100, "a", Kind.CALL, "tryLock", nanos(50));
    add(250, "a", Kind.RETURN, "busy", 0);
    add(250, "b", Kind.STALL, "", nanos(200));
    add(160, "a", Kind.STALL, "", nanos(150));
    assertThat(violated()).containsExactly(Rule.DEADLINES);
    add(240, "a", Kind.STALL, "", nanos(40));
    assertThat(violated()).isEmpty();
  }

  @Test
  void aCallThatNeverReturnsIsLateUnlessItsClientWasKilledInTime() {
    add(100, "a", Kind.CALL, "tryLock", nanos(50));
    add(140, "a", Kind.KILLED, "", 0);
    assertThat(violated()).isEmpty();
    add(100, "b", Kind.CALL, "tryLock", nanos(50));
    add(160, "b", Kind.KILLED, "", 0);
    assertThat(violated()).containsExactly(Rule.DEADLINES);
  }

  @Test
  void everyNameAndEveryLiveClientMustBeServedAfterAHealing() {
    List.of("a", "b", "dead").forEach(client -> add(1, client, Kind.READY, "", 0));
    add(1, "a", Kind.WANTS, "y", 0);
    add(2, "dead", Kind.KILLED, "", 0);
    add(10, "run", Kind.HEALED, "", 0);
    hold("a", Kind.EXCLUSIVE, 20, 21);
    hold("b", Kind.EXCLUSIVE, 11 + Recovery.LIMIT_IN_LEASES * LEASE, 9_000);
    assertThat(verdict().violations())
        .singleElement()
        .extracting(Finding::what)
        .asString()
        .contains("[b, y]");
    add(30, "b", Kind.READ, "y", 0);
    assertThat(violated()).isEmpty();
  }

  @Test
  void anUnexpectedExceptionFailsTheRunAndIsShown() {
    add(1_500, "a", Kind.ERROR, "threw NullPointerException", 0);
    assertThat(verdict().report())
        .contains("API at 1.50 s: a: threw NullPointerException")
        .endsWith("FAILED: 1 violations");
  }

  private void tick(String who, long at, long tick) {
    hold(who, Kind.EXCLUSIVE, at, at + 1);
    add(at, who, Kind.TICK, "x", tick);
  }

  private void holdWithToken(String who, long at, long token) {
    hold(who, Kind.EXCLUSIVE, at, at + 1);
    add(at, who, Kind.TOKEN, "x", token);
  }

  private void hold(String who, Kind mode, long from, long until) {
    add(from, who, mode, "x", mode == Kind.PERMIT ? 2 : 0);
    add(until, who, Kind.VALID, "", 0);
  }

  private void add(long at, String who, Kind kind, String subject, long value) {
    events.add(Event.parse(new Event(nanos(at), who, kind, who, subject, value).line()));
  }

  private Verdict verdict() {
    return new Verdict(new History(events));
  }

  private List<Rule> violated() {
    return verdict().violations().stream().map(Finding::rule).toList();
  }

  private static long nanos(long millis) {
    return MILLISECONDS.toNanos(millis);
  }
}
