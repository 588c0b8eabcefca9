package dev.holdfast.lock.adoption;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Builds outside projects against this build's jars. Their local repository has Holdfast's files as
 * {@code mvn install} would leave them, and links to the developer's own repository for the rest.
 * So no library is downloaded twice, and Holdfast is never installed.
 */
final class Maven {
  private static final String VERSION = System.getProperty("holdfast.version");
  private static final List<String> LIBRARIES =
      List.of(
          "lock-api",
          "lock-core",
          "lock-local",
          "lock-redis",
          "lock-redlock",
          "lock-zookeeper",
          "lock-hazelcast",
          "lock-spring-boot-starter");

  /** Allows for a first build, which downloads plugins and Spring Boot's choice of libraries. */
  private static final Duration PATIENCE = Duration.ofMinutes(20);

  private Maven() {}

  /** Builds every project in the directory with one run of Maven, whose start is slow. */
  static void packageAll(Path workspace) throws IOException, InterruptedException {
    Files.writeString(
        workspace.resolve("pom.xml"),
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>com.example</groupId>
          <artifactId>all</artifactId>
          <version>1</version>
          <packaging>pom</packaging>
          <modules>%s</modules>
        </project>
        """
            .formatted(
                list(workspace).stream()
                    .map(project -> "<module>" + project.getFileName() + "</module>")
                    .collect(joining())));
    Path repository = workspace.resolve("repository");
    installHoldfast(repository.resolve("dev/holdfast"));
    Path own = Path.of(System.getProperty("maven.repository")).toAbsolutePath();
    List<Path> links = new ArrayList<>();
    try {
      for (Path group : list(own)) {
        if (!group.endsWith("dev")) {
          links.add(Files.createSymbolicLink(repository.resolve(group.getFileName()), group));
        }
      }
      Map<String, String> environment =
          Map.of(
              "JAVA_HOME",
              System.getProperty("java.home"),
              "MAVEN_OPTS",
              "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
                  + System.getenv().getOrDefault("MAVEN_OPTS", ""));
      Run.of(workspace, environment, command(repository), PATIENCE).succeedsSaying("BUILD SUCCESS");
    } finally {
      // No tool that cleans up the workspace gets the chance to follow them.
      for (Path link : links) {
        Files.delete(link);
      }
    }
  }

  private static List<String> command(Path repository) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("maven.home"), "bin", "mvn").toString());
    command.addAll(List.of("-B", "--no-transfer-progress"));
    command.addAll(List.of("-Dmaven.repo.local=" + repository, "-Dmaven.test.skip"));
    // Either file may name the mirror through which this build gets its libraries.
    for (String option : List.of("settings", "global-settings")) {
      String file = System.getProperty("maven." + option, "");
      if (Files.isRegularFile(Path.of(file))) {
        command.addAll(List.of("--" + option, file));
      }
    }
    if (Boolean.getBoolean("maven.offline")) {
      command.add("--offline");
    }
    command.add("package");
    return command;
  }

  private static void installHoldfast(Path group) throws IOException {
    install(group, "lock-parent", "pom", "pom.xml");
    install(group, "lock-bom", "pom", "lock-bom/target/pom.xml");
    for (String library : LIBRARIES) {
      install(group, library, "pom", library + "/pom.xml");
      install(group, library, "jar", "%s/target/%s-%s.jar".formatted(library, library, VERSION));
    }
  }

  private static void install(Path group, String artifact, String type, String file)
      throws IOException {
    Path directory = Files.createDirectories(group.resolve(artifact).resolve(VERSION));
    Files.copy(
        CodeBlock.CHECKOUT.resolve(file), directory.resolve(artifact + "-" + VERSION + "." + type));
  }

  private static List<Path> list(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.filter(Files::isDirectory).sorted().toList();
    }
  }
}
