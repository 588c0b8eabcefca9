package dev.holdfast.lock.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockConfigurationException;
import java.net.URLEncoder;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LockUrlTest {
  @Test
  void readsEveryPart() {
    LockUrl url =
        LockUrl.parse(" REDIS-Sentinel://app:pw@h_1:1,[::1]:2, h3/4/?master=a@b&lease=5s\n");
    assertThat(url.scheme()).isEqualTo("redis-sentinel");
    assertThat(url.user()).contains("app");
    assertThat(url.password()).contains("pw");
    assertThat(url.addresses(9)).containsExactly("h_1:1", "[::1]:2", "h3:9");
    assertThat(url.path()).isEqualTo("4");
    assertThat(url.settings().option("master")).contains("a@b");
    assertThat(url.settings().lease()).hasSeconds(5);
    assertThat(url).hasToString("redis-sentinel://h_1:1,[::1]:2,h3/4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"local:", "local://", "local:?namespace=", "local:?"})
  void readsAUrlWithNoAddress(String text) {
    LockUrl url = LockUrl.parse(text);
    assertThat(url.hasAddress()).isFalse();
    assertThatThrownBy(() -> url.addresses(1)).hasMessageContaining("names no host");
  }

  @ParameterizedTest
  @ValueSource(strings = {"p@ss", "a/b", "a#b", "a?b", "a:b", "100%", "a+b", "a b", "a,b", "a=b&c"})
  void readsAPasswordThatWasPastedInUnescaped(String password) {
    LockUrl url = LockUrl.parse("redis://:" + password + "@host:1/2?lease=1s");
    assertThat(url.password()).contains(password);
    assertThat(url.user()).isEmpty();
    assertThat(url).hasToString("redis://host:1/2");
  }

  @Test
  void aLoneWordBeforeTheHostIsThePassword() {
    assertThat(LockUrl.parse("redis://secret@host").password()).contains("secret");
  }

  @Test
  void anyEscapedTextComesBackAsItWas() {
    Random random = new Random(7);
    for (int i = 0; i < 2_000; i++) {
      String user = text(random);
      String password = text(random);
      String namespace = text(random);
      LockUrl url =
          LockUrl.parse(
              "redis://%s:%s@host:1?namespace=%s"
                  .formatted(escape(user), escape(password), escape(namespace)));
      assertThat(url.user()).contains(user);
      assertThat(url.password()).contains(password);
      assertThat(url.settings().namespace()).isEqualTo(namespace);
      assertThat(url).hasToString("redis://host:1");
    }
  }

  @Test
  void anyTextIsReadOrRefusedAsConfiguration() {
    Random random = new Random(11);
    int refused = 0;
    for (int i = 0; i < 5_000; i++) {
      try {
        assertThat(LockUrl.parse("redis://" + text(random) + text(random)).scheme())
            .isEqualTo("redis");
      } catch (LockConfigurationException expected) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 4_999);
  }

  private static String text(Random random) {
    int[] alphabet = "ab1:@/?#&=%+,[] é🔒".codePoints().toArray();
    int[] points =
        random.ints(1 + random.nextInt(6), 0, alphabet.length).map(i -> alphabet[i]).toArray();
    return new String(points, 0, points.length);
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "``|is empty",
        "localhost:6379                             | has no scheme",
        "user:hunter2@localhost                     | has no scheme",
        "redis://user:hunter2                       | Address 1",
        "redis://:hunter2@a,,b                      | Address 2",
        "redis://:hunter2@host:99999                | from 1 to 65535",
        "redis://:hunter2@host?lease=30             | 'lease' is '30'",
        "redis://:hunter2@host?lease=1s&lease=2s    | given twice",
        "redis://:hunter2@host?timeout=0s           | must be from 10ms",
        "redis://:hunter2@host?lease                | 'lease' has no value",
        "redis://host?sentinelPassword=a&hunter2    | write & as %26",
      })
  void namesTheCauseAndShowsNoPassword(String url, String cause) {
    assertThatThrownBy(() -> LockUrl.parse(url))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }
}
