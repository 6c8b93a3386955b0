name: check

on: [push, pull_request]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: "26"
      - run: rustup toolchain install "${{ env.RUSTUP_TOOLCHAIN }}" --profile minimal --component rustfmt,clippy
      - run: .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome

  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # Cargo cannot fetch from a shallow clone.
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install "${{ env.RUSTUP_TOOLCHAIN }}" --profile minimal
      - run: .ci/install

  same-bytes:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "${{ env.RUSTUP_TOOLCHAIN }}" --profile minimal
      - run: cargo run --release --locked -- check --diff target/diff
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: what-changed-${{ matrix.os }}
          path: target/diff/index.html
          if-no-files-found: ignore
