version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, nolintlint, revive, unconvert]
  settings:
    depguard:
      rules:
        leaves: # the seven packages import nothing of ours but internal
          files:
            - "**/{geohash,quadtree,consistent,ratelimit,trie,bloom,bitmap}/*.go"
            - "!**/bench/**"
            - "!**/example*_test.go"
          list-mode: lax
          deny:
            - pkg: github.com/sysalgo/sysalgo
              desc: each of the seven packages stands alone
          allow:
            - github.com/sysalgo/sysalgo/internal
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
