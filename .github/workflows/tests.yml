name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # As on a computer with no Python: uv must download one.
      UV_PYTHON_PREFERENCE: only-managed
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Start as a user does, on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: echo y| scripts\run.cmd train sample:spam

      - name: Start as a user does, on macOS and Linux
        if: runner.os != 'Windows'
        run: echo y | scripts/run.command train sample:spam

      - name: Install extras as a user does, and then the test tools
        shell: bash
        run: |
          python=.venv/bin/python
          if [ "$RUNNER_OS" = Windows ]; then python=.venv/Scripts/python; fi
          echo "VENV_PYTHON=$python" >>"$GITHUB_ENV"
          "$python" -m workbench install all
          "$python" -m workbench install transformers
          "$python" scripts/sync.py "$PWD/$(dirname "$python")/uv" dev

      - name: Run all the tests
        shell: bash
        run: |
          "$VENV_PYTHON" -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

      - name: Open and close the real window
        if: runner.os != 'Linux'
        shell: bash
        run: |
          "$VENV_PYTHON" tests/installed_window.py --checkout
