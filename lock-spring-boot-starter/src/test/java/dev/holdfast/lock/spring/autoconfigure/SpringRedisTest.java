package dev.holdfast.lock.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockConfigurationException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class SpringRedisTest {
  static Optional<String> url(String properties) {
    MapConfigurationPropertySource source = new MapConfigurationPropertySource();
    for (String pair : properties.split("; ", -1)) {
      String[] parts = pair.split("=", 2);
      source.put(
          parts[0].startsWith("spring.") ? parts[0] : "spring.data.redis." + parts[0], parts[1]);
    }
    return SpringRedis.url(new Binder(source));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      host=cache | redis://cache:6379/
      port=7000; database=3 | redis://localhost:7000/3
      host=::1; password= | redis://[::1]:6379/
      host=cache; username=app; password=p@ss w/+%&? | redis://app:p%40ss%20w%2F%2B%25%26%3F@cache:6379/
      host=cache; ssl.enabled=true | rediss://cache:6379/
      host=cache; ssl.enabled=false; ssl.bundle=own | redis://cache:6379/
      url=rediss://app:a%40b@cache:7000/2; host=ignored; database=5 | rediss://app:a%40b@cache:7000/2
      url=redis://cache; ssl.enabled=true | rediss://cache:6379/
      cluster.nodes=a:1, b:2; password=x | redis-cluster://:x@a:1,b:2
      cluster.nodes[0]=a:1; ssl.enabled=true | rediss-cluster://a:1
      sentinel.master=m; sentinel.nodes=a:1,b:2; database=1 | redis-sentinel://a:1,b:2/1?master=m
      sentinel.master=m; sentinel.nodes=a:1; sentinel.username=u; sentinel.password=& | redis-sentinel://a:1/?master=m&sentinelUser=u&sentinelPassword=%26
      host=cache; spring.redis.host=old | redis://cache:6379/
      """)
  void propertiesBecomeAUrl(String properties, String expected) {
    assertThat(url(properties)).contains(expected);
  }

  @Test
  void tuningAloneNamesNoServer() {
    assertThat(url("timeout=5s")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      spring.redis.host=old | Rename those properties
      spring.redis.cluster.nodes=a:1; database=1 | Rename those properties
      host=cache; ssl.bundle=own | ssl.bundle
      sentinel.master=m | both 'master' and 'nodes'
      sentinel.master=m; sentinel.nodes=a:1; cluster.nodes=b:1 | both a sentinel and a cluster
      masterreplica.nodes=a:1 | which node is the master
      url=http://:secret@cache | must start with redis://
      """)
  void whatCannotBeFollowedIsRefused(String properties, String words) {
    assertThatThrownBy(() -> url(properties + "; password=secret"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("secret");
  }
}
