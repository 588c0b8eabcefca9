package dev.holdfast.lock.adoption;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles each Java block of the manual. A block is a whole file, members of a class, or
 * statements. The last two get their imports and variables from {@code docs/Sample.java.txt}.
 */
class DocsCompileTest {
  private static final Path SURROUNDINGS = Path.of("src/test/resources/docs/Sample.java.txt");
  private static final Pattern MEMBERS =
      Pattern.compile("(//.*\\R)*(@|(public|private|class|interface|record|void) )");
  private static final Pattern PUBLIC_TYPE = Pattern.compile("(?m)^public (?:\\w+ )+?([A-Z]\\w*)");
  private static final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();

  @AutoClose
  private static final StandardJavaFileManager files =
      javac.getStandardFileManager(null, Locale.ROOT, UTF_8);

  @TempDir Path directory;

  static List<CodeBlock> blocks() throws IOException {
    List<CodeBlock> blocks = new ArrayList<>(CodeBlock.all(CodeBlock.README, "java"));
    try (Stream<Path> docs = Files.walk(CodeBlock.CHECKOUT.resolve("docs"))) {
      for (Path page : docs.filter(file -> file.toString().endsWith(".md")).sorted().toList()) {
        blocks.addAll(CodeBlock.all(page, "java"));
      }
    }
    return blocks;
  }

  @ParameterizedTest
  @MethodSource("blocks")
  void compiles(CodeBlock block) throws IOException {
    assertThat(complaintsAbout(block.text())).as("the block at %s", block).isEmpty();
  }

  @Test
  void blockThatMisusesTheApiIsCaught() throws IOException {
    Path page = directory.resolve("page.md");
    Files.writeString(
        page,
        """
        ```java
        locks.get("a").acquire(5);
        ```

        - In a list:

          ```java
          @DistributedLock(name = "a")
          public void run() {}
          ```
        """);

    List<CodeBlock> blocks = CodeBlock.all(page, "java");

    assertThat(complaintsAbout(blocks.get(0).text())).anyMatch(text -> text.contains("Duration"));
    assertThat(complaintsAbout(blocks.get(1).text())).anyMatch(text -> text.contains("name()"));
  }

  private List<String> complaintsAbout(String code) throws IOException {
    String source = code;
    if (!code.startsWith("package ")) {
      String place = MEMBERS.matcher(code).lookingAt() ? "/* members */" : "/* statements */";
      source = Files.readString(SURROUNDINGS).replace(place, code);
    }
    String type = PUBLIC_TYPE.matcher(source).results().findFirst().orElseThrow().group(1);
    Path file = Files.writeString(directory.resolve(type + ".java"), source);
    DiagnosticCollector<JavaFileObject> complaints = new DiagnosticCollector<>();
    List<String> options = List.of("-proc:none", "--release", "17", "-d", directory.toString());
    javac.getTask(null, files, complaints, options, null, files.getJavaFileObjects(file)).call();
    return complaints.getDiagnostics().stream().map(Object::toString).toList();
  }
}
