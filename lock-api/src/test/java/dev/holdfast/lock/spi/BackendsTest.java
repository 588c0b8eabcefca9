package dev.holdfast.lock.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackendsTest {
  /** Carries the URL out of a provider that has no store to open. */
  private static final class Opened extends RuntimeException {
    final transient LockUrl url;

    Opened(LockUrl url) {
      super(url.toString());
      this.url = url;
    }
  }

  private record Provider(String scheme, Optional<String> usualUrl, boolean isDistributed)
      implements LockProvider {
    @Override
    public String name() {
      return "lock-" + scheme;
    }

    @Override
    public Set<String> schemes() {
      return Set.of(scheme);
    }

    @Override
    public Set<String> builtOn() {
      return scheme.equals("redlock") ? Set.of("lock-redis") : Set.of();
    }

    @Override
    public LockFactory open(LockUrl url) {
      throw new Opened(url);
    }
  }

  private static final Provider LOCAL = new Provider("local", Optional.of("local:"), false);
  private static final Provider REDIS = new Provider("redis", Optional.of("redis://usual"), true);
  private static final Provider REDLOCK = new Provider("redlock", Optional.empty(), true);

  private static Backends of(LockProvider... providers) {
    return new Backends(List.of(providers), BackendsTest.class.getClassLoader());
  }

  @AfterEach
  void clearProperty() {
    System.clearProperty("lock.url");
  }

  @Test
  void aDistributedBackendWinsOverTheLocalOneAndIsMarkedAsAGuess() {
    assertThatThrownBy(() -> of(LOCAL, REDIS).openUsual(Settings.parse("lease=3s")))
        .hasMessage("redis://usual")
        .isInstanceOfSatisfying(
            Opened.class,
            opened -> {
              assertThat(opened.url.settings().isGuessed()).isTrue();
              assertThat(opened.url.settings().lease()).hasSeconds(3);
            });
    assertThat(of(LOCAL).chosen()).isEqualTo(LOCAL);
  }

  @Test
  void aBackendThatLostItsServiceFileIsNotPassedOverForTheLocalOne(@TempDir Path shaded)
      throws IOException {
    Files.createFile(
        Files.createDirectories(shaded.resolve("dev/holdfast/lock/redis"))
            .resolve("RedisProvider.class"));
    try (URLClassLoader loader = new URLClassLoader(new URL[] {shaded.toUri().toURL()})) {
      assertThatThrownBy(() -> new Backends(List.of(LOCAL), loader).chosen())
          .hasMessageContainingAll("lock-redis", "ServicesResourceTransformer");
      assertThat(new Backends(List.of(LOCAL, REDIS), loader).chosen()).isEqualTo(REDIS);
    }
  }

  @Test
  void thePropertyWinsOverTheClasspath() {
    System.setProperty("lock.url", "local:");
    assertThatThrownBy(() -> of(LOCAL, REDIS).load()).hasMessage("local:");
  }

  @Test
  void anEmptyPropertyIsAnErrorAndNotAReasonToGuess() {
    System.setProperty("lock.url", "");
    assertThatThrownBy(() -> of(LOCAL).load()).hasMessageContaining("is empty");
  }

  @Test
  void saysWhatToAddOrSet() {
    Settings none = Settings.parse("");
    assertThatThrownBy(() -> of().openUsual(none))
        .hasMessageContainingAll("lock-redis", "META-INF/services");
    assertThatThrownBy(
            () -> of(REDIS, new Provider("other", Optional.empty(), true)).openUsual(none))
        .hasMessageContainingAll("lock-redis", "lock-other", "LOCK_URL");
    assertThatThrownBy(() -> of(LOCAL, REDIS, REDLOCK).openUsual(none))
        .hasMessageContainingAll("no usual address", "lock.url");
    assertThatThrownBy(() -> of(LOCAL).open("rediss-cluster://host"))
        .hasMessageContaining("needs dev.holdfast:lock-redis");
    assertThatThrownBy(() -> of(LOCAL).open("mongo://host"))
        .hasMessageContainingAll("'mongo'", "[local]");
  }

  @Test
  void plainServiceLoaderFailsAsLoadDoes() {
    System.setProperty("lock.url", "zookeeper://host");
    assertThatThrownBy(
            () -> assertThat(ServiceLoader.load(LockFactory.class).findFirst()).isEmpty())
        .cause()
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("lock-zookeeper");
  }
}
