# This workflow has been linted with actionlint, but it has never been run.
# Nagori itself has been run only on Linux, so expect failures on Windows and macOS at first.
name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:
    inputs:
      live2d:
        description: Add Live2D's proprietary runtime on Windows and Linux
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1"

jobs:
  check:
    name: ${{ matrix.task }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs on no older a system than the one that made it.
        os: [ubuntu-22.04, windows-latest, macos-latest]
        task: [test, build]
    env:
      NAGORI_MODELS: ${{ github.workspace }}/.models
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: packaging/requirements*.txt
      - uses: actions/cache@v4
        with:
          path: .models
          key: models-${{ runner.os }}-${{ matrix.task }}-${{ hashFiles('resources/models.json', 'resources/hearing.json', 'resources/encoders.json') }}

      - name: Install system packages
        if: runner.os == 'Linux'
        # With no terminal to ask in, run.py installs them only as root.
        run: sudo "$(command -v python)" -B -c 'import run; raise SystemExit(not run.install_system_packages(True))'
      - name: Install a voice for the smoke test
        if: runner.os == 'macOS'
        run: brew install espeak-ng

      - name: Test, lint and check types
        if: matrix.task == 'test' && runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: matrix.task == 'test' && runner.os != 'Linux'
        run: python run.py test

      - name: Build, and run the smoke test
        if: matrix.task == 'build'
        env:
          LIVE2D: ${{ inputs.live2d && runner.os != 'macOS' && 'yes' || '' }}
        run: python run.py build --smoke --archive ${LIVE2D:+--live2d}
      - uses: actions/upload-artifact@v4
        if: matrix.task == 'build'
        with:
          name: Nagori-${{ runner.os }}
          path: dist/Nagori-*
          compression-level: 0
          if-no-files-found: error
      - name: Install the wheel and the git URL
        if: matrix.task == 'build'
        run: python run.py test -m installs tests/shipping
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && matrix.task == 'build' && runner.os == 'Linux' }}
        with:
          name: screenshots
          path: build/screenshots
