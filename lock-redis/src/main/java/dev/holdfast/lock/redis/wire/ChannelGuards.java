package dev.holdfast.lock.redis.wire;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import org.redisson.client.NettyHook;
import org.redisson.client.handler.CommandsQueue;
import org.redisson.client.handler.ErrorsLoggingHandler;

/**
 * Fits Redisson's channels for a {@link SharedLoop}, where they run on callers' threads. Those can
 * be interrupted or run out of stack, and the call that is being handled may be anyone's.
 */
final class ChannelGuards implements NettyHook {
  /** Redisson refuses to write on an interrupted thread, and swallows the interrupt. */
  private static final class UninterruptibleQueue extends CommandsQueue {
    @Override
    public void write(ChannelHandlerContext context, Object command, ChannelPromise promise)
        throws Exception {
      promise.addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
      boolean interrupted = false;
      try {
        while (true) {
          try {
            super.write(context, command, promise);
            return;
          } catch (InterruptedException beforeWriting) {
            interrupted = true;
          }
        }
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** Redisson only logs a failure, after which replies may no longer pair up with their calls. */
  private static final class CloseOnFailure extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var unused = context.close();
      context.fireExceptionCaught(cause);
    }
  }

  @Override
  public void afterBoostrapInitialization(Bootstrap bootstrap) {}

  @Override
  public void afterChannelInitialization(Channel channel) {
    ChannelPipeline pipeline = channel.pipeline();
    // A subscriber's channel has another kind of queue, and its messages are only hints.
    if (pipeline.get(CommandsQueue.class) != null) {
      pipeline.replace(CommandsQueue.class, null, new UninterruptibleQueue());
      pipeline.addBefore(
          pipeline.context(ErrorsLoggingHandler.class).name(), null, new CloseOnFailure());
    }
  }
}
