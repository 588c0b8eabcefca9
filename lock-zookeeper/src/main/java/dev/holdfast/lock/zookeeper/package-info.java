/**
 * Locks on ZooKeeper. A name is a container node, and each claim is an ephemeral, sequential child
 * of it, as with Curator's {@code InterProcessMutex}.
 *
 * <p>Curator supplies the connection and replaces an expired session. Requests go straight to the
 * ZooKeeper handle, because Curator would repeat them, and on a later session.
 */
@NullMarked
package dev.holdfast.lock.zookeeper;

import org.jspecify.annotations.NullMarked;
