/** Users, their roles and passwords, and the secret that the cluster's processes share. */
@NullMarked
package io.shardgate.auth;

import org.jspecify.annotations.NullMarked;
