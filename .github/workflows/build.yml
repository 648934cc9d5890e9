name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  # Fixed, because each release of clippy brings new warnings.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  everything:
    name: Every check, in real DSH
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run
      - uses: actions/upload-artifact@v5
        with:
          name: scripts
          if-no-files-found: error
          path: |
            bin
            lib
            !lib/*.node*
      - run: npm run test:git

  native:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, windows-11-arm, macos-15, macos-15-intel]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: .ci/platform
      - uses: actions/upload-artifact@v5
        with:
          name: addon-${{ matrix.runner }}
          if-no-files-found: error
          path: lib/*.node*

  linux:
    name: linux (${{ matrix.runner }}, ${{ matrix.system.libc }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        system:
          # glibc 2.28, the oldest that Node's own builds run on.
          - libc: glibc
            image: almalinux:8
            install: dnf -y module enable nodejs:22 && dnf -y install nodejs npm gcc git-core
          - libc: musl
            image: node:24-alpine
            install: apk add bash build-base curl git
    env:
      IMAGE: ${{ matrix.system.image }}
      INSTALL: ${{ matrix.system.install }}
    steps:
      - uses: actions/checkout@v5
      # Not `container:`, because actions cannot run in Alpine on arm64.
      - name: Build and test in the container
        run: |
          docker run --rm --init --volume "$PWD:/src" --workdir /src --env INSTALL --env RUSTUP_TOOLCHAIN "$IMAGE" sh -ec '
            eval "$INSTALL"
            curl --proto =https -sSf https://sh.rustup.rs |
              sh -s -- -y --profile minimal --component clippy --default-toolchain "$RUSTUP_TOOLCHAIN"
            . "$HOME/.cargo/env"
            .ci/platform'
      - uses: actions/upload-artifact@v5
        with:
          name: addon-${{ matrix.runner }}-${{ matrix.system.libc }}
          if-no-files-found: error
          path: lib/*.node*

  packages:
    needs: [everything, native, linux]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v6
        with:
          name: scripts
      - uses: actions/download-artifact@v6
        with:
          pattern: addon-*
          merge-multiple: true
          path: dist/addons
      - run: node scripts/assemble.mjs dist/addons dist/packages
      - uses: actions/upload-artifact@v5
        with:
          name: packages
          path: dist/packages
