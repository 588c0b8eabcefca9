package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bare connection to a Redis on loopback, to look at and change its data. Not thread-safe. */
public final class RespConnection implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;
  private final Charset charset;

  /**
   * Connects to a loopback port.
   *
   * @throws UncheckedIOException if nothing listens there
   */
  public RespConnection(int port) {
    this(port, UTF_8);
  }

  /** Connects with another encoding. With Latin-1, each character stands for one byte. */
  public RespConnection(int port, Charset charset) {
    this.charset = charset;
    try {
      socket = new Socket();
      socket.connect(FreePorts.socketAddress(port));
      socket.setSoTimeout(30_000);
      in = new BufferedInputStream(socket.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Sends a command, and returns its reply: a {@code String}, a {@code Long}, a {@code List} of
   * replies, or null.
   *
   * @throws IllegalStateException with the server's message, if that is an error
   * @throws UncheckedIOException if the connection fails
   */
  public @Nullable Object call(String... command) {
    StringBuilder request = new StringBuilder("*" + command.length + "\r\n");
    for (String word : command) {
      request.append('$').append(word.getBytes(charset).length).append("\r\n");
      request.append(word).append("\r\n");
    }
    try {
      socket.getOutputStream().write(request.toString().getBytes(charset));
      return readReply();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private @Nullable Object readReply() throws IOException {
    String line = readLine();
    String rest = line.substring(1);
    return switch (line.charAt(0)) {
      case '+' -> rest;
      case ':' -> Long.valueOf(rest);
      case '$' -> rest.equals("-1") ? null : readText(Integer.parseInt(rest));
      case '*' -> rest.equals("-1") ? null : readList(Integer.parseInt(rest));
      default -> throw new IllegalStateException(rest);
    };
  }

  private String readText(int length) throws IOException {
    String text = new String(in.readNBytes(length), charset);
    in.skipNBytes(2);
    return text;
  }

  private List<@Nullable Object> readList(int size) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    while (items.size() < size) {
      items.add(readReply());
    }
    return items;
  }

  private String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\r'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("The server hung up");
      }
      line.append((char) next);
    }
    in.skipNBytes(1);
    return line.toString();
  }

  /** Hangs up. */
  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
