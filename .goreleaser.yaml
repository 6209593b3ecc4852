version: 2
project_name: gcs-waiter

builds:
  - main: ./cmd/gcs-waiter
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # The Makefile explains these two.
    tags: [grpcnotrace]
    gcflags: [all=-l]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files: [LICENSE, README.md, docs/*, images/*]

checksum:
  name_template: checksums.txt
