name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      OMP_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - if: runner.os == 'Linux'
        run: make test
      - if: runner.os != 'Linux'
        run: python -m pip install --only-binary ":all:" --editable ".[dev]"
      # The app's tests need OpenGL 2.1, which these runners are not sure to have.
      - if: runner.os != 'Linux'
        run: python -m pytest -q -n 2 --dist loadgroup --ignore tests/app
