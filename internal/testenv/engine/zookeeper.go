package engine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ZooKeeper starts a standalone ZooKeeper server with its default, durable
// settings. It looks in $ZOOKEEPER_HOME/lib, then where Debian puts it.
func ZooKeeper(t T) *Server {
	t.Helper()
	const install = "ZooKeeper and Java (Debian: zookeeper), or set ZOOKEEPER_HOME"
	java := findProgram(t, "java", install)
	classPath, ok := zooKeeperClassPath()
	if !ok {
		missing(t, "zookeeper.jar", install)
	}

	// The container manager is the last part of the server to start.
	s := &Server{t: t, dir: t.TempDir(), ready: "using checkIntervalMs"}
	s.start(func(port string) {
		config := fmt.Sprintf("dataDir=%s\nclientPortAddress=%s\nclientPort=%s\ntickTime=2000\nadmin.enableServer=false\n",
			filepath.ToSlash(filepath.Join(s.dir, "data")), loopback, port)
		path := filepath.Join(s.dir, "zoo.cfg")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatalf("engine: %v", err)
		}
		s.URL = "zk://" + s.Addr
		s.command = func() *exec.Cmd {
			return exec.Command(java, "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
				"-Dzookeeper.preAllocSize=1024", "-cp", classPath, "org.apache.zookeeper.server.ZooKeeperServerMain", path)
		}
	})
	return s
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
