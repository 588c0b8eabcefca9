package dev.holdfast.lock.torture.history;

/**
 * One line of a history.
 *
 * @param at {@link System#nanoTime}, which all processes of one Linux machine share
 * @param who the process that it is about
 * @param id joins the events of one call and of the hold that it won; may be empty
 */
public record Event(long at, String who, Kind kind, String id, String subject, long value) {
  /** Returns an event of the present moment. */
  public static Event now(String who, Kind kind, String id, String subject, long value) {
    return new Event(System.nanoTime(), who, kind, id, subject, value);
  }

  /** Reads what {@link #line} wrote. */
  public static Event parse(String line) {
    String[] field = line.split("\t", -1);
    if (field.length != 6) {
      throw new IllegalArgumentException("Not a line of a history: " + line);
    }
    return new Event(
        Long.parseLong(field[0]),
        field[1],
        Kind.valueOf(field[2]),
        field[3],
        field[4],
        Long.parseLong(field[5]));
  }

  /** Returns the six fields, with tabs between them. */
  public String line() {
    String text = subject.replace('\t', ' ').replace('\n', ' ');
    return String.join("\t", Long.toString(at), who, kind.name(), id, text, Long.toString(value));
  }

  /** Returns when it began, for a kind whose value is a length. */
  public long since() {
    return at - value;
  }
}
