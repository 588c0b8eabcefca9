package dev.holdfast.lock.redis.wire;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a server said of itself when a connection was made. A restart ends the connection, so these
 * hold for every reply on it.
 *
 * @param runId differs between servers and between runs of one; empty if INFO is denied
 * @param startedBy a {@link System#nanoTime} at or after which the server certainly ran
 * @param evictionPolicy the {@code maxmemory} policy, if it can evict locks
 */
public record ServerFacts(
    String runId, long startedBy, boolean isClusterNode, Optional<String> evictionPolicy) {
  static ServerFacts parse(String info) {
    Map<String, String> fields = new HashMap<>();
    info.lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    // Uptime is the difference of two whole seconds, so the start was before the end of its second.
    // That end counts even while it lies ahead, so that early and late clients agree on the age.
    long micros =
        (Long.parseLong(fields.getOrDefault("uptime_in_seconds", "0")) - 1) * 1_000_000
            + Long.parseLong(fields.getOrDefault("server_time_usec", "0")) % 1_000_000;
    String policy = fields.getOrDefault("maxmemory_policy", "noeviction");
    boolean evicts = !policy.equals("noeviction") && !"0".equals(fields.get("maxmemory"));
    return new ServerFacts(
        fields.getOrDefault("run_id", ""),
        System.nanoTime() - micros * 1_000,
        "cluster".equals(fields.getOrDefault("redis_mode", fields.get("server_mode"))),
        evicts ? Optional.of(policy) : Optional.empty());
  }
}
