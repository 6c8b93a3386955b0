# Keeps every crate, npm package and action at its latest release.
version: 2
updates:
  - package-ecosystem: cargo
    directory: /
    schedule: { interval: weekly }
    groups:
      all: { patterns: ["*"] }
  - package-ecosystem: npm
    directory: /tests/browser
    schedule: { interval: weekly }
    groups:
      all: { patterns: ["*"] }
  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: weekly }
    groups:
      all: { patterns: ["*"] }
