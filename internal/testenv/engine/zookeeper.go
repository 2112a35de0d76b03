package engine

import (
	"fmt"
	"io"
	"os"
	"os/exec"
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
	s := &Server{t: t, dir: t.TempDir(), ready: "using checkIntervalMs"}
	s.startZooKeeper("ZooKeeperServerMain", "tickTime=2000\n")
	return s
}

// ZooKeeperGroup starts an ensemble of three, which holds an election when its
// leader has been silent for timeout.
func ZooKeeperGroup(t T, timeout time.Duration) *Group {
	t.Helper()
	const size, syncLimit = 3, 5
	settings := fmt.Sprintf("tickTime=%s\nsyncLimit=%d\ninitLimit=%d\nmaxSessionTimeout=40000\n", millis(timeout/syncLimit), syncLimit, 2*syncLimit)
	for id := 1; id <= size; id++ {
		settings += fmt.Sprintf("server.%d=%s:%s:%s\n", id, loopback, freePort(t), freePort(t))
	}
	g := &Group{leads: func(s *Server) bool { return s.zooKeeperIs("leader") }}
	for id := 1; id <= size; id++ {
		s := &Server{t: t, dir: t.TempDir(), ready: "binding to port"}
		s.write("myid", strconv.Itoa(id))
		s.startZooKeeper("quorum.QuorumPeerMain", settings)
		g.Nodes = append(g.Nodes, s)
	}
	for _, s := range g.Nodes {
		s.mustAwait("the ensemble to form", func() bool { return g.leads(s) || s.zooKeeperIs("follower") })
	}
	g.URL = "zk://" + hosts(g.Nodes)
	return g
}

func (s *Server) startZooKeeper(class, settings string) {
	s.t.Helper()
	const install = "ZooKeeper and Java (Debian: zookeeper), or set ZOOKEEPER_HOME"
	java := findProgram(s.t, "java", install)
	classPath, ok := zooKeeperClassPath()
	if !ok {
		missing(s.t, "zookeeper.jar", install)
	}
	s.start(func(port string) {
		path := s.write("zoo.cfg", fmt.Sprintf("dataDir=%s\nclientPortAddress=%s\nclientPort=%s\nadmin.enableServer=false\n%s",
			filepath.ToSlash(s.dir), loopback, port, settings))
		s.URL = "zk://" + s.Addr
		s.command = func() *exec.Cmd {
			return exec.Command(java, "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
				"-Dzookeeper.preAllocSize=1024", "-Dzookeeper.jmx.log4j.disable=true",
				"-cp", classPath, "org.apache.zookeeper.server."+class, path)
		}
	})
}

// zooKeeperIs reports whether the server is serving in a mode, such as "leader".
func (s *Server) zooKeeperIs(mode string) bool {
	conn, err := dial(s.Addr)
	if err != nil {
		return false
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "srvr") // after a failure, the reply is empty
	reply, _ := io.ReadAll(conn)
	return strings.Contains(string(reply), "Mode: "+mode)
}

func zooKeeperClassPath() (classPath string, ok bool) {
	if home := os.Getenv("ZOOKEEPER_HOME"); home != "" {
		_, ok = findFile(filepath.Join(home, "lib", "zookeeper-*.jar"))
		return filepath.Join(home, "lib", "*"), ok
	}
	// Debian's jar names its dependencies, but none that writes a log.
	jars := []string{"/usr/share/java/slf4j-simple.jar", "/usr/share/java/zookeeper.jar"}
	for _, jar := range jars {
		if _, ok := findFile(jar); !ok {
			return "", false
		}
	}
	return strings.Join(jars, string(os.PathListSeparator)), true
}
