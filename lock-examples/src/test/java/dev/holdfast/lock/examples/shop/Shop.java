package dev.holdfast.lock.examples.shop;

import static dev.holdfast.lock.testkit.FreePorts.HOST;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.holdfast.lock.examples.Program;
import dev.holdfast.lock.testkit.FreePorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An instance of the application in a JVM of its own. Answers are "status body". */
final class Shop implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final int port = FreePorts.reserve();
  final Program program;

  Shop(String backend, List<String> settings, String... moreSettings) throws IOException {
    List<String> arguments = new ArrayList<>();
    arguments.add(ShopApplication.class.getName());
    arguments.add("--server.port=" + port);
    arguments.addAll(settings);
    arguments.addAll(List.of(moreSettings));
    program = Program.java(Map.of(), List.of("spring", backend), arguments.toArray(String[]::new));
  }

  void awaitStart() {
    await()
        .atMost(120, SECONDS)
        .until(() -> !program.process.isAlive() || program.output().contains("Started Shop"));
    if (!program.process.isAlive()) {
      throw new AssertionError(program.output());
    }
  }

  CompletableFuture<String> login(String json) {
    return post("/login", json);
  }

  CompletableFuture<String> post(String path) {
    return post(path, "");
  }

  private CompletableFuture<String> post(String path, String json) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + HOST + ":" + port + path))
            .header("Content-Type", "application/json")
            .timeout(Duration.ofSeconds(90))
            .POST(BodyPublishers.ofString(json))
            .build();
    return HTTP.sendAsync(request, BodyHandlers.ofString())
        .thenApply(response -> (response.statusCode() + " " + response.body()).strip());
  }

  @Override
  public void close() {
    program.close();
  }
}
