package dev.holdfast.lock.redis.wire;

import static io.netty.buffer.Unpooled.wrappedBuffer;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.core.spi.Origin;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Lays out a group of operations as {@code locks.lua} reads them. Redisson's encoder makes a buffer
 * for each argument that is not one, so those that never change are wrapped once.
 */
final class ScriptCall {
  private final ByteBuf sha = wrappedBuffer(Script.LOCKS.sha);
  private final ByteBuf origin = constant(Origin.HERE);
  private final ByteBuf keyCountOfOne = constant(3);
  private final ByteBuf[] kinds =
      Arrays.stream(Operation.Kind.values())
          .map(kind -> constant(kind.name().toLowerCase(Locale.ROOT)))
          .toArray(ByteBuf[]::new);
  private final ByteBuf publishCommand;
  private final ByteBuf leaseToRecord;
  private final Keyspace keys;

  ScriptCall(Keyspace keys, Topology topology, Tuning tuning) {
    this.keys = keys;
    this.publishCommand = constant(topology.isSharded() ? "spublish" : "publish");
    this.leaseToRecord = constant(tuning.isVoter() ? tuning.settings().lease().toMillis() : 0);
  }

  private static ByteBuf constant(Object value) {
    return wrappedBuffer(value.toString().getBytes(UTF_8));
  }

  /** Returns the arguments of {@code EVALSHA}, or with the script's text, of {@code EVAL}. */
  @SuppressWarnings("EnumOrdinal")
  Object[] arguments(List<Operation> group, boolean withText) {
    Operation first = group.get(0);
    List<Object> arguments = new ArrayList<>(6 + 7 * group.size());
    arguments.add(withText ? Script.LOCKS.text : sha);
    if (first.alone) {
      arguments.add(1);
      arguments.add(first.key);
    } else {
      arguments.add(group.size() == 1 ? keyCountOfOne : constant(1 + 2 * group.size()));
      arguments.add(keys.counter(first.slot));
      for (Operation operation : group) {
        arguments.add(operation.key);
        arguments.add(operation.queue);
      }
    }
    arguments.add(publishCommand);
    arguments.add(origin);
    arguments.add(leaseToRecord);
    for (Operation operation : group) {
      arguments.add(kinds[operation.kind.ordinal()]);
      for (String argument : operation.arguments) {
        // For a string, the buffer would be a pooled one, which costs more.
        arguments.add(argument.getBytes(UTF_8));
      }
    }
    return arguments.toArray();
  }
}
