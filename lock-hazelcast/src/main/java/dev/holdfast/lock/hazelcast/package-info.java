/**
 * Locks on one Hazelcast {@code IMap}, changed only by compare-and-set, so that members need none
 * of our classes.
 *
 * <p>A name in use has one entry, its <em>roster</em>: a <em>ticket</em> for each holder, then one
 * for each waiter. Whoever changes a roster also grants the waiters that may now enter.
 *
 * <p>Only the member's clock ends a ticket, and always through an entry's time to live. The first
 * ticket of a free name is put with one, so that a free name takes one call to acquire and one to
 * release. That is a <em>lone</em> roster. It cannot be renewed or joined as it stands, because
 * {@code replace} drops the time to live, and a late {@code setTtl} would land on the next holder.
 * So it is first <em>anchored</em>: from then on the roster never expires, and each ticket lives as
 * long as its <em>beat</em>, an entry whose key no other ticket ever uses. Anyone may remove a
 * ticket that has no beat.
 */
@NullMarked
package dev.holdfast.lock.hazelcast;

import org.jspecify.annotations.NullMarked;
