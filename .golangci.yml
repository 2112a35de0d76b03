version: "2"
run:
  relative-path-mode: cfg
linters:
  default: standard
  enable: [depguard, errorlint, nolintlint, revive, unconvert]
  settings:
    depguard:
      rules:
        # Imports point one way: examples, then adapters and exampleserver, then
        # shortener, the seven, and the ground floor. Tests may reach further.
        ground:
          files: ["${base-path}/internal/{bloomlayout,frame,murmur,region,sphere}/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sysalgo/sysalgo, desc: the ground floor imports only the ground floor}
          allow:
            - github.com/sysalgo/sysalgo/internal/bloomlayout
            - github.com/sysalgo/sysalgo/internal/frame
            - github.com/sysalgo/sysalgo/internal/murmur
            - github.com/sysalgo/sysalgo/internal/region
            - github.com/sysalgo/sysalgo/internal/sphere
        seven:
          files: ["${base-path}/{geohash,quadtree,consistent,ratelimit,trie,bloom,bitmap}/*.go", "${base-path}/trie/internal/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sysalgo/sysalgo, desc: each of the seven packages stands alone on the ground floor}
          allow:
            - github.com/sysalgo/sysalgo/internal/bloomlayout
            - github.com/sysalgo/sysalgo/internal/frame
            - github.com/sysalgo/sysalgo/internal/murmur
            - github.com/sysalgo/sysalgo/internal/region
            - github.com/sysalgo/sysalgo/internal/sphere
            - github.com/sysalgo/sysalgo/trie/internal
        httplimit:
          files: ["${base-path}/ratelimit/*/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sysalgo/sysalgo, desc: ratelimit stands alone}
          allow: [github.com/sysalgo/sysalgo/ratelimit]
        shortener:
          files: ["${base-path}/shortener/**", "!$test"]
          deny:
            - {pkg: github.com/sysalgo/sysalgo/internal/exampleserver, desc: the example server stands above the shortener}
        testenv:
          files: ["!$test", "!${base-path}/bench/**", "!**/internal/testenv/**", "!**/internal/*test/**"]
          deny:
            - {pkg: github.com/sysalgo/sysalgo/internal/testenv, desc: it is for tests and benchmarks alone}
        exampleserver:
          files: ["${base-path}/adapters/**", "!${base-path}/adapters/examples/**", "!$test"]
          deny:
            - {pkg: github.com/sysalgo/sysalgo/internal/exampleserver, desc: only the examples run it}
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
