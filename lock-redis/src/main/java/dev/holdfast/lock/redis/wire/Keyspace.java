package dev.holdfast.lock.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.LockConfigurationException;
import java.util.Arrays;
import org.redisson.connection.CRC16;

/**
 * The keys and channels of a namespace. A helper key is the namespace, the byte 0xFF, and more.
 * UTF-8 never has that byte, so no name can collide with one, and one ACL pattern covers both.
 */
final class Keyspace {
  static final String CHANNEL_PREFIX = "redisson_lock__channel:";
  static final String READ_WRITE_CHANNEL_PREFIX = "redisson_rwlock:";
  private static final int SLOTS = 16_384;

  /** For each slot a hash tag that lands in it. Wrapping a name in braces would split a}b. */
  private static final class Tags {
    static final int[] BY_SLOT = new int[SLOTS];

    static {
      for (int tag = 1, left = SLOTS; left > 0; tag++) {
        int slot = slotOfBytes(Integer.toString(tag).getBytes(UTF_8));
        if (BY_SLOT[slot] == 0) {
          BY_SLOT[slot] = tag;
          left--;
        }
      }
    }
  }

  final String namespace;
  private final byte[] prefix;
  private final boolean cluster;
  private final byte[] soleCounter;

  Keyspace(String namespace, boolean cluster) {
    if (cluster && namespace.contains("{") && hashTag(namespace).equals(namespace)) {
      throw new LockConfigurationException(
          "On a Cluster, a brace in the option 'namespace' must open a whole hash tag, as in {app}:");
    }
    this.namespace = namespace;
    this.prefix = namespace.getBytes(UTF_8);
    this.cluster = cluster;
    this.soleCounter = helper("counter");
  }

  byte[] lock(String name) {
    return (namespace + name).getBytes(UTF_8);
  }

  int slotOfLock(String name) {
    return cluster ? slotOf(namespace + name) : 0;
  }

  byte[] queue(String name, int slot) {
    return helper(tag(slot) + "queue:" + name);
  }

  byte[] counter(int slot) {
    return cluster ? helper(tag(slot) + "counter") : soleCounter;
  }

  /** A job's marker is in the slot of its lock. */
  byte[] marker(String job, int slot) {
    return helper(tag(slot) + "job:" + job);
  }

  String scanPattern() {
    return namespace.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
  }

  /** Returns the channel on which Redisson announces that it has released this name. */
  String redissonChannel(String name, boolean readWrite) {
    String key = namespace + name;
    return (readWrite ? READ_WRITE_CHANNEL_PREFIX : CHANNEL_PREFIX)
        + (key.contains("{") ? key : "{" + key + "}");
  }

  /** Other namespaces are spared a second message for each release, and the rule that allows it. */
  boolean usesReadWriteChannels() {
    return namespace.isEmpty();
  }

  /** Returns the ACL rules for these keys and channels. */
  String aclRules() {
    return "~%s &%s*".formatted(scanPattern(), CHANNEL_PREFIX)
        + (usesReadWriteChannels() ? " &" + READ_WRITE_CHANNEL_PREFIX + "*" : "");
  }

  /** Returns the channel on which the factory of this claim is woken. */
  static String wakeChannel(String claimId) {
    return CHANNEL_PREFIX + "holdfast:" + claimId.substring(0, claimId.indexOf('.'));
  }

  private String tag(int slot) {
    return cluster ? "{" + Tags.BY_SLOT[slot] + "}" : "";
  }

  private byte[] helper(String rest) {
    byte[] tail = rest.getBytes(UTF_8);
    byte[] key = Arrays.copyOf(prefix, prefix.length + 1 + tail.length);
    key[prefix.length] = (byte) 0xFF;
    System.arraycopy(tail, 0, key, prefix.length + 1, tail.length);
    return key;
  }

  /** Redisson's own version differs from the server's where a closing brace comes first. */
  static int slotOf(String key) {
    return slotOfBytes(hashTag(key).getBytes(UTF_8));
  }

  private static int slotOfBytes(byte[] tag) {
    return CRC16.crc16(tag) % SLOTS;
  }

  private static String hashTag(String key) {
    int open = key.indexOf('{');
    int close = open < 0 ? -1 : key.indexOf('}', open);
    return close > open + 1 ? key.substring(open + 1, close) : key;
  }
}
