package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.core.spi.Access;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place in a name's queue: the node {@code <claim>~<X|R|permits>~lock-<sequence>}. Its name says
 * all that admission needs, so one listing decides. Curator sorts by what follows {@code lock-}.
 *
 * @param claim the claim's id, or empty for a node of another library, which counts as exclusive
 */
record Ticket(String node, String claim, Access access, long sequence) {
  /** A downgrade's reader shares its writer's number, and comes after it. */
  static final Comparator<Ticket> IN_ORDER =
      Comparator.comparingLong(Ticket::sequence).thenComparing(ticket -> ticket.access.mode());

  /** ZooKeeper's counter stops telling nodes apart at 2^31. A new parent starts it afresh. */
  private static final long LAST_SEQUENCE = 2_000_000_000;

  private static final Pattern FORM =
      Pattern.compile(
          "(?:([\\w.-]+)~(X|R|[1-9][0-9]{0,9})~lock-|[^/]*(?:lock-|__READ__|__WRIT__))(-?[0-9]{9,10})");

  /** Returns a claim's node name without its sequence number. */
  static String prefix(String claim, Access access) {
    String mode =
        switch (access.mode()) {
          case EXCLUSIVE -> "X";
          case READ -> "R";
          case PERMIT -> Integer.toString(access.permits());
        };
    return claim + "~" + mode + "~lock-";
  }

  /** Returns null for a node that is no lock's. */
  static @Nullable Ticket parse(String node) {
    Matcher form = FORM.matcher(node);
    if (!form.matches()) {
      return null;
    }
    long sequence = Integer.toUnsignedLong((int) Long.parseLong(form.group(3)));
    if (form.group(1) == null) {
      return new Ticket(node, "", Access.EXCLUSIVE, sequence);
    }
    Access access =
        switch (form.group(2)) {
          case "X" -> Access.EXCLUSIVE;
          case "R" -> Access.READ;
          default -> new Access(HoldMode.PERMIT, (int) Long.parseLong(form.group(2)));
        };
    return new Ticket(node, form.group(1), access, sequence);
  }

  /** Returns the sequence number as ZooKeeper writes it. */
  String digits() {
    return String.format(Locale.ROOT, "%010d", sequence);
  }

  /** Returns the part of the claim's id that all claims of its factory share. */
  String factory() {
    return claim.substring(0, claim.indexOf('.') + 1);
  }

  boolean isPastLastSequence() {
    return sequence > LAST_SEQUENCE;
  }
}
