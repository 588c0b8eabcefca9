package dev.holdfast.lock.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @Test
  void hasSafeDefaults() {
    Settings settings = Settings.parse("");
    assertThat(settings.lease()).hasSeconds(30);
    assertThat(settings.timeout()).hasSeconds(2);
    assertThat(settings.namespace()).isEqualTo("lock:");
  }

  @Test
  void aBackendsDefaultYieldsToTheUser() {
    assertThat(Settings.parse("").withDefault("lease", "10s").lease()).hasSeconds(10);
    assertThat(Settings.parse("?lease=3s").withDefault("lease", "10s").lease()).hasSeconds(3);
  }

  @Test
  void theNamespaceMayBeEmpty() {
    assertThat(Settings.parse("namespace=&lease=1s").namespace()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "500ms,500",
    "30s,30000",
    "30S,30000",
    "2m,120000",
    "1.5s,1500",
    "1m30s,90000",
    "2 minutes,120000",
    "10%20sec,10000",
    "PT30S,30000",
    "pt0.5s,500",
    "1h,3600000"
  })
  void readsDurationsAsPeopleTypeThem(String typed, long millis) {
    assertThat(Settings.parse("lease=" + typed).lease()).hasMillis(millis);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "30",
        "",
        "s",
        "-5s",
        "5 parsecs",
        "1m30",
        "P",
        "99999999999999999999d",
        "2d",
        "1ms"
      })
  void refusesWhatIsNoUsableDuration(String typed) {
    assertThatThrownBy(() -> Settings.parse("lease=" + typed))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContainingAll("'lease'", "'" + typed + "'");
  }

  @Test
  void namesAnUnknownOptionAndTheKnownOnes() {
    assertThatThrownBy(() -> Settings.parse("leese=3s").allowOnly("replicas"))
        .hasMessageContainingAll("'leese'", "lease", "replicas");
  }
}
