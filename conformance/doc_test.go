// Package conformance holds the tests that every package of the library must pass alike.
package conformance
