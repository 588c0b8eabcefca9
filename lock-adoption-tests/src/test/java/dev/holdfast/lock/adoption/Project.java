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

/** A user's Maven project. All that it knows of Holdfast is pasted from the README. */
record Project(Path directory) {
  private static final Path TEMPLATES = Path.of("src/test/resources");
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String SOURCES = "src/main/java/com/example/";
  private static final String DEPENDENCY =
      "<dependency><groupId>%s</groupId><artifactId>%s</artifactId></dependency>";

  /** Writes a project with the README's {@code Main}, and this artifact for its backend. */
  Project plain(String artifact) throws IOException {
    write(SOURCES + "Main.java", CodeBlock.inReadme("java", "class Main"));
    return pom("plain", artifact);
  }

  Project modular(String artifact) throws IOException {
    write("src/main/java/module-info.java", template("plain/module-info.java"));
    return plain(artifact);
  }

  Project boot(String artifact) throws IOException {
    return pom("boot", artifact)
        .withDependency(DEPENDENCY.formatted("org.springframework.boot", "spring-boot-starter"))
        .withStarter();
  }

  /** Has a plain project's jars, since Boot's executable jar has no module path. */
  Project modularBoot(String artifact) throws IOException {
    write("src/main/java/module-info.java", template("boot/module-info.java"));
    return pom("plain", artifact).withStarter();
  }

  private Project withStarter() throws IOException {
    write(SOURCES + "Stock.java", CodeBlock.inReadme("java", "@DistributedLock"));
    return withSource("boot/Application.java")
        .withDependency(CodeBlock.inReadme("xml", "lock-spring-boot-starter"));
  }

  Project withBackend(String artifact) throws IOException {
    return withDependency(DEPENDENCY.formatted("dev.holdfast", artifact));
  }

  Project withSource(String template) throws IOException {
    write(SOURCES + Path.of(template).getFileName(), template(template));
    return this;
  }

  Project shaded() throws IOException {
    return editPom("<!-- plugins -->", template("plain/shade.xml"));
  }

  /** Returns the jars that Maven gave a plain or modular project, without their versions. */
  List<String> libraries() throws IOException {
    try (Stream<Path> jars = Files.list(directory.resolve("target/lib"))) {
      return jars.map(jar -> jar.getFileName().toString()).sorted().toList();
    }
  }

  /** Joins the libraries whose names match into a path for {@code java}. */
  String pathOf(String regex) throws IOException {
    return libraries().stream()
        .filter(jar -> jar.matches(regex))
        .map(jar -> "lib/" + jar)
        .collect(joining(":"));
  }

  /** Runs {@code java} in the build's directory. An empty URL leaves {@code LOCK_URL} unset. */
  Run java(String url, String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of(arguments));
    return Run.of(
        directory.resolve("target"),
        url.isEmpty() ? Map.of() : Map.of("LOCK_URL", url),
        command,
        PATIENCE);
  }

  private Project pom(String kind, String artifact) throws IOException {
    write(
        "pom.xml",
        template(kind + "/pom.xml")
            .replace("@name@", directory.getFileName().toString())
            .replace("@boot@", System.getProperty("boot.version"))
            .replace("<!-- README -->", CodeBlock.inReadme("xml", "lock-bom")));
    return editPom("lock-local", artifact);
  }

  private Project withDependency(String xml) throws IOException {
    String end = "\n</dependencies>";
    return editPom(end, xml + end);
  }

  private Project editPom(String text, String replacement) throws IOException {
    write("pom.xml", Files.readString(directory.resolve("pom.xml")).replace(text, replacement));
    return this;
  }

  private void write(String path, String text) throws IOException {
    Path file = directory.resolve(path);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  private static String template(String path) throws IOException {
    return Files.readString(TEMPLATES.resolve(path));
  }
}
