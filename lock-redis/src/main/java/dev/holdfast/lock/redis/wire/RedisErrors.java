package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisException;

/** Sorts Redis's errors into those that a retry can mend and those that need a person. */
public final class RedisErrors {
  /** Redisson appends the whole command, and Redis echoes arguments, which may be a password. */
  private static final Pattern ECHO =
      Pattern.compile("(?s)(\\. channel: |, with args beginning).*");

  private static final Pattern PERMITS = Pattern.compile("PERMITS (\\d+)");
  private static final Pattern FOREIGN = Pattern.compile("FOREIGN (\\w+)");

  private static final String FOREIGN_KEY =
      "Its key is not a lock, and was left as it is: choose another name or namespace.";

  private RedisErrors() {}

  static boolean isForeignKey(Throwable failure) {
    return String.valueOf(failure.getMessage()).startsWith(FOREIGN_KEY);
  }

  /** Returns a {@link LockException} that says what went wrong and holds no password. */
  public static LockException explain(String address, Throwable failure) {
    Throwable root = failure;
    while (!(root instanceof LockException || root instanceof SSLException)
        && root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof LockException explained) {
      return explained;
    }
    String text =
        ECHO.matcher(Objects.toString(root.getMessage(), root.toString())).replaceFirst("");
    String advice = advice(text);
    if (advice != null) {
      return new LockConfigurationException(address + " said \"" + text + "\". " + advice);
    }
    if (root instanceof SSLException && root.getCause() instanceof GeneralSecurityException) {
      return new LockConfigurationException(
          "The certificate of %s is not trusted for that name (%s). Add its CA to the JVM's trust store, or pass a RedissonClient that has one."
              .formatted(address, text),
          root);
    }
    return new LockUnavailableException(
        address + ": " + text, root instanceof IOException ? root : null);
  }

  private static @Nullable String advice(String error) {
    if (error.startsWith("WRONGPASS")
        || error.startsWith("NOAUTH")
        || error.startsWith("ERR AUTH")) {
      return "Check the user and password, as in redis://user:password@host:6379. Sentinels that have their own take the options 'sentinelUser' and 'sentinelPassword'.";
    } else if (error.contains("NOPERM")
        || error.contains("ACL failure in script")
        || error.contains("executing the script can't")) {
      return "Grant this user that command, the namespace's keys, and the channels &"
          + Keyspace.CHANNEL_PREFIX
          + "*.";
    } else if (error.startsWith("Master node is undefined")) {
      return "Set the option 'master' to a name that these Sentinels monitor.";
    } else if (error.startsWith("ERR unknown command 'SENTINEL'")) {
      return "List the Sentinels' addresses, or use redis:// for a single server.";
    } else if (error.startsWith("ERR unknown command")) {
      return "Locks need Redis 7 or Valkey with scripts on. For a Sentinel, use redis-sentinel://.";
    } else if (error.startsWith("ERR DB index") || error.startsWith("ERR SELECT")) {
      return "Check the database number in the URL.";
    } else if (error.startsWith("CROSSSLOT") || error.contains("cluster support disabled")) {
      return "Use redis-cluster:// for a Cluster, and redis:// for a single server.";
    }
    return null;
  }

  static LockConfigurationException notACluster() {
    return new LockConfigurationException(
        "The server is a node of a Redis Cluster: use a redis-cluster:// URL.");
  }

  /** The script's own refusals do. A denied command, say, may stop it halfway through a grant. */
  static boolean cameBeforeAnyWrite(String scriptError) {
    return FOREIGN.matcher(scriptError).find() || PERMITS.matcher(scriptError).find();
  }

  /** Explains the error that {@code locks.lua} returned for one operation. */
  static LockException ofScript(String address, Operation operation, String text) {
    Matcher foreign = FOREIGN.matcher(text);
    if (foreign.find()) {
      return new LockConfigurationException(FOREIGN_KEY + " It holds a " + foreign.group(1) + ".");
    }
    Matcher permits = PERMITS.matcher(text);
    if (permits.find()) {
      return Modes.parse(operation.arguments[2]).disagreesWith(Integer.parseInt(permits.group(1)));
    }
    return explain(address, new RedisException(text));
  }
}
