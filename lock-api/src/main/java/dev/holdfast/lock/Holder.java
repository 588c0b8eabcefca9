package dev.holdfast.lock;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A grant as the store showed it at one moment. Other libraries record less about their holders.
 *
 * @param name the lock's name, without the namespace
 * @param mode how it is held
 * @param host the holder's host name, or {@code unknown}
 * @param process the holder's process id, or -1 if unknown
 * @param since when it was granted, or null if unknown
 * @param timeLeft how long the store keeps it if it is not renewed
 * @param grant identifies this grant to {@link LockFactory#forceRelease}
 */
public record Holder(
    String name,
    HoldMode mode,
    String host,
    long process,
    @Nullable Instant since,
    Duration timeLeft,
    String grant) {}
