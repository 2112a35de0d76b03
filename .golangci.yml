version: "2"
run:
  relative-path-mode: cfg
linters:
  default: standard
  enable: [depguard, errorlint, nolintlint, revive, unconvert]
  settings:
    depguard:
      rules:
        # Imports point one way: the examples and adapters, then shortener, the
        # seven, and the ground floor. Tests may reach further.
        ground:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sysalgo/sysalgo, desc: the ground floor imports only the ground floor}
          allow: [github.com/sysalgo/sysalgo/internal]
        seven:
          files: ["${base-path}/{geohash,quadtree,consistent,ratelimit,trie,bloom,bitmap}/**", "!**/httplimit/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sysalgo/sysalgo, desc: each of the seven packages stands alone on the ground floor}
          allow: # the compiler keeps each of the inner folders to its own package
            - github.com/sysalgo/sysalgo/internal
            - github.com/sysalgo/sysalgo/bitmap/internal
            - github.com/sysalgo/sysalgo/bloom/internal
            - github.com/sysalgo/sysalgo/ratelimit/internal
            - github.com/sysalgo/sysalgo/trie/internal
        httplimit:
          files: ["${base-path}/ratelimit/httplimit/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/sysalgo/sysalgo, desc: ratelimit stands alone}
          allow: [github.com/sysalgo/sysalgo/ratelimit]
        library:
          files: ["!**/examples/**", "!${base-path}/bench/**", "!$test"]
          deny:
            - {pkg: github.com/sysalgo/sysalgo/examples, desc: the examples stand above the library}
        site:
          files: ["${base-path}/examples/shortener/**", "!$test"]
          deny:
            - {pkg: github.com/sysalgo/sysalgo/internal, desc: users copy this folder}
            - {pkg: github.com/sysalgo/sysalgo/examples/internal, desc: users copy this folder}
        testenv:
          files: ["!$test", "!${base-path}/bench/**", "!**/internal/testenv/**", "!**/internal/*test/**"]
          deny:
            - {pkg: github.com/sysalgo/sysalgo/internal/testenv, desc: it is for tests and benchmarks alone}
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
