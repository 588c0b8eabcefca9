/** Embedded ZooKeeper servers. Needs {@code org.apache.curator:curator-test} on the classpath. */
@NullMarked
package dev.holdfast.lock.testkit.zookeeper;

import org.jspecify.annotations.NullMarked;
