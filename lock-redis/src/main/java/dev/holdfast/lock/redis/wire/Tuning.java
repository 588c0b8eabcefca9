package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.spi.Settings;
import java.util.function.Consumer;

/**
 * How a store treats its servers.
 *
 * @param replicas how many replicas must acknowledge a grant, a renewal or a tick
 * @param isVoter whether the server is one of RedLock's, which records leases and tells its uptime
 * @param inspector sees each server as it is connected, and refuses it by throwing
 */
public record Tuning(
    Settings settings, int replicas, boolean isVoter, Consumer<ServerFacts> inspector) {
  long timeoutMillis() {
    return settings.timeout().toMillis();
  }
}
