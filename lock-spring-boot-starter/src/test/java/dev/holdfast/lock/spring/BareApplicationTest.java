package dev.holdfast.lock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.ChildJvm;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** An application that has the starter and {@code lock-local}, and no optional library. */
class BareApplicationTest {
  @EnableAutoConfiguration
  public static class Application {
    @Bean
    Greeter greeter() {
      return new Greeter();
    }

    public static void main(String[] arguments) {
      try (ConfigurableApplicationContext app =
          SpringApplication.run(Application.class, "--spring.main.banner-mode=off")) {
        System.out.println(ClassUtils.isPresent("reactor.core.publisher.Mono", null));
        System.out.println(app.getBean(Greeter.class).now("ann"));
        System.out.println(app.getBean(Greeter.class).later("bob").join());
      }
    }
  }

  static class Greeter {
    @Autowired LockFactory locks;

    @DistributedLock("#name")
    String now(String name) {
      return locks.holders().get(0).name();
    }

    @DistributedLock("#name")
    CompletableFuture<String> later(String name) {
      return CompletableFuture.completedFuture(locks.holders().get(0).name());
    }
  }

  @Test
  void needsNoSettingAndNoOtherLibrary() throws InterruptedException {
    Pattern needed =
        Pattern.compile(
            ".*([/\\\\]lock-(api|core|local|testkit|spring-boot-starter)[/\\\\].*|(spring-(boot|boot-autoconfigure|aop|beans|context|core|expression|jcl|tx)|micrometer-(commons|observation)|commons-logging|slf4j-(api|simple))-[0-9.]+jar)");
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(needed.asMatchPredicate())
            .collect(Collectors.joining(File.pathSeparator));
    try (ChildJvm child = ChildJvm.start(List.of("-cp", classPath), Application.class)) {
      assertThat(List.of(child.readLine(), child.readLine(), child.readLine()))
          .containsExactly("false", "ann", "bob");
      assertThat(child.awaitExit(TestApp.LONG)).isZero();
    }
  }
}
