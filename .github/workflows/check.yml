name: check

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome

  same-bytes:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: cargo run --release --locked -- check --diff target/diff
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: what-changed-${{ matrix.os }}
          path: target/diff/index.html
          if-no-files-found: ignore
