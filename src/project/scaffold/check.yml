# Fails when `output/` is not what the cases and templates build.
name: check

on: [push, pull_request]

permissions:
  contents: read

env:
  # The Git repository to install mhreport from, and the version that built `output/`.
  MHREPORT_GIT: "@REPOSITORY@"
  MHREPORT_VERSION: "@VERSION@"

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/mhreport
          key: mhreport-${{ env.MHREPORT_VERSION }}-${{ runner.os }}
      - name: Install mhreport
        if: steps.cache.outputs.cache-hit != 'true'
        run: >-
          cargo install --locked mhreport --version "=$MHREPORT_VERSION"
          --git "${MHREPORT_GIT:?set it at the top of this workflow}"
      - run: mhreport check --diff diff
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: what-changed
          path: diff/index.html
          if-no-files-found: ignore
