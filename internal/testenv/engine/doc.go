// Package engine runs real database servers for tests and benchmarks.
//
// Each server is a child process with a free loopback port and a temporary
// folder of its own, and it ends with the test that asked for it. A server
// counts as started when its own log says so. Nothing is sent to its port
// before then, so a stranger on that port is never mistaken for it.
//
// A [Group] is several servers that share the data or fail over to one another.
//
// A missing program skips the test with a message that says what to install.
// When the environment has CI=true, it fails the test.
package engine
