package dev.holdfast.lock.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import java.nio.ByteBuffer;
import org.redisson.client.handler.CommandEncoder;
import org.redisson.client.protocol.CommandData;
import org.redisson.config.CommandMapper;

/**
 * Lays a call out in an array, and copies it to the socket's buffer once. Redisson's own encoder
 * makes five checked writes to that buffer for each argument, which is 3% of a lone cycle.
 */
final class CallEncoder extends CommandEncoder {
  private static final short LINE_END = '\r' << 8 | '\n';

  /** A sign, ten digits and two line ends. */
  private static final int LONGEST_FRAMING = 15;

  private final CommandMapper names;

  CallEncoder(CommandMapper names) {
    super(names);
    this.names = names;
  }

  /** A command is one word. An argument is an array of bytes, or else is sent as its text. */
  @Override
  protected void encode(ChannelHandlerContext context, CommandData<?, ?> call, ByteBuf out) {
    Object[] arguments = call.getParams();
    byte[][] parts = new byte[1 + arguments.length][];
    int room = LONGEST_FRAMING;
    for (int i = 0; i < parts.length; i++) {
      Object part = i == 0 ? names.map(call.getCommand().getName()) : arguments[i - 1];
      parts[i] = part instanceof byte[] bytes ? bytes : part.toString().getBytes(UTF_8);
      room += parts[i].length + LONGEST_FRAMING;
    }
    ByteBuffer frame = ByteBuffer.allocate(room);
    putCount(frame, '*', parts.length);
    for (byte[] part : parts) {
      putCount(frame, '$', part.length);
      frame.put(part).putShort(LINE_END);
    }
    out.writeBytes(frame.array(), 0, frame.position());
  }

  private static void putCount(ByteBuffer frame, char sign, int count) {
    frame.put((byte) sign).put(longToString(count)).putShort(LINE_END);
  }
}
