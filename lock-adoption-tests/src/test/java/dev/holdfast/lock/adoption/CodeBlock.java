package dev.holdfast.lock.adoption;

import static java.util.regex.Pattern.DOTALL;
import static java.util.regex.Pattern.MULTILINE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A fenced block of code on a page of the manual. */
record CodeBlock(Path page, long line, String text) {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
  static final Path README = CHECKOUT.resolve("README.md");

  static List<CodeBlock> all(Path page, String language) throws IOException {
    String markdown = Files.readString(page);
    return Pattern.compile("^ *```" + language + "\\R(.*?)^ *```", DOTALL | MULTILINE)
        .matcher(markdown)
        .results()
        .map(
            fence ->
                new CodeBlock(
                    page,
                    markdown.substring(0, fence.start()).lines().count() + 1,
                    fence.group(1).stripTrailing().stripIndent() + "\n"))
        .toList();
  }

  /** Returns the text of the README's first block that has these words. */
  static String inReadme(String language, String words) throws IOException {
    return all(README, language).stream()
        .map(CodeBlock::text)
        .filter(text -> text.contains(words))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No block in the README has: " + words));
  }

  @Override
  public String toString() {
    return CHECKOUT.relativize(page) + ":" + line;
  }
}
