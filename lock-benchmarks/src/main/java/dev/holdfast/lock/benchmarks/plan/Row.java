package dev.holdfast.lock.benchmarks.plan;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import java.util.List;
import java.util.stream.Stream;

/** A workload on a backend, which each contender runs in a JVM of its own. */
public record Row(Backend backend, Workload workload, Link link) {
  /** Returns its short name, such as {@code redis-hot}. */
  public String name() {
    return backend + "-" + workload.id() + link.suffix;
  }

  /** Says what it measures. */
  public String description() {
    return workload.description() + link.description;
  }

  /** Returns the other libraries that can run it. */
  public List<Contender> peers() {
    if (workload instanceof Loop loop) {
      return backend.peers().stream()
          .filter(peer -> loop.mix().stream().allMatch(peer::supports))
          .toList();
    }
    return workload == Probe.FIRST_LOCK ? backend.peers().subList(0, 1) : List.of();
  }

  /** Returns Holdfast, then the peers. */
  public List<Contender> contenders() {
    return Stream.concat(Stream.of(Contender.HOLDFAST), peers().stream()).toList();
  }

  /** Returns how many threads JMH is to run. */
  public int threads() {
    return workload instanceof Loop loop ? loop.threads() : 1;
  }

  boolean isPossible() {
    if (!(workload instanceof Loop loop)) {
      return link == Link.DIRECT;
    }
    return link.suits(backend)
        && loop.mix().stream().allMatch(backend::offers)
        && (loop.jvms() == 1 || backend != Backend.LOCAL)
        // A peer's unbounded lock() would never return.
        && (link != Link.FROZEN || loop.id().startsWith("try"));
  }
}
