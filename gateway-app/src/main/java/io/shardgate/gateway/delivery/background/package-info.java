/** Background inserts: they are acknowledged once the disk queue has fsynced them, and senders deliver them later. */
@NullMarked
package io.shardgate.gateway.delivery.background;

import org.jspecify.annotations.NullMarked;
