/** A deterministic event loop and clock, and the seeded faults that all fakes share. */
package io.shardgate.testkit.runtime;
