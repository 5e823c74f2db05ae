/** What each table must hold after a history of inserts and statements. It uses none of the product's code. */
package io.shardgate.simulation.model;
