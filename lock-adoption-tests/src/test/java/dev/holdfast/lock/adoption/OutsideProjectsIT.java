package dev.holdfast.lock.adoption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows the README as a new user would, outside the checkout, and makes the usual mistakes. */
@Execution(CONCURRENT)
class OutsideProjectsIT {
  private static final String HOLDING = "Holding stock:42: true";
  private static final String MAIN = "com.example.Main";
  private static final String CLASS_PATH = "app.jar:lib/*";
  private static final String NO_URL = "";
  private static final List<String> BACKENDS =
      List.of("local", "redis", "redlock", "zookeeper", "hazelcast");

  // Boot picks its own versions of Netty and Hazelcast. RedLock has the same libraries as Redis.
  private static final List<String> BOOT_BACKENDS =
      List.of("local", "redis", "zookeeper", "hazelcast");

  @TempDir private static Path workspace;

  @AutoClose private static final RedisServer redis = RedisServer.start();
  @AutoClose private static final RedisServer second = RedisServer.start();
  @AutoClose private static final RedisServer third = RedisServer.start();
  @AutoClose private static final ZooKeeperEnsemble zookeeper = ZooKeeperEnsemble.start(1);
  @AutoClose private static final HazelcastCluster hazelcast = HazelcastCluster.start(1);

