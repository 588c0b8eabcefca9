package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * A new self-signed certificate for {@code 127.0.0.1} and no host name, in files that are deleted
 * when this JVM exits.
 */
public final class LoopbackCertificate {
  /** The password of {@link #trustStore}. */
  public static final String PASSWORD = "throwaway";

  private static final String ALIAS = "server";

  private final Path directory;

  private LoopbackCertificate() throws IOException, GeneralSecurityException {
    directory = Files.createTempDirectory("holdfast-tls-");
    directory.toFile().deleteOnExit();
    KeyStore keys = KeyStore.getInstance(generateKeys().toFile(), PASSWORD.toCharArray());
    writePem(certificate(), "CERTIFICATE", keys.getCertificate(ALIAS).getEncoded());
    writePem(key(), "PRIVATE KEY", keys.getKey(ALIAS, PASSWORD.toCharArray()).getEncoded());
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry(ALIAS, keys.getCertificate(ALIAS));
    try (OutputStream out = Files.newOutputStream(trustStore())) {
      trusted.store(out, PASSWORD.toCharArray());
    }
    try (var files = Files.list(directory)) {
      files.forEach(file -> file.toFile().deleteOnExit());
    }
  }

  /** Makes a certificate with the JDK's {@code keytool}, which takes about a second. */
  public static LoopbackCertificate generate() {
    try {
      return new LoopbackCertificate();
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("Cannot make a certificate", e);
    }
  }

  /** Returns the certificate, as PEM. */
  public Path certificate() {
    return directory.resolve("certificate.pem");
  }

  /** Returns its private key, as PEM. */
  public Path key() {
    return directory.resolve("key.pem");
  }

  /** Returns a PKCS #12 trust store that has just this certificate. */
  public Path trustStore() {
    return directory.resolve("trust.p12");
  }

  /** Makes this the only certificate that this JVM's new TLS clients trust by default. */
  public LoopbackCertificate trustInThisJvm() {
    System.setProperty("javax.net.ssl.trustStorePassword", PASSWORD);
    System.setProperty("javax.net.ssl.trustStore", trustStore().toString());
    return this;
  }

  private Path generateKeys() throws IOException {
    Path store = directory.resolve("keys.p12");
    String options =
        "-genkeypair -keyalg EC -dname CN=holdfast -startdate -1d -validity 3 -alias %s -storepass %s -ext san=ip:%s"
            .formatted(ALIAS, PASSWORD, FreePorts.HOST);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of(options.split(" ")));
    command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-keystore", store.toString()));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.onExit().join().exitValue() != 0) {
      throw new IOException(output);
    }
    return store;
  }

  private static void writePem(Path file, String kind, byte[] content) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    Files.write(file, List.of("-----BEGIN " + kind + "-----", body, "-----END " + kind + "-----"));
  }
}
