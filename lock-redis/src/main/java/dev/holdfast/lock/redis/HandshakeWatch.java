package dev.holdfast.lock.redis;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.redisson.client.NettyHook;

/** Keeps the reason why a TLS handshake failed, which Redisson's Sentinel client drops. */
final class HandshakeWatch implements NettyHook {
  private volatile @Nullable Throwable failure;

  Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public void afterBoostrapInitialization(Bootstrap bootstrap) {}

  @Override
  public void afterChannelInitialization(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    if (tls != null) {
      tls.handshakeFuture().addListener(handshake -> failure = handshake.cause());
    }
  }
}
