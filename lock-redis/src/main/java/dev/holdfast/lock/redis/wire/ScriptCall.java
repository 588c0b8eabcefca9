package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.core.spi.Origin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Lays out a group of operations as {@code locks.lua} reads them. */
final class ScriptCall {
  private static final String ORIGIN = Origin.HERE.toString();

  private final String publishCommand;
  private final String leaseToRecord;
  private final Keyspace keys;

  ScriptCall(Keyspace keys, Topology topology, Tuning tuning) {
    this.keys = keys;
    this.publishCommand = topology.isSharded() ? "spublish" : "publish";
    this.leaseToRecord = Long.toString(tuning.isVoter() ? tuning.settings().lease().toMillis() : 0);
  }

  /** Returns the arguments of {@code EVALSHA}, or with the script's text, of {@code EVAL}. */
  Object[] arguments(List<Operation> group, boolean withText) {
    Operation first = group.get(0);
    List<Object> arguments = new ArrayList<>(6 + 7 * group.size());
    arguments.add(withText ? Script.LOCKS.text : Script.LOCKS.sha);
    if (first.alone) {
      arguments.add(1);
      arguments.add(first.key);
    } else {
      arguments.add(1 + 2 * group.size());
      arguments.add(keys.counter(first.slot));
      for (Operation operation : group) {
        arguments.add(operation.key);
        arguments.add(operation.queue);
      }
    }
    arguments.add(publishCommand);
    arguments.add(ORIGIN);
    arguments.add(leaseToRecord);
    for (Operation operation : group) {
      arguments.add(operation.kind.scriptName);
      Collections.addAll(arguments, (Object[]) operation.arguments);
    }
    return arguments.toArray();
  }
}
