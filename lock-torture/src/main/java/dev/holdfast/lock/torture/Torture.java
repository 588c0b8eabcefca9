package dev.holdfast.lock.torture;

import dev.holdfast.lock.torture.check.Verdict;
import dev.holdfast.lock.torture.history.History;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The command behind {@code bin/torture}. */
public final class Torture {
  private Torture() {}

  /** Runs, prints the verdict, and exits as {@code --help} says. */
  public static void main(String[] arguments) {
    System.exit(execute(List.of(arguments)));
  }

  static int execute(List<String> words) {
    try {
      if (words.contains("--help") || words.contains("-h")) {
        System.out.println(Options.USAGE);
        return 0;
      }
      boolean checkOnly = words.size() == 2 && words.get(0).equals("--check");
      Path history = checkOnly ? Path.of(words.get(1)) : run(Options.parse(words));
      Verdict verdict = new Verdict(History.read(history));
      System.out.println(verdict.report());
      return verdict.violations().isEmpty() ? 0 : 1;
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + System.lineSeparator() + Options.USAGE);
    } catch (IOException e) {
      System.err.println("Cannot read or write the history: " + e);
    } catch (InterruptedException | RuntimeException e) {
      System.err.println("The run could not be made.");
      e.printStackTrace();
    }
    return 2;
  }

  private static Path run(Options options) throws IOException, InterruptedException {
    Path runs =
        Files.createDirectories(Path.of(System.getProperty("holdfast.torture.target", "target")));
    Path directory =
        Files.createTempDirectory(runs, options.backend() + "-seed" + options.seed() + "-");
    Logs.settingsFor(directory.resolve("servers.log")).forEach(System::setProperty);
    System.out.println("The history and the logs go to " + directory);
    Run.perform(options, directory);
    return directory.resolve(Run.HISTORY);
  }
}
