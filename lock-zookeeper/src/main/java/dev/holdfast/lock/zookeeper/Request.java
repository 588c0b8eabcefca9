package dev.holdfast.lock.zookeeper;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.jspecify.annotations.Nullable;

/** One caller's part of a {@link Pipeline} call. Its future completes with itself, never fails. */
final class Request {
  /** One transaction, or none. */
  final List<Op> ops;

  /** Sent in place of {@link #ops} if their batch fails. The outcome is that of the decisive. */
  final List<List<Op>> fallback;

  final int decisive;

  /** Roughly how much of a packet {@link #ops} take, and no less. */
  final int bytes;

  /** The line to list after the write. */
  @Nullable Line toList;

  private @Nullable Line toListOnFallback;

  final CompletableFuture<Request> done = new CompletableFuture<>();
  Code code = Code.OK;

  /** Empty unless the write succeeded. */
  List<OpResult> results = List.of();

  /** Whether a failed write may have taken effect, or may yet. */
  boolean isInDoubt;

  boolean fellBack;

  /** Why the node that {@link #under} needs could not be created, if not for a lost race. */
  Code parentCode = Code.OK;

  Code listingCode = Code.OK;
  Listing listing = Listing.EMPTY;

  private Request(List<Op> ops, List<List<Op>> fallback, int decisive, int dataBytes) {
    this.ops = ops;
    this.fallback = fallback;
    this.decisive = decisive;
    int size = dataBytes;
    for (Op op : ops) {
      size += 3 * op.getPath().length() + 256;
    }
    this.bytes = size;
  }

  /** All of these operations or none. */
  static Request atomic(int dataBytes, Op... ops) {
    List<Op> all = List.of(ops);
    return new Request(all, List.of(all), 0, dataBytes);
  }

  /** An operation that needs a node, which another creates if it is missing. */
  static Request under(Op parent, boolean expectMissing, Op child, int dataBytes) {
    return new Request(
        expectMissing ? List.of(parent, child) : List.of(child),
        List.of(List.of(parent), List.of(child)),
        1,
        dataBytes);
  }

  /** An operation, and with it another if that can be done. */
  static Request andIfPossible(Op needed, Op wanted) {
    return new Request(List.of(needed, wanted), List.of(List.of(needed)), 0, 0);
  }

  Request thenList(@Nullable Line line) {
    toList = line;
    return this;
  }

  /** Lists the line only where the write, by falling back, proved nothing about it. */
  Request listingOnFallback(Line line) {
    toListOnFallback = line;
    return this;
  }

  void fallBack() {
    fellBack = true;
    if (toListOnFallback != null) {
      toList = toListOnFallback;
    }
  }

  OpResult lastResult() {
    return results.get(results.size() - 1);
  }

  /** Takes a missing node for success. */
  Request allowingNoNode() {
    if (code == Code.NONODE) {
      code = Code.OK;
    }
    return this;
  }

  /** Throws unless the write, if any, and the listing, if any, both worked. */
  void check(String path) {
    if (code != Code.OK || listingCode != Code.OK) {
      throw Errors.of(code == Code.OK ? listingCode : code, path);
    }
  }
}
