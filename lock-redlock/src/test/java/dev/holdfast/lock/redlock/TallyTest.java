package dev.holdfast.lock.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.redlock.Tally.Outcome;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** Seeded properties of the quorum rule, on three to nine masters. */
class TallyTest {
  private static void forManyFleets(BiConsumer<Integer, Random> property) {
    Random random = new Random(20_270_102);
    for (int i = 0; i < 3_000; i++) {
      property.accept(3 + random.nextInt(7), random);
    }
  }

  private static List<Vote> votes(int count, Random random) {
    List<Vote> kinds = List.of(Vote.values());
    return new ArrayList<>(random.ints(count, 0, kinds.size()).mapToObj(kinds::get).toList());
  }

  private static Outcome outcome(int masters, List<Vote> votes) {
    return new Tally(
            masters,
            Collections.frequency(votes, Vote.YES),
            Collections.frequency(votes, Vote.NO),
            Collections.frequency(votes, Vote.SPOILT))
        .outcome();
  }

  private static boolean isFinal(Outcome outcome) {
    return outcome != Outcome.OPEN && outcome != Outcome.CLOSE;
  }

  private static Outcome earliestVerdict(List<Vote> votes) {
    for (int heard = 0; heard <= votes.size(); heard++) {
      Outcome outcome = outcome(votes.size(), votes.subList(0, heard));
      if (isFinal(outcome)) {
        return outcome;
      }
    }
    throw new AssertionError("No verdict on " + votes);
  }

  @Test
  void rivalsWhoShareTheMastersNeverBothWin() {
    forManyFleets(
        (masters, random) -> {
          List<Vote> first = votes(masters, random);
          List<Vote> second =
              first.stream().map(vote -> vote == Vote.YES ? Vote.NO : Vote.YES).toList();
          assertThat(List.of(earliestVerdict(first), earliestVerdict(second)))
              .isNotEqualTo(List.of(Outcome.WON, Outcome.WON));
        });
  }

  @Test
  void earlyVerdictIsTheOneThatAllAnswersWouldGive() {
    forManyFleets(
        (masters, random) -> {
          List<Vote> votes = votes(masters, random);
          Outcome complete = outcome(masters, votes);
          Collections.shuffle(votes, random);
          assertThat(earliestVerdict(votes)).as("%s", votes).isEqualTo(complete);
        });
  }

  @Test
  void minorityCannotStopOrDelayAUnanimousMajority() {
    forManyFleets(
        (masters, random) -> {
          int minority = (masters - 1) / 2;
          List<Vote> votes = votes(random.nextInt(minority + 1), random);
          boolean agree = random.nextBoolean();
          votes.addAll(Collections.nCopies(masters - minority, agree ? Vote.YES : Vote.NO));
          assertThat(outcome(masters, votes)).isEqualTo(agree ? Outcome.WON : Outcome.REFUSED);
        });
  }

  @Test
  void brokenMeansThatHalfAreSpoiltAndBusyThatSomeoneRefused() {
    forManyFleets(
        (masters, random) -> {
          List<Vote> votes = votes(random.nextInt(masters + 1), random);
          Outcome outcome = outcome(masters, votes);
          assertThat(outcome == Outcome.NO_QUORUM)
              .isEqualTo(2 * Collections.frequency(votes, Vote.SPOILT) >= masters);
          if (List.of(Outcome.REFUSED, Outcome.SPLIT, Outcome.CLOSE).contains(outcome)) {
            assertThat(votes).contains(Vote.NO);
          }
        });
  }

  @Test
  void nothingIsFinalWhileAMajorityHasYetToAnswer() {
    forManyFleets(
        (masters, random) ->
            assertThat(outcome(masters, votes((masters - 1) / 2, random))).isEqualTo(Outcome.OPEN));
  }
}
