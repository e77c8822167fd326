name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - uses: taiki-e/install-action@nextest
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # The end-to-end tests read /proc and use bubblewrap, so these systems get a build and a turn.
  others:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95 && rustup component add clippy
      - uses: Swatinem/rust-cache@v2
      - run: cargo clippy --release --locked --workspace -- -D warnings
      - run: cargo build --release --locked --workspace --bin levpro
      - run: target/release/levpro models pull smollm2-135m
      - run: target/release/levpro ask --max-tokens 16 "Say hello" < /dev/null
