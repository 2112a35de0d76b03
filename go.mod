module github.com/sysalgo/sysalgo

go 1.26.0

require (
	github.com/bits-and-blooms/bitset v1.30.0
	github.com/maypok86/otter/v2 v2.4.0
	github.com/spaolacci/murmur3 v1.1.1-0.20190317074736-539464a789e9
	github.com/stretchr/testify v1.12.1
	go.etcd.io/bbolt v1.5.0
	golang.org/x/net v0.64.0
	golang.org/x/sys v0.50.0
	golang.org/x/text v0.44.0
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect
