# Fails when `output/` is not what the cases and templates build.
name: check

on: [push, pull_request]

permissions:
  contents: read

env:
  # The version that built `output/`.
  MHREPORT_VERSION: "@VERSION@"
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/cache@v6
        id: cache
        with:
          path: ~/.cargo/bin/mhreport
          key: mhreport-${{ env.MHREPORT_VERSION }}-${{ runner.os }}
      - name: Install Rust
        if: steps.cache.outputs.cache-hit != 'true'
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Install mhreport
        if: steps.cache.outputs.cache-hit != 'true'
        # To install from a Git repository instead of the registry, add `--git URL`.
        run: cargo install mhreport --version "$MHREPORT_VERSION" --locked
      - run: mhreport check --diff diff
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: what-changed
          path: diff/index.html
          if-no-files-found: ignore
