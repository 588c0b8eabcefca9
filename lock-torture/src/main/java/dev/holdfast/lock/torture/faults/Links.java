package dev.holdfast.lock.torture.faults;

import static java.util.stream.Collectors.joining;

import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.Network;
import dev.holdfast.lock.torture.client.Terms;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** A proxy from each client to each server, so that one client can be cut off while others work. */
final class Links implements AutoCloseable {
  private final List<List<FaultProxy>> byClient;

  Links(List<Integer> ports) {
    byClient =
        Stream.generate(() -> ports.stream().map(FaultProxy::to).toList())
            .limit(Terms.CLIENTS)
            .toList();
  }

  String url(String scheme, int slot) {
    return byClient.get(slot).stream()
        .map(FaultProxy::address)
        .collect(joining(",", scheme + "://", "?" + Terms.OPTIONS));
  }

  /** Returns every path of one client. */
  Network ofAClient(Random random) {
    return Network.of(Fault.pick(byClient, random));
  }

  /** Returns half of all paths, so that each client sees other servers. */
  Network some(Random random) {
    List<FaultProxy> all = new ArrayList<>();
    byClient.forEach(all::addAll);
    Collections.shuffle(all, random);
    return Network.of(all.subList(0, all.size() / 2));
  }

  @Override
  public void close() {
    byClient.forEach(paths -> paths.forEach(FaultProxy::close));
  }
}