  @BeforeAll
  static void build() throws Exception {
    for (String backend : BACKENDS) {
      project("modular-" + backend).modular("lock-" + backend);
    }
    for (String backend : BOOT_BACKENDS) {
      project("boot-" + backend).boot("lock-" + backend);
    }
    project("modular-boot").modularBoot("lock-local");
    project("plain-local").plain("lock-local").withSource("plain/WrongThread.java");
    project("plain-redis").plain("lock-redis").withSource("plain/OwnRedisson.java");
    project("no-backend").plain("lock-api");
    project("two-backends").plain("lock-redis").withBackend("lock-zookeeper");
    project("shaded").plain("lock-local").withBackend("lock-redis").shaded();
    Maven.packageAll(workspace);
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "redis"})
  void plainProjectLocks(String backend) throws Exception {
    project("plain-" + backend).java(url(backend), "-cp", CLASS_PATH, MAIN).succeedsSaying(HOLDING);
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "redis", "redlock", "hazelcast"})
  void modularProjectLocksWithEveryJarOnTheModulePath(String backend) throws Exception {
    project("modular-" + backend)
        .java(url(backend), "-p", "app.jar:lib", "-m", "com.example/" + MAIN)
        .succeedsSaying(HOLDING);
  }

  @Test
  void modularProjectLocksWithZooKeepersOwnJarsOnTheClassPath() throws Exception {
    Project project = project("modular-zookeeper");
    project
        .java(
            url("zookeeper"),
            "--class-path=" + project.pathOf("zookeeper.*"),
            "--module-path=app.jar:" + project.pathOf("(?!zookeeper).*"),
            "--add-modules=ALL-MODULE-PATH,ALL-DEFAULT",
            "--module=com.example/" + MAIN)
        .succeedsSaying(HOLDING);
  }

  @ParameterizedTest
  @FieldSource("BOOT_BACKENDS")
  void bootProjectLocks(String backend) throws Exception {
    project("boot-" + backend).java(url(backend), "-jar", "app.jar").succeedsSaying(HOLDING);
  }

  @Test
  void bootProjectLocksWithEveryJarOnTheModulePath() throws Exception {
    project("modular-boot")
        .java(
            NO_URL,
            "--module-path=app.jar:lib",
            "--add-modules=ALL-MODULE-PATH",
            "--module=com.example/com.example.Application")
        .succeedsSaying(HOLDING);
  }

  @Nested
  class Packaging {
    @Test
    void apiBringsNoDependency() throws Exception {
      assertThat(project("no-backend").libraries()).containsExactly("lock-api.jar");
    }

    @Test
    void engineBringsOnlySlf4j() throws Exception {
      assertThat(project("plain-local").libraries())
          .containsExactly("lock-api.jar", "lock-core.jar", "lock-local.jar", "slf4j-api.jar");
    }

    @ParameterizedTest
    @FieldSource("dev.holdfast.lock.adoption.OutsideProjectsIT#BACKENDS")
    void backendBringsNoTestLibraryLoggerOrUnusedWeight(String backend) throws Exception {
      assertThat(project("modular-" + backend).libraries())
          .contains("lock-" + backend + ".jar")
          .noneMatch(
              jar ->
                  jar.matches(
                      ".*(junit|assertj|awaitility|test|slf4j-simple|logback|spring"
                          + "|byte-buddy|tcnative).*"));
    }

    @Test
    void applicationsOwnRedissonWorksWithoutTheExcludedJars() throws Exception {
      project("plain-redis")
          .java(NO_URL, "-cp", CLASS_PATH, "com.example.OwnRedisson", redis.url())
          .succeedsSaying("RLock: false", "Reactor: [1, 2]", "RxJava: [1, 2]");
    }

    @Test
    void bomSetsNoVersionButHoldfasts() throws Exception {
      String bom = Files.readString(CodeBlock.CHECKOUT.resolve("lock-bom/target/pom.xml"));

      assertThat(bom).doesNotContain("<parent>").doesNotContainPattern("<groupId>(?!dev.holdfast)");
    }

    @ParameterizedTest
    @FieldSource("dev.holdfast.lock.adoption.OutsideProjectsIT#BACKENDS")
    void jarCarriesTheLicence(String backend) throws Exception {
      Path lib = project("modular-" + backend).directory().resolve("target/lib");
      try (JarFile jar = new JarFile(lib.resolve("lock-" + backend + ".jar").toFile())) {
        assertThat(jar.getEntry("META-INF/LICENSE")).isNotNull();
      }
    }
  }

  @Nested
  class Mistakes {
    @Test
    void noBackend() throws Exception {
      project("no-backend")
          .java(NO_URL, "-cp", CLASS_PATH, MAIN)
          .failsSaying("No lock backend", "Add one of dev.holdfast:lock-local, lock-redis");
    }

    @Test
    void urlOfABackendThatIsMissing() throws Exception {
      project("plain-local")
          .java(url("redis"), "-cp", CLASS_PATH, MAIN)
          .failsSaying("needs dev.holdfast:lock-redis");
    }

    @Test
    void twoBackends() throws Exception {
      Project project = project("two-backends");

      project
          .java(NO_URL, "-cp", CLASS_PATH, MAIN)
          .failsSaying("[lock-redis, lock-zookeeper]", "set the lock.url property or LOCK_URL");
      project.java(url("zookeeper"), "-cp", CLASS_PATH, MAIN).succeedsSaying(HOLDING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "zookeeper", "hazelcast"})
    void serverDown(String backend) throws Exception {
      String address = FreePorts.HOST + ":" + FreePorts.reserve();

      project("modular-" + backend)
          .java(backend + "://" + address + "?timeout=500ms", "-cp", CLASS_PATH, MAIN)
          .failsSaying("LockUnavailableException", address, "Check ");
    }

    @Test
    void wrongPassword() throws Exception {
      try (RedisServer guarded = RedisServer.start()) {
        guarded.call("CONFIG", "SET", "requirepass", "sesame");
        String url = "redis://:barley@" + guarded.address() + "?timeout=20s";

        Run plain = project("plain-redis").java(url, "-cp", CLASS_PATH, MAIN);
        Run boot = project("boot-redis").java(NO_URL, "-jar", "app.jar", "--lock.url=" + url);

        plain.failsSaying("LockConfigurationException", guarded.address(), "password");
        boot.failsSaying("APPLICATION FAILED TO START", guarded.address(), "password", "Action:");
        assertThat(plain.output() + boot.output()).doesNotContain("barley");
      }
    }

    @Test
    void unlockFromAnotherThread() throws Exception {
      project("plain-local")
          .java("local:?timeout=10ms", "-cp", CLASS_PATH, "com.example.WrongThread")
          .failsSaying("IllegalMonitorStateException", "stock:42", "use acquire()");
    }

    @Test
    void shadedJarThatDroppedAServiceFile() throws Exception {
      Project project = project("shaded");

      project
          .java(url("redis"), "-cp", "careless.jar", MAIN)
          .failsSaying("merge the META-INF/services files", "ServicesResourceTransformer");
      project.java(url("redis"), "-cp", "merged.jar", MAIN).succeedsSaying(HOLDING);
    }
  }

  private static Project project(String name) {
    return new Project(workspace.resolve(name));
  }

  /** The timeout allows for a cold JVM on a busy machine. */
  private static String url(String backend) {
    String options = "?timeout=20s";
    return switch (backend) {
      case "local" -> NO_URL;
      case "redis" -> redis.url() + options;
      case "redlock" ->
          "redlock://"
              + String.join(",", redis.address(), second.address(), third.address())
              + options;
      case "zookeeper" -> zookeeper.url() + options;
      case "hazelcast" -> hazelcast.url() + options;
      default -> throw new IllegalArgumentException(backend);
    };
  }
}
