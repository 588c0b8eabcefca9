package dev.holdfast.lock.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A Lua script from this package's resources. */
final class Script {
  static final Script LOCKS = new Script("locks.lua");
  static final Script PROBE = new Script("probe.lua");

  final byte[] text;
  final byte[] sha;

  private Script(String resource) {
    try (InputStream in = requireNonNull(Script.class.getResourceAsStream(resource), resource)) {
      text = in.readAllBytes();
      sha =
          HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text)).getBytes(UTF_8);
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException("Cannot load " + resource, e);
    }
  }
}
