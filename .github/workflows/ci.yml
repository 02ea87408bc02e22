name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # start.py holds the list of what Qt and sound need from a Linux system.
  SYSTEM_LIBRARIES: import start; start.install_system_libraries()

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py --test

  lowest-versions:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -c "$SYSTEM_LIBRARIES"
      - run: pip install uv
      - run: uv venv && uv pip install --resolution lowest-direct -e ".[test]"
      - run: .venv/bin/python -m pytest

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -e ".[lint,test]"
      - run: ruff check . && ruff format --check . && mypy && lint-imports

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux build runs only where glibc is as new as the builder's, so this one is older.
          - {os: ubuntu-22.04, program: vocalorg}
          - {os: windows-2022, program: vocalorg.com}
          - {os: macos-14, program: vocalorg}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: python -c "$SYSTEM_LIBRARIES"
      - run: pip install -e ".[packaging]"
      - run: python packaging/build.py
      - run: python packaging/check_install.py dist/vocalorg/${{ matrix.program }}
      # An artifact keeps neither links nor the permission to run, but an archive inside it does.
      - run: tar -cf vocalorg.tar -C dist vocalorg
      - uses: actions/upload-artifact@v4
        with:
          name: vocalorg-${{ runner.os }}
          path: vocalorg.tar
