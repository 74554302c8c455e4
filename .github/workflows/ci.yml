# Runs the tests, and builds the packages, by the commands that a checkout uses.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  dev:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # Tests and trials make namespaces of their own, and something must reap the killed stages.
      options: --privileged --init --shm-size 2g
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: tests
            run: ./dev test
          - name: linux
            run: ./dev wheel && ./dev wheel 3.12 && ./dev conda && ./dev trial
          - name: windows
            run: ./dev wheel windows
    env:
      CCACHE_DIR: /ccache
      LANG: C.UTF-8
    steps:
      # Without git, the next step would unpack an archive, and some tests ask git for the files.
      - run: apt-get -qq update && apt-get -qq install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.name != 'tests'
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /ccache
          key: ccache-${{ matrix.name }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.name }}-
      - run: ${{ matrix.run }}
      - uses: actions/upload-artifact@v4
        if: matrix.name != 'tests'
        with:
          name: ${{ matrix.name }}
          path: dist/
          if-no-files-found: error
