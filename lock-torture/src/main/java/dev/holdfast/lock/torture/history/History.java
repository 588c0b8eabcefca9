package dev.holdfast.lock.torture.history;

import static java.util.Comparator.comparingLong;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The events of a run, in order of time. Immutable. */
public final class History {
  private final List<Event> events;

  /** Sorts the events. One of them must be a {@link Kind#START}. */
  public History(Collection<Event> events) {
    this.events = events.stream().sorted(comparingLong(Event::at)).toList();
  }

  /** Reads the file that a run kept. */
  public static History read(Path file) throws IOException {
    return new History(Files.readAllLines(file).stream().map(Event::parse).toList());
  }

  /** Returns every event. */
  public List<Event> events() {
    return events;
  }

  /** Returns the events of these kinds. */
  public List<Event> of(Kind... kinds) {
    Set<Kind> wanted = Set.of(kinds);
    return events.stream().filter(event -> wanted.contains(event.kind())).toList();
  }

  /** Returns the event that describes the run. */
  public Event start() {
    return events.stream()
        .filter(event -> event.kind() == Kind.START)
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("The history has no START line"));
  }

  /** Returns the lease that the clients used, in nanoseconds. */
  public long lease() {
    return start().value();
  }
}
