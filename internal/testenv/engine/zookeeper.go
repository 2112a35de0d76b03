package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// ZooKeeper starts a standalone ZooKeeper server with its default, durable
// settings. It looks in $ZOOKEEPER_HOME/lib, then where Debian puts it.
func ZooKeeper(t T) *Server {
	t.Helper()
	// The container manager is the last part of the server to start.
	return newServer(t, "using checkIntervalMs").startZooKeeper("ZooKeeperServerMain", "tickTime=2000\n")
}

// ZooKeeperGroup starts an ensemble of three, which holds an election when its
// leader has been silent for timeout.
func ZooKeeperGroup(t T, timeout time.Duration) *Group {
	t.Helper()
	const size, syncLimit = 3, 5
	settings := fmt.Sprintf("tickTime=%d\nsyncLimit=%d\ninitLimit=%d\nmaxSessionTimeout=40000\n", timeout.Milliseconds()/syncLimit, syncLimit, 2*syncLimit)
	for id := 1; id <= size; id++ {
		settings += fmt.Sprintf("server.%d=%s:%s:%s\n", id, loopback, freePort(t), freePort(t))
	}
	g := &Group{
		leads: func(s *Server) bool { return strings.Contains(s.ask("srvr"), "Mode: leader") },
		joined: func(s *Server) {
			s.await("the ensemble to form", func() bool { return strings.Contains(s.ask("srvr"), "Mode: ") })
		},
	}
	for id := 1; id <= size; id++ {
		s := newServer(t, "binding to port")
		s.write("myid", strconv.Itoa(id))
		g.Nodes = append(g.Nodes, s.startZooKeeper("quorum.QuorumPeerMain", settings))
	}
	g.URL = "zk://" + hosts(g.Nodes)
	g.Revive()
	return g
}

func (s *Server) startZooKeeper(class, settings string) *Server {
	s.t.Helper()
	const install = "ZooKeeper and Java (Debian: zookeeper), or set ZOOKEEPER_HOME"
	java := findProgram(s.t, "java", install)
	// Debian's jar names its dependencies, but none that writes a log.
	jars := []string{"/usr/share/java/slf4j-simple.jar", "/usr/share/java/zookeeper.jar"}
	if home := os.Getenv("ZOOKEEPER_HOME"); home != "" {
		jars = []string{filepath.Join(home, "lib", "*")}
	}
	for _, jar := range jars {
		if _, ok := findFile(jar); !ok {
			missing(s.t, jar, install)
		}
	}
	path := s.write("zoo.cfg", fmt.Sprintf("dataDir=%s\nclientPortAddress=%s\nclientPort=%s\nadmin.enableServer=false\n%s",
		filepath.ToSlash(s.dir), loopback, s.port, settings))
	s.URL = "zk://" + s.Addr
	return s.start(java, "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
		"-Dzookeeper.preAllocSize=1024", "-Dzookeeper.jmx.log4j.disable=true",
		"-cp", strings.Join(jars, string(os.PathListSeparator)), "org.apache.zookeeper.server."+class, path)
}
