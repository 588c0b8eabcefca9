package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;

/** Sorts ZooKeeper's error codes into those that are final and those that may pass. */
final class Errors {
  private Errors() {}

  static LockException of(Code code, String path) {
    KeeperException cause = KeeperException.create(code, path);
    return switch (code) {
      case NOAUTH, INVALIDACL, AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH ->
          new LockConfigurationException(
              "ZooKeeper denies this client access to %s (%s). Check the ACLs of that node and its parents, and the client's authorization."
                  .formatted(path, code),
              cause);
      case QUOTAEXCEEDED,
          NOCHILDRENFOREPHEMERALS,
          EPHEMERALONLOCALSESSION,
          BADARGUMENTS,
          UNIMPLEMENTED ->
          new LockConfigurationException(
              "ZooKeeper cannot keep a lock at %s (%s). Give the locks a namespace or chroot of their own."
                  .formatted(path, code),
              cause);
      case CONNECTIONLOSS -> new LockUnavailableException("the connection is down", cause);
      case SESSIONEXPIRED -> new LockUnavailableException("the session expired", cause);
      default -> new LockUnavailableException("the server answered " + code, cause);
    };
  }
}
