/** Seeded inputs for the property tests of several modules. */
package io.shardgate.testkit;
