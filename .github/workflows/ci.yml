name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The same targets as .ci/run, side by side, and the emulators.
  linux:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: node:20-bookworm
      # The tests leave orphans to be reaped, and the fault tests mount a small disk and trace system calls.
      options: --init --privileged
    strategy:
      fail-fast: false
      matrix:
        target: [lint, test, test-race, test-browser, test-window, test-packages, test-faults, test-cluster, test-agents, test-platforms]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory '*'
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make ${{ matrix.target }}

  core:
    name: The core tests on ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: build/core.sh test
        shell: bash

  macos:
    name: make dist PARTS=app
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
      - run: make install PREFIX="$RUNNER_TEMP/prefix"
      - run: '"$RUNNER_TEMP/prefix/bin/switchboard" --version'
