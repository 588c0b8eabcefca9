package dev.holdfast.lock.benchmarks.report;

import static com.google.common.base.Strings.padEnd;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A Markdown table whose columns also line up in a terminal. */
final class Table {
  private final List<List<String>> lines = new ArrayList<>();

  Table(List<String> headings) {
    add(headings);
  }

  void add(List<String> cells) {
    lines.add(cells.stream().map(cell -> cell.replace("|", "\\|")).toList());
  }

  @Override
  public String toString() {
    List<String> text = new ArrayList<>();
    lines.forEach(cells -> text.add(line(column -> padEnd(cells.get(column), width(column), ' '))));
    text.add(1, line(column -> "-".repeat(width(column))));
    return String.join("", text);
  }

  private String line(IntFunction<String> cell) {
    return IntStream.range(0, lines.get(0).size())
        .mapToObj(cell)
        .collect(joining(" | ", "| ", " |\n"));
  }

  private int width(int column) {
    return lines.stream().mapToInt(cells -> cells.get(column).length()).reduce(1, Math::max);
  }
}
