package dev.holdfast.lock.spring;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.StringUtils;
import org.springframework.util.StringValueResolver;

/**
 * Says which tick of a schedule a firing belongs to: the latest that is due. A late instance
 * therefore names the same tick as a punctual one, and one that is later than a whole period
 * competes for the current tick instead of repeating an old one.
 *
 * <p>Timers do not follow the wall clock, so a firing can also come just early. It shows as a
 * second firing within one tick, shortly before the next, and belongs to that next tick.
 */
final class Ticks {
  private static final Duration MOST_EARLY = Duration.ofSeconds(5);
  private static final int PARTS_OF_PERIOD = 20;

  private interface Schedule {
    /** Returns the first tick after a moment, or {@link Instant#MAX} if there is none. */
    Instant after(Instant moment);

    /** Returns the last tick that is not after a moment, or the epoch if there is none. */
    Instant latest(Instant moment);
  }

  private record Rate(long millis) implements Schedule {
    @Override
    public Instant after(Instant moment) {
      return latest(moment).plusMillis(millis);
    }

    @Override
    public Instant latest(Instant moment) {
      return Instant.ofEpochMilli(moment.toEpochMilli() / millis * millis);
    }
  }

  private record Cron(CronExpression expression, ZoneId zone) implements Schedule {
    @Override
    public Instant after(Instant moment) {
      ZonedDateTime next = expression.next(moment.atZone(zone));
      return next == null ? Instant.MAX : next.toInstant();
    }

    /** A cron expression only looks forward, so this bisects the time since the epoch. */
    @Override
    public Instant latest(Instant moment) {
      Instant found = Instant.EPOCH;
      long end = moment.getEpochSecond();
      while (found.getEpochSecond() < end) {
        long middle = (found.getEpochSecond() + end) / 2;
        Instant tick = after(Instant.ofEpochSecond(middle));
        if (tick.isAfter(moment)) {
          end = middle;
        } else {
          found = tick;
        }
      }
      return found;
    }
  }

  private final List<Schedule> schedules;
  private Instant previous;

  private Ticks(List<Schedule> schedules, Instant start) {
    this.schedules = schedules;
    // A fixed rate fires first at start-up, whereas cron never fires for a tick before it.
    this.previous = latest(schedules.stream().filter(Cron.class::isInstance), start);
  }

  /** Returns null where no schedule has ticks, as with a fixed delay. */
  static @Nullable Ticks of(
      Collection<Scheduled> annotations, StringValueResolver resolver, Instant start) {
    UnaryOperator<String> resolve = text -> Objects.toString(resolver.resolveStringValue(text), "");
    List<Schedule> schedules = new ArrayList<>();
    boolean tickless = false;
    for (Scheduled annotation : annotations) {
      String cron = resolve.apply(annotation.cron());
      if (cron.equals(Scheduled.CRON_DISABLED)) {
        continue;
      }
      String zone = resolve.apply(annotation.zone());
      Duration rate =
          LockedMethod.duration(
              annotation.fixedRate(),
              resolve.apply(annotation.fixedRateString()),
              annotation.timeUnit());
      if (!cron.isEmpty()) {
        schedules.add(
            new Cron(
                CronExpression.parse(cron),
                zone.isEmpty()
                    ? ZoneId.systemDefault()
                    : StringUtils.parseTimeZoneString(zone).toZoneId()));
      } else if (!rate.isNegative()) {
        schedules.add(new Rate(Math.max(rate.toMillis(), 1)));
      } else {
        tickless = true;
      }
    }
    if (tickless && !schedules.isEmpty()) {
      throw new IllegalArgumentException(
          "a run by its fixed or initial delay cannot be told from a tick of its other schedule. Give each its own method, under one key");
    }
    return schedules.isEmpty() ? null : new Ticks(schedules, start);
  }

  /** Returns the tick of a firing. It is after {@code now} if the firing was early. */
  synchronized Instant fire(Instant now) {
    Instant tick = latest(schedules.stream(), now);
    if (tick.equals(previous)) {
      Instant next =
          schedules.stream()
              .map(schedule -> schedule.after(now))
              .min(Comparator.naturalOrder())
              .orElseThrow();
      Duration early = Duration.between(now, next);
      if (early.compareTo(MOST_EARLY) <= 0
          && early.multipliedBy(PARTS_OF_PERIOD).compareTo(Duration.between(tick, next)) <= 0) {
        tick = next;
      }
    }
    previous = tick;
    return tick;
  }

  private static Instant latest(Stream<Schedule> schedules, Instant moment) {
    return schedules
        .map(schedule -> schedule.latest(moment))
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }
}
