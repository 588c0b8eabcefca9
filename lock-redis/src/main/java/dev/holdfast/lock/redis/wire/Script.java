package dev.holdfast.lock.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A Lua script, joined from this package's resources. */
final class Script {
  static final Script LOCKS = new Script("rules.lua", "locks.lua");
  static final Script PROBE = new Script("probe.lua");

  final byte[] text;
  final byte[] sha;

  private Script(String... resources) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    try {
      for (String resource : resources) {
        try (InputStream in =
            requireNonNull(Script.class.getResourceAsStream(resource), resource)) {
          in.transferTo(joined);
        }
      }
      text = joined.toByteArray();
      sha =
          HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text)).getBytes(UTF_8);
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException("Cannot load " + String.join(" and ", resources), e);
    }
  }
}
