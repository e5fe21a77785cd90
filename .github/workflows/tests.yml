name: Tests
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # the latest Julia and the nightly change without us
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  lint-and-test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: .ci/run

  test:
    name: Julia ${{ matrix.julia }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    continue-on-error: ${{ matrix.julia == 'nightly' }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest]
        julia: ["1.10", "1.11", "1.12", "1", nightly]
        include:
          - { os: macos-latest, julia: "1" }
          - { os: windows-latest, julia: "1" }
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: julia-actions/setup-julia@v3
        with:
          version: ${{ matrix.julia }}
      - run: python -m pip install --editable ".[test]"
      - run: python -m pytest -n 2 --dist loadfile
        env:
          SNOOPCOLLAPSE_TEST_JULIA: julia
