package dev.holdfast.lock.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class NamesTest {
  @Test
  void countsCharactersAndNotHalvesOfThem() {
    assertThat(Names.check("🔒".repeat(1_024))).hasSize(2_048);
    assertThatThrownBy(() -> Names.check("🔒".repeat(1_025))).hasMessageEndingWith("has 1025");
  }

  @Test
  void refusesHalfAPair() {
    assertThatThrownBy(() -> Names.check("a" + "🔒".charAt(0))).hasMessageContaining("'a\\ud83d'");
  }

  @Test
  void aNameCannotForgeALogLine() {
    assertThat(Names.quote("a\nERROR {}%s")).isEqualTo("'a\\u000aERROR {}%s'");
  }
}
