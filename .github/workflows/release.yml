name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

env:
  # Other builds do without it, so that they share Go's cache with the tests.
  GOFLAGS: -trimpath

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The .deb needs libraries no older than those that it was built with.
    container:
      image: node:20-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory '*'
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test-packages
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: build/dist/switchboard*

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: make dist PARTS=app
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: build/dist/switchboard*

  draft:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum switchboard* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes switchboard* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
