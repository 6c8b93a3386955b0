# Fails when `output/` is not what the cases and templates build.
name: check

on: [push, pull_request]

permissions:
  contents: read

env:
  # The address of mhreport's Git repository.
  MHREPORT_SOURCE: "@SOURCE@"
  # The version that built `output/`. With no commit, the repository's latest must have this version.
  MHREPORT_VERSION: "@VERSION@"
  MHREPORT_COMMIT: "@COMMIT@"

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
          key: mhreport-${{ runner.os }}-${{ hashFiles('.github/workflows/check.yml') }}
      - name: Install mhreport
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          : "${MHREPORT_SOURCE:?set it in .github/workflows/check.yml to the address of the Git repository of mhreport}"
          rustc --version | grep --quiet --fixed-strings "rustc @RUST@." || rustup default "@RUST@"
          cargo install --locked --git "$MHREPORT_SOURCE" ${MHREPORT_COMMIT:+--rev "$MHREPORT_COMMIT"} \
            --version "$MHREPORT_VERSION" mhreport
      - run: mhreport check --diff diff
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: what-changed
          path: diff/index.html
          if-no-files-found: ignore
