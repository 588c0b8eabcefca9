package dev.holdfast.lock.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.io.CleanupMode.ON_SUCCESS;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.holdfast.lock.torture.check.Rule;
import dev.holdfast.lock.torture.check.Verdict;
import dev.holdfast.lock.torture.faults.Fault;
import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Its runs share the machine with each other, but not with a test that needs to be on time. */
class TortureTest {
  @TempDir(cleanup = ON_SUCCESS)
  Path directory;

  @Test
  @Execution(CONCURRENT)
  void aShortRunKeepsItsPromisesAndLeavesNoProcess() throws Exception {
    History history = run("redis --seconds 15 --seed 1");

    assertThat(history.of(Kind.FAULT)).isNotEmpty();
    assertThat(history.events())
        .extracting(Event::kind)
        .contains(Kind.EXCLUSIVE, Kind.READ, Kind.PERMIT, Kind.TOKEN, Kind.TICK);
    assertThat(ProcessHandle.current().descendants())
        .noneMatch(
            process -> process.info().commandLine().orElse("").contains(directory.toString()));
  }

  @Test
  @Execution(CONCURRENT)
  void aPausedHolderLosesUpdatesOnlyWhereTokensAreNotChecked() throws Exception {
    History history = run("redis --seconds 10 --seed 2 --faults pause-holder");

    Verdict verdict = new Verdict(history);
    assertThat(verdict.lostUpdates(Kind.PLAIN_WRITE)).isPositive();
    assertThat(verdict.lostUpdates(Kind.FENCED_WRITE)).isZero();
    assertThat(history.of(Kind.REFUSED)).isNotEmpty();
    assertThat(history.of(Kind.FENCED_WRITE)).isNotEmpty();
  }

  /**
   * Deadlines are left to {@code bin/torture}, since a build may share its machine with anything.
   */
  private History run(String command) throws Exception {
    Run.perform(Options.parse(words(command)), directory);
    History history = History.read(directory.resolve(Run.HISTORY));
    assertThat(new Verdict(history).violations())
        .as("violations in %s", directory)
        .allMatch(violation -> violation.rule() == Rule.DEADLINES);
    return history;
  }

  @Test
  void theExitStatusTellsAViolationFromAFailureToCheck() throws Exception {
    Path file = directory.resolve(Run.HISTORY);
    List<String> check = List.of("--check", file.toString());
    String start = Event.now("run", Kind.START, "", "test", 1).line();
    assertThat(Torture.execute(check)).isEqualTo(2);
    Files.write(file, List.of(start));
    assertThat(Torture.execute(check)).isZero();
    Files.write(file, List.of(start, Event.now("a", Kind.FENCED_WRITE, "", "x", 5).line()));
    assertThat(Torture.execute(check)).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "etcd, Unknown backend 'etcd'",
    "redis --seconds 0, --seconds is '0'",
    "redis --seconds 1m, --seconds is '1m'",
    "redis --seed, --seed is ''",
    "redis --fast, Unknown option '--fast'"
  })
  void aWrongCommandLineIsNamed(String command, String message) {
    assertThatThrownBy(() -> Options.parse(words(command))).hasMessageContaining(message);
  }

  @Test
  void theSeedDecidesTheScheduleAndEveryFaultGetsItsTurn() {
    List<Fault> faults =
        Stream.of("a", "b", "c", "d").map(name -> new Fault(name, random -> () -> {})).toList();

    assertThat(deal(faults, 7)).isEqualTo(deal(faults, 7)).isNotEqualTo(deal(faults, 8));
    assertThat(deal(faults, 7)).flatMap(Schedule.Round::faults).containsAll(faults);
    assertThatThrownBy(() -> new Schedule(faults, List.of(), List.of("e"), 7))
        .hasMessageContaining("only [a, b, c, d]");
  }

  private static List<Schedule.Round> deal(List<Fault> faults, long seed) {
    Schedule schedule = new Schedule(faults.subList(0, 1), faults.subList(1, 4), List.of(), seed);
    return Stream.generate(schedule::next).limit(4).toList();
  }

  private static List<String> words(String command) {
    return List.of(command.split(" ", -1));
  }
}
